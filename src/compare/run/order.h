// What is known of the order in which the tensors of a run were computed.
#pragma once

#include <span>
#include <vector>

#include "compare/pairing/pairing.h"
#include "tolera/report.h"

namespace tolera {

// Tensors go by their numbers in the report.
struct Sequence {
  using Stage = std::vector<size_t>;  // tensors whose order among themselves is unknown
  using Stack = std::vector<Stage>;   // one after another, like the layers of an encoder

  Order order = Order::kNone;
  std::vector<Stack> stacks;
  Stage unplaced;

  // Every tensor, in an order that agrees with what is known.
  std::vector<size_t> flat() const;
};

// From a side that keeps its order, or else from the numbers in the names. Only pairs with both sides are placed.
Sequence sequence_of(std::span<const Pair> pairs, const TensorSet& actual, const TensorSet& expected);

}  // namespace tolera
