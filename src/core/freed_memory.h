#pragma once

#include <cstddef>
#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

namespace tolera {

// For the end of a step that has held small blocks for each tensor. glibc would keep their memory, and neither large
// arrays nor other threads could use it.
inline void return_freed_memory([[maybe_unused]] size_t tensors) {
#ifdef __GLIBC__
  constexpr size_t kManyTensors = 4096;
  if (tensors > kManyTensors) malloc_trim(0);
#endif
}

}  // namespace tolera
