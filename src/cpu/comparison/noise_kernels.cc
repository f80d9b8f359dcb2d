#include "cpu/comparison/noise_kernels.h"

#include "core/layout.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/comparison/noise_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
#include "cpu/comparison/row_lanes-inl.h"

namespace tolera::HWY_NAMESPACE::rows {
namespace {

constexpr double kNoiseOfOneStep = 0.28867513459481287;  // 1 / sqrt(12), as of any even spread
constexpr double kLeastNoise = 0x1p-450;                 // whose square is still a normal double

// A vector of a row. Where a position does not count, the first four are 0; elsewhere `rounding` is not.
template <class T>
struct Terms {
  Vec<T> truth;
  Vec<T> error;
  Vec<T> baseline_error;
  Vec<T> rounding;
  Vec<T> nonfinite;  // 1 where the mask keeps a value that is not finite
};

template <class T>
class TermReader {
 public:
  using V = Vec<T>;

  HWY_INLINE explicit TermReader(const cpu::NoiseRow<T>& row)
      : values_(row.values),
        smallest_normal_(splat<T>(row.precision.smallest_normal)),
        epsilon_(splat<T>(row.precision.epsilon)),
        overflows_at_(splat<T>(row.precision.overflows_at)),
        scale_(splat<T>(row.precision.scale)),
        is_rounded_(row.precision.epsilon > kOwnEpsilon) {}

  template <bool kPlain>
  HWY_INLINE Terms<T> at(int64_t index) const {
    const V actual = load(values_.actual, index);
    const V truth = load(values_.expected, index);
    const V step = hn::Max(hn::And(truth, splat<T>(INFINITY)), smallest_normal_) * epsilon_;
    const V baseline_error =
        values_.baseline != nullptr ? load(values_.baseline, index) - truth : rounding_error(truth, step);
    V rounding = scaled(step) * splat<T>(kNoiseOfOneStep);
    if constexpr (std::is_same_v<T, double>) rounding = hn::Max(rounding, splat<T>(kLeastNoise));
    if constexpr (kPlain) return {scaled(truth), scaled(actual - truth), scaled(baseline_error), rounding, splat<T>(0)};

    const auto kept = kept_lanes(values_, index);
    const auto counts = hn::And(kept, hn::And(is_finite(actual), is_finite(truth)));
    const auto has_baseline = hn::And(counts, is_finite(baseline_error));
    return {hn::IfThenElseZero(counts, scaled(truth)), hn::IfThenElseZero(counts, scaled(actual - truth)),
            hn::IfThenElseZero(has_baseline, scaled(baseline_error)), hn::IfThenElseZero(counts, rounding),
            one_if<T>(hn::AndNot(has_baseline, kept))};
  }

 private:
  static constexpr double kOwnEpsilon = std::numeric_limits<T>::epsilon();

  HWY_INLINE V scaled(V value) const { return std::is_same_v<T, float> ? value : value * scale_; }

  HWY_INLINE V rounding_error(V value, V step) const {
    if (!is_rounded_) return splat<T>(0);
    // Adding a number whose last place is one step rounds to steps.
    const V rounder = step * splat<T>(1.5 / kOwnEpsilon);
    const V rounded = (value + rounder) - rounder;
    return hn::IfThenElseZero(hn::Abs(value) < overflows_at_, rounded - value);
  }

  cpu::RowOf<T> values_;
  V smallest_normal_;
  V epsilon_;
  V overflows_at_;
  V scale_;
  bool is_rounded_;
};

// Calls `pass.add<kPlain>(terms, index)` for each vector. The last few values need masks even in a plain row.
template <class T, class Pass>
HWY_INLINE void run_over(const cpu::NoiseRow<T>& row, Pass& pass) {
  const TermReader<T> reader(row);
  const int64_t size = row.values.size;
  const int64_t plain_size = row.is_plain ? size & -cpu::kRowGranule : 0;
  auto ahead = row.values.ahead;
  int64_t i = 0;
  while (i < plain_size) {
    if constexpr (Pass::kLooksAhead) fetch_granule(ahead);
    for (const int64_t end = i + cpu::kRowGranule; i < end; i += kLanes<T>)
      pass.template add<true>(reader.template at<true>(i), i);
  }
  for (; i < size; i += kLanes<T>) {
    if (Pass::kLooksAhead && i % cpu::kRowGranule == 0) fetch_granule(ahead);
    pass.template add<false>(reader.template at<false>(i), i);
  }
}

// The terms whose truth is smaller than `limit`, with zeros for the others.
template <bool kPlain, class T>
HWY_INLINE Terms<T> below(const Terms<T>& terms, Vec<T> limit) {
  if constexpr (kPlain) return terms;
  const auto taken = hn::Abs(terms.truth) < limit;
  return {hn::IfThenElseZero(taken, terms.truth), hn::IfThenElseZero(taken, terms.error),
          hn::IfThenElseZero(taken, terms.baseline_error), hn::IfThenElseZero(taken, terms.rounding), terms.nonfinite};
}

template <bool kPlain, class T>
HWY_INLINE Vec<T> one_if_counts(const Terms<T>& terms) {
  return kPlain ? splat<T>(1) : one_if<T>(terms.rounding > splat<T>(0));
}

template <class T>
struct SumPass {
  static constexpr bool kLooksAhead = false;  // one of the others follows
  using V = Vec<T>;
  using Words = hn::RebindToUnsigned<Tag<T>>;

  V limit;
  V count = splat<T>(0), truth = count, error = count, baseline_error = count, rounding = count;
  V peak = count, nonfinite = count;
  // Negated as integers, the smallest sizes are the largest, and 0 stays 0.
  hn::Vec<Words> least = hn::Zero(Words());

  template <bool kPlain>
  HWY_INLINE void add(const Terms<T>& all, int64_t /*index*/) {
    const Terms<T> terms = below<kPlain>(all, limit);
    count = count + one_if_counts<kPlain>(terms);
    truth = hn::MulAdd(terms.truth, terms.truth, truth);
    error = hn::MulAdd(terms.error, terms.error, error);
    baseline_error = hn::MulAdd(terms.baseline_error, terms.baseline_error, baseline_error);
    rounding = hn::MulAdd(terms.rounding, terms.rounding, rounding);
    const V size = hn::Abs(all.truth);
    peak = hn::Max(peak, size);
    if constexpr (std::is_same_v<T, float>) least = hn::Max(least, hn::Zero(Words()) - hn::BitCast(Words(), size));
    if constexpr (!kPlain) nonfinite = nonfinite + all.nonfinite;
  }
};

template <class T>
cpu::RowSums sum(const cpu::NoiseRow<T>& row, double limit) {
  SumPass<T> pass{splat<T>(limit)};
  run_over(row, pass);
  cpu::RowSums sums{total(pass.count),          total(pass.truth),    total(pass.error),
                    total(pass.baseline_error), total(pass.rounding), largest(pass.peak)};
  if constexpr (std::is_same_v<T, float>) {
    sums.least = bit_cast<float>(0U - hn::GetLane(hn::MaxOfLanes(typename SumPass<T>::Words(), pass.least)));
  }
  const bool shows_nonfinite = row.is_plain && !std::isfinite(sums.truth + sums.error + sums.baseline_error);
  sums.all_finite = total(pass.nonfinite) == 0 && !shows_nonfinite;
  return sums;
}

template <class T>
struct ColumnPass {
  static constexpr bool kLooksAhead = true;
  using V = Vec<T>;

  cpu::ColumnSums<T> columns;
  V fill;
  V per_noise;
  V per_size;

  template <bool kPlain>
  HWY_INLINE void add(const Terms<T>& all, int64_t index) const {
    const Terms<T> terms = below<kPlain>(all, fill);
    const V noise = hn::Max(hn::Abs(terms.baseline_error), terms.rounding) * per_noise;
    const V baseline_error = terms.baseline_error * per_size;
    const V truth = terms.truth * per_size;
    if (columns.count != nullptr) add_to(one_if_counts<kPlain>(terms), columns.count, index);
    add_to(noise * noise, columns.noise, index);
    add_to(baseline_error * baseline_error, columns.baseline_error, index);
    add_to(truth * truth, columns.truth, index);
  }
};

template <class T>
void add_to_columns(const cpu::NoiseRow<T>& row, const cpu::RowLevel& level, const cpu::ColumnSums<T>& columns) {
  ColumnPass<T> pass{columns, splat<T>(level.fill), splat<T>(1 / level.noise), splat<T>(1 / level.size)};
  run_over(row, pass);
}

template <class T>
class ScorePass {
 public:
  static constexpr bool kLooksAhead = true;
  using V = Vec<T>;

  HWY_INLINE ScorePass(const cpu::RowLevel& level, const cpu::ColumnLevels<T>& columns, const cpu::NoiseLimits& limits,
                       const cpu::ColumnScores<T>& out)
      : columns_(columns),
        out_(out),
        row_noise_(splat<T>(level.noise)),
        per_row_noise_(splat<T>(1 / level.noise)),
        row_size_(splat<T>(level.size)),
        fill_(splat<T>(level.fill)),
        error_scale_(splat<T>(limits.error_scale)),
        stands_out_at_(splat<T>(limits.standing_out)),
        most_shared_error_(splat<T>(limits.shared_error)),
        most_baseline_error_(splat<T>(limits.baseline_error)),
        least_fault_(hn::Min(most_shared_error_, most_baseline_error_) * row_size_),
        baseline_peak_(splat<T>(limits.baseline_peak)) {}

  template <bool kPlain>
  HWY_INLINE void add(const Terms<T>& terms, int64_t index) {
    const V baseline_gap = hn::Abs(terms.baseline_error);
    const V error = terms.error * error_scale_;
    const V shared_noise = hn::Max(terms.rounding, row_noise_ * load(columns_.noise, index));
    const V per_noise = splat<T>(1) / hn::Max(baseline_gap, shared_noise);
    const V score = error * per_noise;
    const V square = score * score;
    if constexpr (!kPlain) left_out_ = left_out_ + (splat<T>(1) - one_if_counts<kPlain>(terms));
    squares_ = squares_ + square;
    peak_ = hn::Max(peak_, hn::Abs(score));
    add_to(square, out_.squares, index);
    if (out_.count != nullptr) add_to(one_if_counts<kPlain>(terms), out_.count, index);

    V row_score = error * per_row_noise_;
    if constexpr (!kPlain) row_score = hn::IfThenElse(hn::Abs(terms.truth) < fill_, row_score, score);
    against_row_ = hn::MulAdd(row_score, row_score, against_row_);

    const V outward = hn::IfThenZeroElse(terms.truth == splat<T>(0), hn::CopySignToAbs(per_noise, terms.truth));
    lean_ = hn::MulAdd(error, outward, lean_);
    baseline_lean_ = hn::MulAdd(terms.baseline_error, outward, baseline_lean_);
    full_lean_ = hn::MulAdd(hn::Max(baseline_gap, terms.rounding), per_noise, full_lean_);
    const V apart = terms.error - terms.baseline_error;
    gap_to_baseline_ = hn::MulAdd(apart, apart, gap_to_baseline_);

    // The rest seldom changes anything.
    const auto stands_out = hn::Abs(score) > stands_out_at_;
    const auto is_notable = baseline_gap > hn::Min(baseline_peak_ * shared_noise, least_fault_);
    if (HWY_LIKELY(hn::AllFalse(Tag<T>(), hn::Or(stands_out, is_notable)))) return;
    standing_out_ += hn::CountTrue(Tag<T>(), stands_out);
    baseline_peak_ = splat<T>(largest(hn::Max(baseline_peak_, baseline_gap / shared_noise)));
    count_faults_of_baseline(terms, apart, index);
  }

  HWY_INLINE cpu::RowScores scores(int64_t size) const {
    return {.count = static_cast<double>(ceil_div(size, kLanes<T>) * kLanes<T>) - total(left_out_),
            .against_row = total(against_row_),
            .squares = total(squares_),
            .largest = largest(peak_),
            .largest_of_baseline = hn::GetLane(baseline_peak_),
            .standing_out = static_cast<double>(standing_out_),
            .baseline_faults = static_cast<double>(baseline_faults_),
            .gap_to_baseline = total(gap_to_baseline_),
            .lean = total(lean_),
            .baseline_lean = total(baseline_lean_),
            .full_lean = total(full_lean_)};
  }

 private:
  // Two steps: a baseline that is no further off has no fault, however small the values.
  static constexpr double kHarmlessError = 2 / kNoiseOfOneStep;

  HWY_INLINE void count_faults_of_baseline(const Terms<T>& terms, V apart, int64_t index) {
    const V baseline_gap = hn::Abs(terms.baseline_error);
    const V size = hn::Max(hn::Abs(terms.truth), row_size_ * load(columns_.size, index));
    const auto is_shared = hn::Abs(apart) * splat<T>(4) < baseline_gap;
    const V most_share = hn::IfThenElse(is_shared, most_shared_error_, most_baseline_error_);
    const V most_gap = hn::Max(size * most_share, terms.rounding * splat<T>(kHarmlessError));
    baseline_faults_ += hn::CountTrue(Tag<T>(), baseline_gap > most_gap);
  }

  cpu::ColumnLevels<T> columns_;
  cpu::ColumnScores<T> out_;
  V row_noise_, per_row_noise_, row_size_, fill_;
  V error_scale_, stands_out_at_, most_shared_error_, most_baseline_error_;
  V least_fault_;  // no column is smaller than its rows
  V baseline_peak_;

  V squares_ = splat<T>(0), against_row_ = squares_, peak_ = squares_, left_out_ = squares_;
  V gap_to_baseline_ = squares_, lean_ = squares_, baseline_lean_ = squares_, full_lean_ = squares_;
  size_t standing_out_ = 0;
  size_t baseline_faults_ = 0;
};

template <class T>
cpu::RowScores score(const cpu::NoiseRow<T>& row, const cpu::RowLevel& level, const cpu::ColumnLevels<T>& columns,
                     const cpu::NoiseLimits& limits, const cpu::ColumnScores<T>& out) {
  ScorePass<T> pass(level, columns, limits, out);
  run_over(row, pass);
  return pass.scores(row.values.size);
}

}  // namespace
}  // namespace tolera::HWY_NAMESPACE::rows

namespace tolera::HWY_NAMESPACE {

std::tuple<cpu::NoiseKernels<float>, cpu::NoiseKernels<double>> list_noise_kernels() {
  return {{rows::sum<float>, rows::add_to_columns<float>, rows::score<float>},
          {rows::sum<double>, rows::add_to_columns<double>, rows::score<double>}};
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolera::cpu {

template <class T>
const NoiseKernels<T>& noise_kernels() {
  static const auto kernels = std::get<NoiseKernels<T>>(TOLERA_FOR_TARGET(list_noise_kernels)());
  return kernels;
}
template const NoiseKernels<float>& noise_kernels();
template const NoiseKernels<double>& noise_kernels();

}  // namespace tolera::cpu
#endif
