// The data of the benchmarks, in device memory.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "limit.h"
#include "tolera/view.h"

namespace tolera::bench {

inline constexpr int64_t kInputBytes = int64_t{256} << 20;
inline constexpr int64_t kColumns = 8192;

struct Tensor : MutableView {
  std::shared_ptr<void> memory;
  Bytes bytes;

  // A matrix with kColumns columns.
  Tensor(DType dtype, int64_t elements);
};

// How actual departs from expected, which is bell-shaped noise around 0.
enum class Data {
  kClose,        // by noise within the tolerance
  kIdentical,    // not at all
  kPositive,     // not at all, and there is no negative value
  kHalfNaN,      // as kClose, but half of the positions, at random, are NaN on both sides
  kHalfNegInf,   // likewise with -inf
  kAllWrong,     // it is other noise
  kOnThreshold,  // by exactly the tolerance
  kScaled,       // by a factor
  kZeroTail,     // as kClose, but its last columns are 0
};

struct Pair {
  Tensor actual;
  Tensor expected;
  double rtol;
  double atol;
};

// The wider of the two takes kInputBytes. The pair lasts until a different one is asked for.
const Pair& pair_of(DType actual, DType expected, Data data);

}  // namespace tolera::bench
