#include "core/scratch.h"

#include "core/layout.h"

namespace tolera {

std::byte* Scratch::reserve(int64_t bytes) {
  // An aligned allocation asks glibc for more than it leaves when it is freed, so the heap would grow with each tensor.
  constexpr int64_t kLine = 64;
  if (bytes > capacity_) {
    memory_ = std::make_unique_for_overwrite<std::byte[]>((ceil_div(bytes, kLine) + 1) * kLine);
    capacity_ = bytes;
  }
  return memory_.get() + (0 - reinterpret_cast<uintptr_t>(memory_.get())) % kLine;
}

}  // namespace tolera
