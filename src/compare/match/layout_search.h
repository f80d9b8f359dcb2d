// Finds, from samples, the layout in which expected is most like actual. The comparison then has the last word.
#pragma once

#include <span>

#include "compare/derive/relaid.h"
#include "compare/match/fingerprint.h"

namespace tolera {

struct SourcePair {
  const TensorSource* actual;
  const TensorSource* expected;
  std::span<const Relayout> likely{};  // layouts that are tried first, and so win a tie
};

struct FoundLayout {
  Relayout layout;
  double distance = 0;  // between the sampled fingerprints
};

// Whether two sampled fingerprints are so alike that no other layout can do better.
bool settles_layout(const Fingerprint& actual, const Fingerprint& expected);

// For each pair the simplest layout in which the two are alike, which may be the one that they have.
std::vector<std::optional<FoundLayout>> find_layouts(std::span<const SourcePair> pairs);

// A step for an order that is known to be meant, with its formula if it has one.
LayoutStep regular_take(int axis, std::vector<int64_t> order);

// Whether another layout does about as well as the one that was found.
bool fits_as_well(const SourcePair& pair, const Relayout& layout, const FoundLayout& found);

}  // namespace tolera
