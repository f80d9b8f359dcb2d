#include "cpu/comparison/survey_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/comparison/survey_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
namespace tolera::HWY_NAMESPACE {
constexpr int64_t kBlockSize = std::max(256 * ln::kLanes<float>, 1024);
}  // namespace tolera::HWY_NAMESPACE

// Each builds on those before it.
// clang-format off
#include "cpu/loops-inl.h"
#include "cpu/comparison/grid_steps-inl.h"
#include "cpu/comparison/survey_lanes-inl.h"
#include "cpu/comparison/survey_steps-inl.h"
#include "cpu/comparison/survey-inl.h"
#if HWY_NATIVE_FMA
#include "cpu/small_floats-inl.h"
#include "cpu/comparison/small_survey-inl.h"
#include "cpu/comparison/complex_survey-inl.h"
#include "cpu/comparison/equal_run-inl.h"
#endif
// clang-format on

namespace tolera::HWY_NAMESPACE {
namespace {

// For any real pair, by way of buffers.
cpu::Surveyor in_doubles(cpu::Grid grid) {
  if (!grid) return surveyor<double, double, double, Integers>();
  if (grid == DType::kF64) return surveyor<double, double, double, double>();
  return surveyor<double, double, double, AnyNarrowFloat>();
}

// Floats of one sign are as many steps apart as their bits. The sum leaves out the sign bit, and may wrap.
cpu::StepBalance balance_steps(const void* actual, const void* expected, int64_t count) {
  using U = ln::Vec<uint16_t>;
  U outward = ln::Splat<U>(0), nonzero = outward;
#pragma GCC unroll 2
  for (int64_t i = 0; i < count; i += ln::kLanes<uint16_t>) {
    const U e = ln::Load<uint16_t, uint16_t>(expected, i);
    outward = hn::Add(outward, hn::Sub(ln::Load<uint16_t, uint16_t>(actual, i), e));
    const U size = hn::And(e, ln::Splat<U>(0x7fff));
    nonzero = hn::Add(nonzero, hn::Min(size, ln::Splat<U>(1)));
  }
  const auto sum = [](U lanes) HWY_ATTR { return hn::GetLane(hn::SumOfLanes(ln::Tag<uint16_t>(), lanes)); };
  return {sum(nonzero), std::abs(static_cast<int16_t>(sum(outward) << 1) / 2)};
}

#if HWY_NATIVE_FMA
template <class Small, Detail kDetail = Detail::kFigures>
cpu::Surveyor word_surveyor() {
  constexpr DType kSmall = Small::kDType;
  return {DType::kF32, kSmall, kSmall, survey_words<Small, false, kDetail>, survey_words<Small, true>};
}

template <class Small>
cpu::Surveyor byte_surveyor() {
  return {DType::kF32, Small::kDType, Small::kDType, survey_bytes<Small>};
}

// Those that read a pair where it lies.
std::optional<cpu::Surveyor> in_place(DType actual, DType expected, Detail detail) {
  constexpr DType kF32 = DType::kF32;
  static const cpu::Surveyor kForVerdicts[] = {
      {kF32, kF32, kF32, survey_finite<float, float, float, float, Detail::kVerdict>,
       survey_any<float, float, float, float>},
      word_surveyor<F16, Detail::kVerdict>(),
      word_surveyor<BF16, Detail::kVerdict>(),
  };
  static const cpu::Surveyor kForFigures[] = {
      surveyor<float, float, float, float>(),
      word_surveyor<F16>(),
      word_surveyor<BF16>(),
      surveyor<float, BF16, float, BF16>(),
      surveyor<float, float, BF16, BF16>(),
      surveyor<float, F16, float, AnyNarrowFloat>(),
      surveyor<float, float, F16, AnyNarrowFloat>(),
      surveyor<float, F16, BF16, BF16>(),
      surveyor<float, BF16, F16, BF16>(),
      surveyor<double, float, double, float>(),
      surveyor<double, double, float, float>(),
      surveyor<double, F16, double, AnyNarrowFloat>(),
      surveyor<double, BF16, double, AnyNarrowFloat>(),
      surveyor<float, int8_t, int8_t, Integers>(),
      surveyor<float, uint8_t, uint8_t, Integers>(),
      byte_surveyor<E4M3>(),
      byte_surveyor<E4M3NoMinusZero>(),
      byte_surveyor<E5M2>(),
      byte_surveyor<E5M2NoMinusZero>(),
      complex_surveyor<float, float>(),
  };
  for (const cpu::Surveyor& each : kForVerdicts) {
    if (detail == Detail::kVerdict && each.actual == actual && each.expected == expected) return each;
  }
  for (const cpu::Surveyor& each : kForFigures) {
    if (each.actual == actual && each.expected == expected) return each;
  }
  return std::nullopt;
}

std::vector<cpu::Surveyor> surveyors_for(DType actual, DType expected, Detail detail) {
  const cpu::Grid grid = coarser_float(actual, expected);
  std::vector<cpu::Surveyor> found;
  if (const auto own = in_place(actual, expected, detail)) found.push_back(*own);
  const bool on_byte_grid = grid && size_of(*grid) == 1 && grid != DType::kF8E8M0;
  if (on_byte_grid && holds_exactly(DType::kF32, actual) && holds_exactly(DType::kF32, expected)) {
    found.push_back(surveyor<float, float, float, AnyNarrowFloat>());
  }
  if (is_complex(actual) && is_complex(expected)) {
    found.push_back(grid == DType::kF64 ? complex_surveyor<double, double>() : complex_surveyor<double, float>());
  } else {
    found.push_back(in_doubles(grid));
  }
  return found;
}
#else
// Without a fused multiply-add in hardware, narrower lanes would gain nothing.
std::vector<cpu::Surveyor> surveyors_for(DType actual, DType expected, Detail /*detail*/) {
  return {in_doubles(coarser_float(actual, expected))};
}

cpu::EqualRunLoop equal_run_loop(DType /*dtype*/) { return nullptr; }
#endif

}  // namespace

cpu::SurveyKernels list_survey_kernels() { return {kBlockSize, surveyors_for, equal_run_loop, balance_steps}; }

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const tolera::cpu::SurveyKernels& tolera::cpu::survey_kernels() {
  static const SurveyKernels kernels = TOLERA_FOR_TARGET(list_survey_kernels)();
  return kernels;
}
#endif
