// Brings boxes of any dtypes and strides into the form of a Tile.
#pragma once

#include "compare/budget/error_budget.h"
#include "cpu/comparison/tile_side.h"

namespace tolera {

// Views of one box. The mask is zero where a position is left out.
struct TileViews {
  View actual;
  View truth;
  std::optional<View> reference;
  std::optional<View> mask;
};

// For one thread. What it gives is valid until its next call.
class TileLoader {
 public:
  TileLoader(const ErrorBudget& budget, const TilePlan& plan, bool equal_nan);

  // Makes a box of the views dense, as it is stored. `next` is the origin of the tile after it, in or beyond the views.
  const TileViews& gather(const TileViews& views, const Box& box, const Dims& next);
  // Of what was gathered, which this uses up. It adds what it makes of NaN and Inf to the scores.
  Tile& load(tally::Scores& scores);
  // The offsets at which NaN or Inf is a mismatch.
  const std::vector<int64_t>& nonfinite_mismatches() const { return nonfinite_mismatches_; }

 private:
  // Copies of what was gathered, which may be changed.
  template <class T>
  struct Sides {
    T* truth;
    T* actual;
    T* reference;
  };

  template <class T>
  Sides<T> widened();
  template <class T>
  cpu::TileSides<T> readable();
  cpu::TileRange range_of_truth(DType wide);
  void widen_to_moduli();
  template <class T>
  void load(const cpu::TileLoads<T>& kernels, tally::Scores& scores);
  template <class T>
  void load_groups(const cpu::TileLoads<T>& kernels, const cpu::TileSides<T>& sides);
  template <class T>
  void leave_out(const Sides<T>& sides, bool is_finite, tally::Scores& scores);
  template <class T>
  cpu::TileFormat fit_to_floats(const cpu::TileRange& range);

  const ErrorBudget& budget_;
  const TilePlan& plan_;
  bool equal_nan_;
  Tile tile_;
  std::vector<int64_t> nonfinite_mismatches_;
  TileViews gathered_;
  cpu::TileSide actual_, truth_, reference_, mask_;
  Scratch own_;  // or the figures of the groups
};

}  // namespace tolera
