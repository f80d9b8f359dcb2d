#pragma once

#include <cstdint>
#include <optional>

namespace tolera {

// How two tensors are judged. Choose at most one of: tolerances, `exact`, `max_ulp` and `rounded`.
// With none of them the tolerances come from the coarser floating dtype of the pair.
struct CompareOptions {
  std::optional<double> rtol;  // giving only one tolerance sets the other to 0
  std::optional<double> atol;
  bool exact = false;
  std::optional<uint64_t> max_ulp;  // at most this many representable values apart, in the coarser dtype
  bool rounded = false;             // actual is exactly expected rounded to nearest in actual's dtype
  bool equal_nan = false;

  // Outliers allowed per tensor; give at most one. A mismatch that involves NaN or Inf is never excused.
  std::optional<int64_t> max_mismatch;
  std::optional<double> max_mismatch_percent;

  bool diagnose = true;  // take a second look at failing tensors
};

}  // namespace tolera
