#include "cpu/comparison/noise_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/comparison/noise_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
#include "cpu/comparison/row_lanes-inl.h"

namespace tolera::HWY_NAMESPACE::rows {
namespace {

constexpr double kNoiseOfOneStep = 0.28867513459481287;  // 1 / sqrt(12), as of any even spread
constexpr double kLeastNoise = 0x1p-450;                 // whose square is still a normal double

HWY_INLINE V rounding_error(V value, V step, const cpu::Precision& precision) {
  if (precision.epsilon <= 0x1p-52) return splat(0);
  // Adding a number whose last place is one step rounds to steps.
  const V rounder = step * splat(0x1.8p52);
  const V rounded = (value + rounder) - rounder;
  return hn::IfThenElseZero(hn::Abs(value) < splat(precision.overflows_at), rounded - value);
}

bool prepare(const cpu::RowValues& values, const cpu::Precision& precision, const cpu::NoiseRow& row) {
  const V scale = splat(precision.scale);
  V nonfinite = splat(0);
  for (int64_t i = 0; i < values.size; i += kLanes) {
    const V actual = load(values.actual, i);
    const V truth = load(values.expected, i);
    const V binade = hn::Max(hn::And(truth, splat(INFINITY)), splat(precision.smallest_normal));
    const V step = binade * splat(precision.epsilon);
    const V baseline_error =
        values.baseline != nullptr ? load(values.baseline, i) - truth : rounding_error(truth, step, precision);

    const auto kept = kept_lanes(values, i);
    const auto counts = hn::And(kept, hn::And(is_finite(actual), is_finite(truth)));
    const auto has_baseline = hn::And(counts, is_finite(baseline_error));
    nonfinite = nonfinite + one_if(hn::AndNot(has_baseline, kept));

    const V rounding = hn::Max(step * scale * splat(kNoiseOfOneStep), splat(kLeastNoise));
    store(hn::IfThenElseZero(counts, truth * scale), row.truth, i);
    store(hn::IfThenElseZero(counts, (actual - truth) * scale), row.error, i);
    store(hn::IfThenElseZero(has_baseline, baseline_error * scale), row.baseline_error, i);
    store(hn::IfThenElseZero(counts, rounding), row.rounding, i);
  }
  return total(nonfinite) == 0;
}

template <class M>
HWY_INLINE V add_square_if(M mask, V value, V sum) {
  const V taken = hn::IfThenElseZero(mask, value);
  return hn::MulAdd(taken, taken, sum);
}

cpu::RowSums sum(const cpu::NoiseRow& row, double limit) {
  V count = splat(0), truth = count, error = count, baseline_error = count, rounding = count, peak = count;
  for (int64_t i = 0; i < row.size; i += kLanes) {
    const V size = hn::Abs(load(row.truth, i));
    const auto taken = hn::And(size<splat(limit), load(row.rounding, i)> splat(0));
    count = count + one_if(taken);
    truth = add_square_if(taken, size, truth);
    error = add_square_if(taken, load(row.error, i), error);
    baseline_error = add_square_if(taken, load(row.baseline_error, i), baseline_error);
    rounding = add_square_if(taken, load(row.rounding, i), rounding);
    peak = hn::Max(peak, size);
  }
  return {total(count), total(truth), total(error), total(baseline_error), total(rounding), largest(peak)};
}

void add_to_columns(const cpu::NoiseRow& row, const cpu::RowLevel& level, const cpu::ColumnSums& columns) {
  const V per_noise = splat(1 / level.noise);
  const V per_size = splat(1 / level.size);
  for (int64_t i = 0; i < row.size; i += kLanes) {
    const V truth = load(row.truth, i);
    const V rounding = load(row.rounding, i);
    const V baseline_error = load(row.baseline_error, i);
    const V own_noise = hn::Max(hn::Abs(baseline_error), rounding);
    const auto taken = hn::And(hn::Abs(truth) < splat(level.fill), rounding > splat(0));
    add_to(one_if(taken), columns.count, i);
    add_to(add_square_if(taken, own_noise * per_noise, splat(0)), columns.noise, i);
    add_to(add_square_if(taken, baseline_error * per_size, splat(0)), columns.baseline_error, i);
    add_to(add_square_if(taken, truth * per_size, splat(0)), columns.truth, i);
  }
}

cpu::RowScores score(const cpu::NoiseRow& row, const cpu::RowLevel& level, const cpu::ColumnLevels& columns,
                     const cpu::NoiseLimits& limits, const cpu::ColumnScores& out) {
  // Two steps: a baseline that is no further off has no fault, however small the values.
  constexpr double kHarmlessError = 2 / kNoiseOfOneStep;
  const V zero = splat(0);
  const V per_row_noise = splat(1 / level.noise);
  V count = zero, against_row = zero, squares = zero, peak = zero, baseline_peak = zero, standing_out = zero;
  V baseline_faults = zero, gap_to_baseline = zero, lean = zero, baseline_lean = zero, full_lean = zero;
  for (int64_t i = 0; i < row.size; i += kLanes) {
    const V truth = load(row.truth, i);
    const V rounding = load(row.rounding, i);
    const V baseline_error = load(row.baseline_error, i);
    const V baseline_gap = hn::Abs(baseline_error);
    const V error = load(row.error, i) * splat(limits.error_scale);

    const V shared_noise = hn::Max(rounding, splat(level.noise) * load(columns.noise, i));
    const V per_noise = splat(1) / hn::Max(baseline_gap, shared_noise);
    const V score = error * per_noise;
    const V counts = one_if(rounding > zero);
    count = count + counts;
    squares = hn::MulAdd(score, score, squares);
    peak = hn::Max(peak, hn::Abs(score));
    standing_out = standing_out + one_if(hn::Abs(score) > splat(limits.standing_out));
    add_to(score * score, out.squares, i);
    add_to(counts, out.count, i);

    const V row_score = hn::IfThenElse(hn::Abs(truth) < splat(level.fill), error * per_row_noise, score);
    against_row = hn::MulAdd(row_score, row_score, against_row);

    const V outward = hn::IfThenZeroElse(truth == zero, hn::CopySignToAbs(per_noise, truth));
    lean = hn::MulAdd(error, outward, lean);
    baseline_lean = hn::MulAdd(baseline_error, outward, baseline_lean);
    full_lean = hn::MulAdd(hn::Max(baseline_gap, rounding), per_noise, full_lean);

    // Division is slow, and seldom needed.
    if (!hn::AllFalse(Tag(), baseline_gap > baseline_peak * shared_noise)) {
      baseline_peak = splat(largest(hn::Max(baseline_peak, baseline_gap / shared_noise)));
    }
    const V size = hn::Max(hn::Abs(truth), splat(level.size) * load(columns.size, i));
    const V apart = load(row.error, i) - baseline_error;
    const auto is_shared = hn::Abs(apart) * splat(4) < baseline_gap;
    const V most_share = hn::IfThenElse(is_shared, splat(limits.shared_error), splat(limits.baseline_error));
    const V most_gap = hn::Max(size * most_share, rounding * splat(kHarmlessError));
    baseline_faults = baseline_faults + one_if(baseline_gap > most_gap);
    gap_to_baseline = hn::MulAdd(apart, apart, gap_to_baseline);
  }
  return {.count = total(count),
          .against_row = total(against_row),
          .squares = total(squares),
          .largest = largest(peak),
          .largest_of_baseline = largest(baseline_peak),
          .standing_out = total(standing_out),
          .baseline_faults = total(baseline_faults),
          .gap_to_baseline = total(gap_to_baseline),
          .lean = total(lean),
          .baseline_lean = total(baseline_lean),
          .full_lean = total(full_lean)};
}

}  // namespace
}  // namespace tolera::HWY_NAMESPACE::rows

namespace tolera::HWY_NAMESPACE {

cpu::NoiseKernels list_noise_kernels() { return {rows::prepare, rows::sum, rows::add_to_columns, rows::score}; }

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const tolera::cpu::NoiseKernels& tolera::cpu::noise_kernels() {
  static const NoiseKernels kernels = TOLERA_FOR_TARGET(list_noise_kernels)();
  return kernels;
}
#endif
