#pragma once

#include <atomic>
#include <thread>

namespace tolera::runtime {

// For sections of a few instructions. A small call takes a dozen locks, and a mutex that sleeps when it meets another
// thread would cost it more than all its work.
class SpinLock {
 public:
  void lock() {
    while (taken_.exchange(true, std::memory_order_acquire)) {
      for (int tries = 0; taken_.load(std::memory_order_relaxed); ++tries) {
        if (tries >= kTriesBeforeYielding) std::this_thread::yield();
      }
    }
  }
  bool try_lock() { return !taken_.exchange(true, std::memory_order_acquire); }
  void unlock() { taken_.store(false, std::memory_order_release); }

 private:
  static constexpr int kTriesBeforeYielding = 1000;
  std::atomic<bool> taken_ = false;
};

}  // namespace tolera::runtime
