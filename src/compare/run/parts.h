// A comparison in parts: any process tallies boxes of the tensors, and one merges the tallies into the report.
#pragma once

#include <optional>
#include <vector>

#include "compare/run/comparison.h"
#include "compare/views/scan.h"
#include "tally/tally.h"
#include "tolera/report.h"

namespace tolera {

// Boxes of at most `budget` elements that cover a shape.
std::vector<Box> boxes_of(const Dims& shape, int64_t budget);

// The readers hold the box that starts at `origin` of tensors of this shape. Positions count in the whole tensors.
tally::Tally tally_box(const TensorReader& actual, const TensorReader& expected, const Dims& origin, const Dims& shape,
                       const Criterion& criterion, const Progress& progress = {});

// The pairs of two sets, numbered alike in every process. It borrows the sets. Options that need whole tensors are
// refused.
class ComparisonInParts {
 public:
  ComparisonInParts(const TensorSet& actual, const TensorSet& expected, CompareOptions options,
                    PairingOptions pairing_options = {});
  ComparisonInParts(const ComparisonInParts&) = delete;

  const std::vector<Pair>& pairs() const { return comparison_.pairs(); }

  // This and the next three take the number of a pair that has both sides.
  Subject subject(size_t number) const { return comparison_.subject(number); }
  tally::Tally tally(size_t number, const Box& box, const Progress& progress = {}) const;
  // `total` must cover the pair, unless the shapes differ. Without `has_values` the sets hold only stand-ins.
  // Returns whether it passes so plainly that its values would add nothing to the report.
  bool conclude(size_t number, const tally::Tally& total, bool has_values, const Progress& progress = {});
  // The same, given the values of stand-ins.
  bool conclude(size_t number, const tally::Tally& total, const View& actual, const View& expected,
                const Progress& progress = {});

  void add_hint(std::string hint) { comparison_.add_hint(std::move(hint)); }

  // Every pair that has both sides must be concluded.
  Report report() const;

 private:
  bool conclude_from(size_t number, const Subject& subject, const tally::Tally& total, const Progress& progress);

  CompareOptions options_;
  PairingOptions pairing_options_;
  FurtherSets none_;
  Comparison comparison_;
  std::vector<std::optional<TensorReport>> reports_;
};

}  // namespace tolera
