#include "cpu/comparison/block_surveyor.h"

#include <cstring>

namespace tolera::cpu {
namespace {

// The squares bound every other sum.
bool has_finite_sums(const Survey& survey) {
  return std::isfinite(survey.gap_squares + survey.actual_squares + survey.expected_squares);
}

bool has_zero_actual(PairBlock& block) {
  const BlockSide& side = block.actual();
  const auto* const bytes = static_cast<const char*>(side.stored());
  return bytes[0] == 0 && std::memcmp(bytes, bytes + 1, block.size() * size_of(side.dtype()) - 1) == 0;
}

// False when a sum has overflowed in these lanes, or may have lost digits to underflow.
bool is_sound(const Survey& survey, DType lanes, PairBlock& block) {
  const double smallest = lanes == DType::kF32 ? kSmallestSum<float> : kSmallestSum<double>;
  const bool all_zero = survey.gap_bound == 0 && survey.max_expected == 0;
  return has_finite_sums(survey) && (survey.gap_squares >= smallest || survey.gap_bound == 0) &&
         (survey.expected_squares >= smallest || survey.max_expected == 0) &&
         (survey.actual_squares >= smallest || all_zero || has_zero_actual(block));
}

// Only the buffers of doubles are padded.
bool can_read(const Surveyor& surveyor, PairBlock& block) {
  const bool reads_doubles = surveyor.actual == DType::kF64 && surveyor.expected == DType::kF64;
  return reads_doubles ? block.fits_doubles() : block.size() == block.padded_size();
}

}  // namespace

BlockSurveyor::BlockSurveyor(DType actual, DType expected, double rtol, tally::Detail detail)
    : float_limits_{.rtol = rounded_down<float>(rtol), .grid = coarser_float(actual, expected)},
      double_limits_{.rtol = rtol, .grid = float_limits_.grid} {
  // Lanes would take an infinite rtol times 0 for NaN, and no finite one can stand in for it beside a tiny value.
  if (!std::isinf(rtol)) surveyors_ = survey_kernels().surveyors(actual, expected, detail);
}

void BlockSurveyor::set_ratio_bar(double ratio) {
  float_limits_.ratio = rounded_down<float>(ratio);
  double_limits_.ratio = rounded_down<double>(ratio);
}

std::optional<Survey> BlockSurveyor::survey(PairBlock& block, uint64_t steps_bar) {
  for (const Surveyor& surveyor : surveyors_) {
    if (!can_read(surveyor, block)) continue;
    SurveyLimits& limits = surveyor.lanes == DType::kF32 ? float_limits_ : double_limits_;
    limits.steps = steps_bar;
    if (auto found = survey_with(surveyor, block, limits)) return found;
  }
  return std::nullopt;
}

std::optional<Survey> BlockSurveyor::survey_with(const Surveyor& surveyor, PairBlock& block,
                                                 const SurveyLimits& limits) {
  if (expects_nonfinite_ && surveyor.for_any_values == nullptr) return std::nullopt;
  const void* const actual = block.actual().as(surveyor.actual);
  const void* const expected = block.expected().as(surveyor.expected);
  if (!expects_nonfinite_) {
    const Survey found = surveyor.if_all_finite(actual, expected, block.padded_size(), limits);
    if (is_sound(found, surveyor.lanes, block)) return found;
    if (has_finite_sums(found) || surveyor.for_any_values == nullptr) return std::nullopt;
  }
  const Survey found = surveyor.for_any_values(actual, expected, block.padded_size(), limits);
  expects_nonfinite_ = found.nonfinite > 0;
  return is_sound(found, surveyor.lanes, block) ? std::optional(found) : std::nullopt;
}

}  // namespace tolera::cpu
