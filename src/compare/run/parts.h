// A comparison in parts: any process tallies boxes of the tensors, and one merges the tallies into the report.
#pragma once

#include <optional>
#include <vector>

#include "compare/run/comparison.h"
#include "compare/verdict/passes.h"
#include "tolera/report.h"

namespace tolera {

// Whether the options need more of a tensor than the tallies of its parts, so that stand-ins will not do.
bool needs_whole_tensors(const CompareOptions& options, const PairingOptions& pairing_options);

// The tally of a part whose sides are all at hand. `baseline` may be null.
tally::Tally tally_part(const TensorSource& actual, const TensorSource& expected, const TensorSource* baseline,
                        const CompareOptions& options, const Placement& part, const Progress& progress = {});

// The pairs of two sets, numbered alike in every process. It borrows the sets. Logits are refused.
class ComparisonInParts {
 public:
  ComparisonInParts(const TensorSet& actual, const TensorSet& expected, CompareOptions options,
                    PairingOptions pairing_options = {}, FurtherSets further = {});
  ComparisonInParts(const ComparisonInParts&) = delete;

  const std::vector<Pair>& pairs() const { return comparison_.pairs(); }
  const TensorSet& actual() const { return comparison_.actual(); }
  const TensorSet& expected() const { return comparison_.expected(); }
  // Whether the pair has both sides, and neither is a weight that cannot be decoded.
  bool has_values(size_t number) const;

  // These take the number of a pair that has values.
  PairInputs inputs(size_t number) const { return comparison_.inputs(number); }
  std::optional<std::string> baseline_of(size_t number) const { return comparison_.baseline_of(number); }
  // Every part must be made of whole tiles of this extent.
  Dims tile(size_t number) const;
  // Parts of about `budget` elements that cover the pair.
  std::vector<Box> boxes(size_t number, int64_t budget) const;
  tally::Tally tally(size_t number, const Box& box, const Progress& progress = {}) const;
  // `total` must cover the pair, unless the shapes differ. Without `has_values` the sets hold only stand-ins.
  // Returns whether it passes so plainly that its values would add nothing to the report.
  bool conclude(size_t number, const tally::Tally& total, bool has_values, const Progress& progress = {});
  // The same, given the values of the stand-ins for actual, expected and perhaps the baseline.
  bool conclude(size_t number, const tally::Tally& total, std::span<const TensorSource> values,
                const Progress& progress = {});

  void add_hint(std::string hint) { comparison_.add_hint(std::move(hint)); }

  // Every pair that has values must be concluded.
  Report report() const;

 private:
  bool conclude_from(size_t number, const PairInputs& inputs, const tally::Tally& total, const Progress& progress);

  CompareOptions options_;
  PairingOptions pairing_options_;
  FurtherSets further_;
  Comparison comparison_;
  std::vector<std::optional<TensorReport>> reports_;
  bool has_stand_ins_ = false;
};

}  // namespace tolera
