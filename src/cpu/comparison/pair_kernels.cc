#include "cpu/comparison/pair_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/comparison/pair_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
#include "cpu/loops-inl.h"
// It builds on the loops.
#include "cpu/comparison/grid_steps-inl.h"

namespace tolera::HWY_NAMESPACE {
namespace {

using Doubles = ln::Vec<double>;
constexpr int kLanes = ln::kLanes<double>;

template <class Stored = double>
HWY_INLINE Doubles load(const void* array, int64_t index) {
  return ln::Load<double, Stored>(array, index);
}

// The figures below are NaN or negative where they do not apply.
HWY_INLINE Doubles gap_of(Doubles a, Doubles e, Doubles /*unused*/) {
  return hn::IfThenElse(hn::And(ln::IsFinite(a), ln::IsFinite(e)), hn::Abs(hn::Sub(a, e)), ln::Splat<Doubles>(NAN));
}

HWY_INLINE Doubles ratio_of(Doubles a, Doubles e, Doubles bar) {
  const Doubles none = ln::Splat<Doubles>(-1);
  // Division is slow, and seldom needed. The sign bit tells even when the difference underflows.
  const auto slack = hn::BitCast(ln::Tag<int64_t>(), ln::FusedMulSub(bar, hn::Abs(e), hn::Abs(hn::Sub(a, e))));
  if (!ln::Any<ln::Vec<int64_t>>(hn::Lt(slack, ln::Splat<ln::Vec<int64_t>>(0)))) return none;
  return hn::IfThenElse(hn::Eq(e, ln::Splat<Doubles>(0)), none, hn::Div(gap_of(a, e, bar), hn::Abs(e)));
}

// Rounded up wherever a step may have rounded down.
HWY_INLINE Doubles excess_of(Doubles a, Doubles e, Doubles rtol) {
  const Doubles difference = hn::Sub(a, e);
  const auto is_exact = hn::And(hn::Eq(hn::Sub(a, difference), e), hn::Eq(hn::Add(difference, e), a));
  const Doubles rounding_up = ln::Splat<Doubles>(1 + 0x1p-52);
  const Doubles gap = gap_of(a, e, rtol);
  const Doubles most_gap = hn::IfThenElse(is_exact, gap, hn::Mul(gap, rounding_up));
  const Doubles excess = hn::Neg(ln::FusedMulSub(rtol, hn::Abs(e), most_gap));
  const Doubles zero = ln::Splat<Doubles>(0);
  return hn::IfThenElse(hn::Or(hn::Eq(rtol, zero), hn::Eq(e, zero)), excess, hn::Mul(excess, rounding_up));
}

template <class Stored, Doubles (*kFigure)(Doubles, Doubles, Doubles)>
cpu::Largest find_largest(const void* actual, const void* expected, int64_t count, double parameter) {
  Doubles best = ln::Splat<Doubles>(-1);
  Doubles best_index = ln::Splat<Doubles>(0);
  Doubles index = hn::Iota(ln::Tag<double>(), 0);
  for (int64_t i = 0; i < count; i += kLanes, index = hn::Add(index, ln::Splat<Doubles>(kLanes))) {
    const Doubles figure = kFigure(load<Stored>(actual, i), load<Stored>(expected, i), ln::Splat<Doubles>(parameter));
    const auto better = hn::Gt(figure, best);
    best = hn::IfThenElse(better, figure, best);
    best_index = hn::IfThenElse(better, index, best_index);
  }
  const double value = largest_lane(best);
  const Doubles tied = hn::IfThenElse(hn::Eq(best, ln::Splat<Doubles>(value)), best_index, index);
  return {value, static_cast<int64_t>(-largest_lane(hn::Neg(tied)))};
}

template <class Stored>
cpu::Largest largest_gap(const void* actual, const void* expected, int64_t count) {
  return find_largest<Stored, gap_of>(actual, expected, count, 0);
}

void mark_within_steps(const double* actual, const double* expected, int64_t count, cpu::Grid grid, uint64_t steps,
                       bool equal_nan, uint8_t* close) {
  const NarrowGrid<double> narrow(float_format(grid.value_or(DType::kF16)));
  // Far beyond every narrow format, and yet clear of overflow in the grid's own arithmetic.
  const Doubles cap = ln::Splat<Doubles>(0x1p960);
  for (int64_t i = 0; i < count; i += kLanes) {
    const Doubles a = load(actual, i);
    const Doubles e = load(expected, i);
    auto within = hn::Le(hn::Abs(hn::Sub(a, grid ? e : hn::Round(e))), ln::Splat<Doubles>(steps));
    if (grid) {
      const bool own = grid == DType::kF64;
      const auto apart =
          steps_apart(own ? bits_of(hn::Abs(a)) : narrow.steps_from_zero(hn::Min(hn::Abs(a), cap)),
                      own ? bits_of(hn::Abs(e)) : narrow.steps_from_zero(hn::Min(hn::Abs(e), cap)), hn::Xor(a, e));
      within = ln::MaskFor<Doubles>(ln::Le(apart, ln::Splat<Bits<double>>(steps)));
    }
    auto agree = hn::Or(hn::Eq(a, e), hn::And(within, hn::And(ln::IsFinite(a), ln::IsFinite(e))));
    if (equal_nan) agree = hn::Or(agree, hn::And(ln::IsNaN(a), ln::IsNaN(e)));
    ln::StoreMask<Doubles>(agree, close, i);
  }
}

template <class Stored>
double write_gaps(const void* actual, const void* expected, const uint8_t* close, int64_t count, double* out) {
  Doubles largest = ln::Splat<Doubles>(0);
  for (int64_t i = 0; i < count; i += kLanes) {
    const Doubles a = load<Stored>(actual, i);
    const Doubles e = load<Stored>(expected, i);
    Doubles gap = hn::Abs(hn::Sub(a, e));
    if (!ln::All<Doubles>(hn::Lt(gap, ln::Splat<Doubles>(INFINITY)))) {
      const auto agrees = hn::Gt(load<uint8_t>(close, i), ln::Splat<Doubles>(0));
      gap = hn::IfThenElse(hn::And(ln::IsFinite(a), ln::IsFinite(e)), gap,
                           hn::IfThenElse(agrees, ln::Splat<Doubles>(-0.0), ln::Splat<Doubles>(INFINITY)));
    }
    largest = hn::Max(gap, largest);
    ln::Store<double>(gap, out, i);
  }
  return largest_lane(largest);
}

HWY_INLINE Doubles round_as(const cpu::ValueModel& model, const FloatFormat& format, Doubles a, Doubles value) {
  const NarrowGrid<double> grid(format);
  const Doubles noise =
      hn::MulAdd(ln::Splat<Doubles>(model.noise_rtol), hn::Abs(value), ln::Splat<Doubles>(model.noise_atol));
  const Doubles nudged = hn::Min(hn::Max(a, hn::Sub(value, noise)), hn::Add(value, noise));
  const Doubles magnitude = hn::Abs(hn::IfThenElse(ln::IsFinite(a), nudged, value));
  const Doubles largest = ln::Splat<Doubles>(format.largest);
  const Doubles rounded = model.truncates ? hn::Min(grid.truncated(magnitude), largest) : grid.nearest(magnitude);
  const Doubles overflow = ln::Splat<Doubles>(format.specials == FloatFormat::Specials::kIeee ? INFINITY : NAN);
  const Doubles sign = hn::IfThenElse(ln::IsFinite(a), nudged, value);
  return hn::IfThenElse(ln::IsFinite(value),
                        hn::CopySign(hn::IfThenElse(hn::Le(rounded, largest), rounded, overflow), sign), value);
}

HWY_INLINE Doubles predicted(const cpu::ValueModel& model, const FloatFormat& format, Doubles a, Doubles e) {
  const Doubles value = hn::Add(hn::Mul(ln::Splat<Doubles>(model.factor), e), ln::Splat<Doubles>(model.offset));
  return model.dtype ? round_as(model, format, a, value) : value;
}

void predict(const cpu::ValueModel& model, const double* actual, const double* expected, int64_t count, double* out) {
  const FloatFormat format = float_format(model.dtype.value_or(DType::kF16));
  for (int64_t i = 0; i < count; i += kLanes) {
    ln::Store<double>(predicted(model, format, load(actual, i), load(expected, i)), out, i);
  }
}

// A prediction is itself rounded, so the niceties of the closeness rule would be lost on it.
template <class Stored>
bool fits_model(const void* actual, const void* expected, int64_t count, const cpu::ValueModel& model,
                const Criterion& within) {
  const FloatFormat format = float_format(model.dtype.value_or(DType::kF16));
  for (int64_t i = 0; i < count; i += kLanes) {
    prefetch_ahead<Stored>(actual, i);
    prefetch_ahead<Stored>(expected, i);
    const Doubles a = load<Stored>(actual, i);
    const Doubles e = predicted(model, format, a, load<Stored>(expected, i));
    const Doubles allowed = hn::MulAdd(ln::Splat<Doubles>(within.rtol), hn::Abs(e), ln::Splat<Doubles>(within.atol));
    const Doubles gap = hn::Abs(hn::Sub(a, e));
    if (ln::All<Doubles>(hn::Lt(gap, allowed))) continue;
    auto close = hn::Or(hn::Eq(a, e), hn::And(hn::Le(gap, allowed), ln::IsFinite(gap)));
    if (within.equal_nan) close = hn::Or(close, hn::And(ln::IsNaN(a), ln::IsNaN(e)));
    if (!ln::All<Doubles>(close)) return false;
  }
  return true;
}

template <class Stored>
constexpr cpu::DoubleLoops kDoubleLoops{largest_gap<Stored>, find_largest<Stored, ratio_of>,
                                        find_largest<Stored, excess_of>, write_gaps<Stored>, fits_model<Stored>};

const cpu::DoubleLoops* double_loops(DType stored) {
  if (stored == DType::kF64) return &kDoubleLoops<double>;
  if (stored == DType::kF32) return &kDoubleLoops<float>;
  if (stored == DType::kF16) return &kDoubleLoops<F16>;
  return stored == DType::kBF16 ? &kDoubleLoops<BF16> : nullptr;
}

double largest_of(const double* gaps, int64_t count) {
  Doubles lanes = ln::Splat<Doubles>(0);
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) lanes = hn::Max(load(gaps, i), lanes);
  double largest = i > 0 ? largest_lane(lanes) : 0;
  for (; i < count; ++i) largest = std::max(largest, gaps[i]);
  return largest;
}

int64_t count_ones(const uint8_t* bytes, int64_t count) {
  using Bytes = ln::Vec<uint8_t>;
  int64_t ones = 0;
  int64_t i = 0;
  for (; i + ln::kLanes<uint8_t> <= count; i += ln::kLanes<uint8_t>) {
    ones += ln::Count<Bytes>(hn::Eq(ln::Load<uint8_t, uint8_t>(bytes, i), ln::Splat<Bytes>(1)));
  }
  for (; i < count; ++i) ones += bytes[i];
  return ones;
}

}  // namespace

cpu::PairKernels list_pair_kernels() { return {double_loops, mark_within_steps, predict, count_ones, largest_of}; }

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const tolera::cpu::PairKernels& tolera::cpu::pair_kernels() {
  static const PairKernels kernels = TOLERA_FOR_TARGET(list_pair_kernels)();
  return kernels;
}
#endif
