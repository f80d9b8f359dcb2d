// The error that is to be expected of each element. Every verdict that needs no tolerance holds the error against it.
// A further source of such error is one class that derives from this.
#pragma once

#include <cmath>
#include <string>

#include "compare/budget/tile.h"
#include "core/dtypes.h"
#include "tally/scores.h"

namespace tolera {

// What a tile's elements may have beyond their `own` noise; see cpu::TileVariance.
struct Estimate {
  Lines factors;
  Lines caps;
  double share = 0;
  double allowance = 1;
  double bias = 0;  // that rounding itself may have, in units of the noise
};

class ErrorBudget {
 public:
  // How far a right result may exceed the estimate. verdict/limits.h makes limits of these.
  struct Margins {
    double whole;
    double block;       // a further factor for a line or a block
    double dependence;  // so many values count as one independent error; 0 if the estimate is a strict bound
    double bias;
    double most_independent_in_line = INFINITY;
  };

  enum class Bias { kFails, kIsExpected };

  struct Traits {
    std::string name;  // "the noise of Q4_0"
    DType precision;   // whose rounding is the least noise
    Margins margins;
    Bias bias;
    double typical_error;                      // the rel_l2 of a right result, as far as it is known without the data
    std::array<int64_t, 3> block{16, 16, 16};  // a part of a tile that may be wrong by itself
    bool block_shares_a_scale = false;
    bool judges_groups = false;        // the budget itself finds groups that are scaled or shifted
    bool holds_to_nearest = false;     // and counts the values that rounding to nearest cannot have given
    bool has_moved_values = false;     // or else those in rows that calibration has given up
    bool is_by_stored_values = false;  // the estimate needs the truth as it is, fills included
    bool truth_is_actual = false;
    bool has_baseline = false;

    bool has_scales() const { return block_shares_a_scale || judges_groups; }
  };

  explicit ErrorBudget(Traits traits) : traits_(std::move(traits)) {}
  virtual ~ErrorBudget() = default;

  const Traits& traits() const { return traits_; }
  virtual TilePlan plan(const Dims& shape) const { return TilePlan::symmetric(shape); }

  // It may change the tile's `own` noise, and must give that of its groups, if it has any. It is called from any
  // thread.
  virtual Estimate estimate(Tile& tile, tally::Scores& scores) const = 0;

 private:
  Traits traits_;
};

}  // namespace tolera
