// Which side of a pair is held to the noise of its encoding, and which stands for the truth.
#pragma once

#include <optional>

#include "core/encoding.h"
#include "core/tensor_source.h"
#include "tolera/options.h"

namespace tolera {

struct EncodingRule {
  const Encoding* encoding;
  bool is_of_actual;
  const Encoding* of_truth;  // null for plain values
  double truth_epsilon;      // the truth may itself be a rounding of what was encoded
};

// For a pair under no criterion, or under `noise`. None if it is judged as plain values are.
std::optional<EncodingRule> encoding_rule_for(const CompareOptions& options, const TensorSource& actual,
                                              const TensorSource& expected);

}  // namespace tolera
