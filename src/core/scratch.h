#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace tolera {

// Reusable memory, aligned for any vector load and never cleared.
class Scratch {
 public:
  // Earlier contents are lost when it has to grow.
  std::byte* reserve(int64_t bytes);

 private:
  std::unique_ptr<std::byte[]> memory_;
  int64_t capacity_ = 0;
};

}  // namespace tolera
