#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace tolera {

// While it lives, this thread keeps subnormals, rounds to nearest and traps on nothing, whatever the caller had set.
// A thread that flushes subnormals would call them equal to zero.
class IeeeFloatMode {
 public:
  IeeeFloatMode() : saved_(read()) {
    if ((saved_ & kControlBits) != kIeee) write((saved_ & ~kControlBits) | kIeee);
  }
  ~IeeeFloatMode() {
    if ((saved_ & kControlBits) != kIeee) write(saved_);
  }
  IeeeFloatMode(const IeeeFloatMode&) = delete;
  IeeeFloatMode& operator=(const IeeeFloatMode&) = delete;

 private:
#if defined(__x86_64__)
  static constexpr uint64_t kControlBits = 0xffc0;
  static constexpr uint64_t kIeee = 0x1f80;
  static uint64_t read() { return _mm_getcsr(); }
  static void write(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
  static constexpr uint64_t kControlBits = 0x7c89f07;
  static constexpr uint64_t kIeee = 0;
  static uint64_t read() {
    uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
#error "tolera supports x86-64 and AArch64"
#endif
  uint64_t saved_;
};

}  // namespace tolera
