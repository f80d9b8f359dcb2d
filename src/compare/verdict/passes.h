// The one read of a pair of tensors of the same shape, and what it finds.
#pragma once

#include "compare/verdict/tile_scorer.h"
#include "compare/views/scan.h"
#include "tolera/criterion.h"

namespace tolera {

// Where readers lie that hold only a box of two tensors. Positions then count in the whole tensors.
struct Placement {
  Dims origin;
  Dims shape;
};

// Whether a clear pass is still possible, given what some part has found. If not, the tally is left incomplete.
using MayPassClearly = std::function<bool(const tally::Tally& part)>;

tally::Tally tally_pair(const TensorReader& actual, const TensorReader& expected, const Criterion& criterion,
                        const Progress& progress = {}, tally::Detail detail = tally::Detail::kFigures,
                        const std::optional<Placement>& part = {}, const MayPassClearly& may_pass = {});

// The tally has scores too, and its mismatches are the scorer's. A part must be made of whole tiles.
tally::Tally score_pair(const PairReaders& readers, const Scoring& scoring, const std::optional<Placement>& part = {});

// The mismatches of score_pair again, for the diagnosis. It borrows its arguments.
class ScoredMismatches {
 public:
  ScoredMismatches(const PairReaders& readers, const Scoring& scoring) : readers_(readers), scoring_(scoring) {}

  const ErrorBudget& budget() const { return scoring_.budget; }
  // With no criterion given the true noise may be larger than the budget's, which then cuts through it.
  bool stand_out() const { return !scoring_.criterion.has_usual_tolerance(); }
  // Boxes to mark must be made of these.
  Dims tile() const { return scoring_.budget.plan(readers_.shape()).extent; }
  // For each element of the box in row-major order, 0 if it is a mismatch and else 1.
  std::vector<uint8_t> mark_close(const Box& box) const;

 private:
  const PairReaders& readers_;
  Scoring scoring_;
};

}  // namespace tolera
