// A dtype of 8 bits has so few pairs of values that nearly every block ties each record, and a bound cannot tell a tie
// from a win. But they are also few enough to find the least figure that would win, which is well above a tie.
#pragma once

#include <map>
#include <vector>

#include "tolera/criterion.h"
#include "tolera/dtype.h"

namespace tolera::cpu {

// No pair of the dtype has a figure above the record but not above its bar.
class ByteBars {
 public:
  ByteBars(DType dtype, const Criterion& criterion);

  double for_gap(double record);
  double for_ratio(double record);
  double for_excess(double record);
  // A pair whose excess is not above this is within the tolerances.
  double for_mismatch() const { return mismatch_bar_; }

 private:
  using Bars = std::map<double, double>;

  template <class Figure>
  double bar_for(double record, Bars& known, const Figure& figure);
  template <class Figure, class Wins>
  double below_least_winner(const Figure& figure, const Wins& wins) const;

  std::vector<double> values_;  // the finite ones, ascending
  double rtol_;
  double mismatch_bar_;
  Bars gap_bars_;
  Bars ratio_bars_;
  Bars excess_bars_;
};

}  // namespace tolera::cpu
