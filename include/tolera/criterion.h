#pragma once

#include <cstdint>

namespace tolera {

// What decides whether a tensor passes, with every default filled in.
struct Criterion {
  // The first three judge each element, and the others figures of the whole tensor.
  enum class Kind { kTolerance, kUlp, kRounded, kNoise, kEncoding, kRelL2, kLogits };
  Kind kind = Kind::kTolerance;
  double rtol = 0;  // kTolerance, and see has_usual_tolerance
  double atol = 0;
  uint64_t max_ulp = 0;  // kUlp
  bool equal_nan = false;

  bool is_by_element() const { return kind <= Kind::kRounded; }
  // With no criterion given, an error without a pattern also passes within `rtol`, and `atol` times the data's size.
  bool has_usual_tolerance() const { return kind == Kind::kNoise && rtol > 0; }
  bool is_by_expected_error() const { return kind == Kind::kNoise || kind == Kind::kEncoding; }
};

}  // namespace tolera
