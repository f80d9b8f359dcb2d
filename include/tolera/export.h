#pragma once

// Marks what libtolera exports. Everything else is hidden.
#define TOLERA_API __attribute__((visibility("default")))
