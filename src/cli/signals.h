// Ctrl-C and its kin end the command with their usual status, and leave nothing behind.
#pragma once

namespace tolera::cli {

void install_signal_handlers();

// While it lives, a signal that ends the command removes this file first. One at a time.
class RemovedOnSignal {
 public:
  explicit RemovedOnSignal(const char* path);
  ~RemovedOnSignal();
  RemovedOnSignal(const RemovedOnSignal&) = delete;
  RemovedOnSignal& operator=(const RemovedOnSignal&) = delete;
};

}  // namespace tolera::cli
