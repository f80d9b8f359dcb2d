#pragma once

#include <cstdint>

namespace tolera {

// When two elements agree, with every default filled in.
struct Criterion {
  enum class Kind { kTolerance, kUlp, kRounded };
  Kind kind = Kind::kTolerance;
  double rtol = 0;       // kTolerance
  double atol = 0;       // kTolerance
  uint64_t max_ulp = 0;  // kUlp
  bool equal_nan = false;
};

}  // namespace tolera
