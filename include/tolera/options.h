#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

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

// Which tensors of two collections meet.
struct PairingOptions {
  // Each is "REGEX=TEXT", applied in turn to the names on both sides. TEXT may refer to groups as $1 or \1.
  std::vector<std::string> rename;
  // Globs, tried on a name as it was and as it was renamed. `skip` wins over `only`.
  std::vector<std::string> only;
  std::vector<std::string> skip;
  bool allow_missing = false;  // a name on one side only is listed, but is no failure
};

// Told how many elements have been compared, from any thread but never from two at once. It may throw to cancel.
using ProgressCallback = std::function<void(int64_t done, int64_t total)>;

}  // namespace tolera
