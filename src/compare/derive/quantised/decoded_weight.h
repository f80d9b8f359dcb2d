// One found weight as a tensor.
#pragma once

#include <map>
#include <optional>

#include "compare/derive/quantised/find_weights.h"

namespace tolera::quantised {

// What describing a weight has shown. It is small, as a model may have 100,000 of them.
struct ExaminedWeight {
  FoundWeight found;
  Dims shape;                                  // the codes' own, where there is a fault
  std::shared_ptr<const Encoding> encoding{};  // null where there is a fault
  std::optional<Fault::Kind> fault{};
  // The fault's message, or else all that decides how the stored tensors are decoded.
  std::string meaning{};
};

// Weights with equal encodings share one.
using EncodingCache = std::map<std::string, std::shared_ptr<const Encoding>>;

ExaminedWeight examine(const FoundWeight& found, EncodingCache& encodings);

// The decoded values under the plain name. Those of a weight with a fault are NaN.
TensorSource tensor_of(const ExaminedWeight& weight);

// The first NaN or Inf in a part, worded as a fault; empty if there is none.
std::string find_nonfinite(const TensorSource& part, std::string_view subject);

}  // namespace tolera::quantised
