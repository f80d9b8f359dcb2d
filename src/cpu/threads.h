#pragma once

#include <cstdint>
#include <functional>

namespace tolera::cpu {

// TOLERA_THREADS, or else one for each core that the process may use. In a forked child it is 1.
int thread_count();
void set_thread_count(int count);

using RangeBody = std::function<void(int64_t begin, int64_t end)>;

// Covers [0, count) with calls of `body`, on several threads and in IEEE float mode. Calls may nest. If a body throws,
// the ranges not yet begun are dropped and the exception is thrown here.
void parallel_for(int64_t count, const RangeBody& body);

// While it lives, the loops that this thread starts call `check(0)` now and then, from any thread. It may throw to
// cancel them. An empty `check` is never called.
class Interruptible {
 public:
  using Check = std::function<void(int64_t)>;
  explicit Interruptible(const Check& check);
  ~Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

 private:
  const Check* outer_;
};

// For a body whose single items can take long: `step` counts its own steps.
void allow_interruption(int64_t step);

}  // namespace tolera::cpu
