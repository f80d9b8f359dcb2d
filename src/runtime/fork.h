// A forked child has its parent's memory but none of its other threads. What waited for those must fail, not hang.
#pragma once

#include <atomic>
#include <string_view>

#include "runtime/spin_lock.h"

namespace tolera::runtime {

// The process in which something was made.
class Origin {
 public:
  Origin();
  bool is_inherited() const { return forks_ != fork_count.load(std::memory_order_relaxed); }

  // How many forks lie between the first process and this one.
  static inline std::atomic<int> fork_count = 0;

 private:
  int forks_;
};

// `what` completes "... belongs to the process that this one was forked from".
[[noreturn]] void refuse_inherited(std::string_view what);

// For state that lasts as long as the process. A fork waits for it, so a child never finds it taken.
class ProcessLock : public SpinLock {
 public:
  ProcessLock();
};

}  // namespace tolera::runtime
