// Surveys each block in the narrowest lanes that can take it.
#pragma once

#include "cpu/comparison/pair_block.h"
#include "cpu/comparison/survey_kernels.h"

namespace tolera::cpu {

// The largest value of type Lane that is not above `value`.
template <class Lane>
double rounded_down(long double value) {
  const auto nearest = static_cast<Lane>(std::min<long double>(value, std::numeric_limits<Lane>::max()));
  return nearest > value ? std::nextafter(nearest, Lane{-1}) : nearest;
}

class BlockSurveyor {
 public:
  BlockSurveyor(DType actual, DType expected, double rtol, tally::Detail detail);

  // What the blocks from now on must exceed.
  void set_ratio_bar(double ratio);
  // None if the block must be taken one element at a time.
  std::optional<Survey> survey(PairBlock& block, uint64_t steps_bar);

  // NaN and Inf come in crowds, so after a block with some, the next goes straight to the loop that allows for them.
  bool expects_nonfinite() const { return expects_nonfinite_; }
  void forget_blocks() { expects_nonfinite_ = false; }

 private:
  std::optional<Survey> survey_with(const Surveyor& surveyor, PairBlock& block, const SurveyLimits& limits);

  std::vector<Surveyor> surveyors_;
  SurveyLimits float_limits_;
  SurveyLimits double_limits_;
  bool expects_nonfinite_ = false;
};

}  // namespace tolera::cpu
