// A comparison in parts: any process tallies boxes of the tensors, and one merges the tallies into the report.
#pragma once

#include <optional>
#include <vector>

#include "compare/pairing/pairing.h"
#include "compare/scan.h"
#include "tally/tally.h"
#include "tolera/report.h"

namespace tolera {

// Boxes of at most `budget` elements that cover a shape.
std::vector<Box> boxes_of(const Dims& shape, int64_t budget);

// The readers hold the box that starts at `origin` of tensors of this shape. Positions count in the whole tensors.
tally::Tally tally_box(const TensorReader& actual, const TensorReader& expected, const Dims& origin, const Dims& shape,
                       const CompareOptions& options, const Progress& progress = {});

// The pairs of two sets, numbered alike in every process. It borrows the sets.
class ComparisonInParts {
 public:
  ComparisonInParts(const TensorSet& actual, const TensorSet& expected, const CompareOptions& options,
                    PairingOptions pairing_options = {});

  const std::vector<Pair>& pairs() const { return pairing_.pairs; }

  // This and the next three take the number of a pair that has both sides.
  std::pair<TensorSource, TensorSource> sources(size_t number) const;
  tally::Tally tally(size_t number, const Box& box, const Progress& progress = {}) const;
  // Returns whether the pair passes. `total` must cover it, unless the shapes differ.
  bool conclude(size_t number, const tally::Tally& total, bool diagnose, const Progress& progress = {});
  // The same, with diagnosis, where the sets hold only stand-ins for these values.
  bool conclude(size_t number, const tally::Tally& total, const View& actual, const View& expected,
                const Progress& progress = {});

  void add_hint(std::string hint) { pairing_.hints.push_back(std::move(hint)); }

  // Every pair that has both sides must be concluded.
  Report report() const;

 private:
  bool conclude_from(size_t number, const std::pair<TensorSource, TensorSource>& sources, const tally::Tally& total,
                     bool diagnose, const Progress& progress);

  const TensorSet& actual_;
  const TensorSet& expected_;
  CompareOptions options_;
  PairingOptions pairing_options_;
  Pairing pairing_;
  std::vector<std::optional<TensorReport>> reports_;
};

}  // namespace tolera
