#pragma once

namespace tolera::acl {

// Reads every TOLERA_* variable now, so that a bad value fails a program's first call and not its queued work.
void check_environment();

}  // namespace tolera::acl
