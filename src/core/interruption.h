// Lets a front end stop long work, as Python does at Ctrl-C.
#pragma once

#include <cstdint>
#include <functional>

namespace tolera {

// While it lives, the loops that this thread starts call `check(0)` now and then, from any thread. It may throw to
// cancel them.
class Interruptible {
 public:
  using Check = std::function<void(int64_t)>;
  explicit Interruptible(const Check& check);
  ~Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

  // This thread's check, or null.
  static const Check* current();

 private:
  const Check* outer_;
};

void allow_interruption();

}  // namespace tolera
