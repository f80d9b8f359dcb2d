// The one scorer: it holds the errors of a tile against its budget, whatever that comes from.
#pragma once

#include <vector>

#include "compare/budget/tile_loader.h"
#include "tally/tally.h"
#include "tolera/criterion.h"

namespace tolera {

struct Scoring {
  const ErrorBudget& budget;
  double slack = 1;  // multiplies every limit
  Criterion criterion{};
};

// For one thread.
class TileScorer {
 public:
  // `shape` is that of the whole tensors.
  TileScorer(const Scoring& scoring, const Dims& shape);

  const TilePlan& plan() const { return plan_; }

  const TileViews& gather(const TileViews& views, const Box& tile, const Dims& next) {
    return loader_.gather(views, tile, next);
  }
  // Scores what was gathered, which lies at `box` of the whole tensors. Returns how many of its elements are
  // mismatches: far beyond their noise, or NaN or Inf where that is wrong.
  int64_t score(const Box& box, tally::Scores& scores);
  int64_t nonfinite_mismatches() const { return std::ssize(loader_.nonfinite_mismatches()); }

  // Calls `visit` with the offset of each mismatch of that tile under these strides.
  void for_each_mismatch(const Dims& strides, const std::function<void(int64_t)>& visit) const;
  // Writes 0 at those offsets, in an array of ones.
  void mark_close(const Dims& strides, uint8_t* close) const;

 private:
  void score_elements(double largest_square, tally::Scores& scores);
  void score_lines(tally::Scores& scores);
  void add_typical_line(int axis, tally::Scores& scores);
  void apply_usual_tolerance(bool has_mismatches, tally::Scores& scores);
  void score_blocks(tally::Scores& scores);
  void add_bias(const cpu::ScoreSums& sums, tally::Scores& scores);
  void offer(tally::WorstPart& worst, double squares, double count, int64_t offset, int64_t axis) const;
  int64_t offset_under(const Dims& strides, int64_t offset) const;
  int64_t axis_of(int tile_axis) const;
  double tiles_along(int tile_axis) const;

  Scoring scoring_;
  const ErrorBudget::Traits& traits_;
  Dims shape_;
  Dims strides_;
  TilePlan plan_;
  TileLoader loader_;
  double elements_;
  float mismatch_bound_;  // squared

  const Tile* tile_ = nullptr;
  Dims extent_;  // in the tile's order
  int64_t position_ = 0;
  Lines squares_, reference_bias_;  // their sums
  std::vector<int64_t> failed_blocks_;
  std::optional<int64_t> lost_value_;
};

}  // namespace tolera
