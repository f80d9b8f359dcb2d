// Ctrl-C and its kin end the command with their usual status, and leave nothing behind.
#pragma once

namespace tolera::cli {

void install_signal_handlers();

}  // namespace tolera::cli
