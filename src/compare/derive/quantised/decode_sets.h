// Replaces the codes and scales of each quantised weight by one decoded tensor, under the weight's plain name.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/tensor_set.h"

namespace tolera {

// What the user's options say of names.
struct WeightNaming {
  std::function<std::string(const std::string&)> renamed = [](const std::string& name) { return name; };
  // Empty if no name is left out.
  std::function<bool(const std::string&)> leaves_out{};
};

// A set that stays as it is has no entry. The others do not borrow the sets that they are made from.
struct DecodedSets {
  std::optional<TensorSet> actual;
  std::optional<TensorSet> expected;
  std::optional<TensorSet> baseline;
};

// A quick test that reads nothing. If it is false, decoding leaves the set as it is.
bool may_hold_codes(const TensorSet& set);

// Whether it has the parts of a quantised weight. That too reads no values.
bool holds_weights(const TensorSet& set);

// Weights that both sides store in the same way stay as they are stored. A weight whose parts are at fault becomes a
// tensor whose notes say why. A layout that is not known is an error, unless its weight is left out.
DecodedSets decode_weights(const TensorSet& actual, const TensorSet& expected, const TensorSet* baseline,
                           const WeightNaming& naming);

// For one set alone. Weights in layouts that are not known stay as they are stored.
std::optional<TensorSet> decode_weights(const TensorSet& set);

}  // namespace tolera
