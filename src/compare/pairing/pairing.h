// Which tensor of one side meets which of the other.
#pragma once

#include <string>
#include <vector>

#include "core/tensor_set.h"
#include "tolera/options.h"

namespace tolera {

// It points into the two sets. A side that lacks the name is null.
struct Pair {
  std::string name;
  const TensorSource* actual = nullptr;
  const TensorSource* expected = nullptr;
};

struct Pairing {
  std::vector<Pair> pairs;  // in the order of the actual side, then what only the expected side has
  std::vector<std::string> hints;
  int64_t skipped = 0;
};

// Two tensors of one side under one name are an error, and so is finding no pair at all.
Pairing pair_tensors(const TensorSet& actual, const TensorSet& expected, const PairingOptions& options);

}  // namespace tolera
