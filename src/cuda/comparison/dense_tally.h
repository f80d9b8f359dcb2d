// The report's pass over dense arrays of f32, f16 and bf16.
//
// Each packet is surveyed in f32. Only one that might beat a record or hold a mismatch, or whose sums f32 cannot take,
// is measured again in doubles. A thread sees too few packets for its own records to make that rare, so it starts from
// the records of all the elements that earlier launches have covered.
#pragma once

#include "cuda/comparison/measures.h"
#include "cuda/kernels/packets.h"

namespace tolera::cuda {

// The records so far, rounded down. They all lie before the packet in hand, so a tie does not beat them.
struct Bars {
  float gap = -1;
  float ratio = -1;
  float excess = 0;

  TOLERA_ELEMENT void raise(const PlainTally& figures) {
    if (figures.max_gap.position != kNowhere) raise_to(gap, rounded_down(figures.max_gap.value));
    if (figures.max_ratio.position != kNowhere) raise_to(ratio, rounded_down(figures.max_ratio.value));
    raise_to(excess, rounded_down(figures.max_excess.value));
  }
};

struct FusedFloats {
  TOLERA_ELEMENT static void add(float& sum, float x) { sum += x; }
  TOLERA_ELEMENT static void add(float& sum, float x, float y) { sum = std::fma(x, y, sum); }
};

struct PacketSurvey : tally::Sums<float> {
  static constexpr uint32_t kSign = 0x80000000;

  float gap_bound = 0;
  float max_actual = 0;
  float max_expected = 0;
  uint32_t max_steps = 0;
  // A fused multiply-add has the sign of the exact result, even when that underflows; these gather such signs.
  // As unsigned integers, negative floats are the largest, in order of magnitude.
  uint32_t ratio_signs = 0;
  uint32_t least_slack = 0;

  TOLERA_ELEMENT void add(float a, float e, float ratio, float rtol) {
    const float difference = a - e;
    const float gap = std::fabs(difference);
    const float size = std::fabs(e);
    tally::add_terms<FusedFloats>(*this, a, e, gap, size);
    max_actual = std::fmax(max_actual, std::fabs(a));
    max_expected = std::fmax(max_expected, size);

    // An exact gap is left as it is: ties with a record are common in 16-bit data, and need no closer look.
    const float most_gap = a - difference == e && difference + e == a ? gap : gap * (1 + 2 * FLT_EPSILON);
    gap_bound = std::fmax(gap_bound, most_gap);
    if (size > 0) ratio_signs |= bit_cast<uint32_t>(std::fma(ratio, size, -most_gap));
    raise_to(least_slack, bit_cast<uint32_t>(std::fma(rtol, size, -most_gap)));
  }

  // False after a NaN, an infinity, an overflow or a loss of digits to underflow.
  TOLERA_ELEMENT bool has_sound_sums() const {
    constexpr float kSmallestSum = FLT_MIN * 0x1p30F;
    return gap_squares + actual_squares + expected_squares <= FLT_MAX &&
           (gap_squares >= kSmallestSum || gap_bound == 0) && (actual_squares >= kSmallestSum || max_actual == 0) &&
           (expected_squares >= kSmallestSum || max_expected == 0);
  }

  TOLERA_ELEMENT bool is_unremarkable(const Bars& bars, const Screen& screen, bool rtol_is_zero) const {
    float excess = least_slack >= kSign ? -bit_cast<float>(least_slack) : 0;
    if (least_slack >= kSign && !rtol_is_zero) excess = (excess + FLT_TRUE_MIN) * (1 + 8 * FLT_EPSILON);
    return gap_bound <= std::fmin(bars.gap, screen.gap) && ratio_signs < kSign &&
           excess <= std::fmin(bars.excess, screen.excess) && max_steps <= screen.steps;
  }
};

template <class A, class E>
struct DenseTally {
  using Args = DenseTallyArgs;
  using Total = PlainTally;
  using Coarser = std::conditional_t<std::is_same_v<A, float>, E, A>;
  static constexpr int kLength = kPacketLength<A, E>;

  // Sign and steps from zero, once rounded to the coarser dtype.
  template <class T>
  TOLERA_ELEMENT static uint32_t bits_on_grid(T value) {
    if constexpr (std::is_same_v<Coarser, float>) {
      return bit_cast<uint32_t>(value);
    } else if constexpr (std::is_same_v<T, float>) {
      return from_float<Coarser>(value).bits;
    } else {
      return value.bits;
    }
  }

  TOLERA_ELEMENT static uint32_t steps_apart(A actual, E expected) {
    constexpr uint32_t kSign = uint32_t{1} << (8 * sizeof(Coarser) - 1);
    const uint32_t a = bits_on_grid(actual);
    const uint32_t e = bits_on_grid(expected);
    return ((a ^ e) & kSign) != 0 ? a + e - kSign : a < e ? e - a : a - e;
  }

  // Past the largest f16 the steps go on, but its bits do not.
  TOLERA_ELEMENT static bool stays_on_grid(const PacketSurvey& survey) {
    return std::is_same_v<A, E> || !std::is_same_v<Coarser, F16> ||
           std::fmax(survey.max_actual, survey.max_expected) <= 65504;
  }

  TOLERA_ELEMENT static void add_element(PlainTally& figures, const Args& args, int64_t index) {
    add_pair(figures, {{to_float(static_cast<const A*>(args.actual)[index])}},
             {{to_float(static_cast<const E*>(args.expected)[index])}}, index, args.rule);
  }

  TOLERA_ELEMENT static PlainTally fold(const Args& args, Thread thread) {
    PlainTally figures;
    Bars bars;
    if (args.before != nullptr) bars.raise(*static_cast<const PlainTally*>(args.before));
    const bool rtol_is_zero = args.rule.criterion.rtol == 0;
    float max_expected = 0;
    uint32_t max_steps = 0;

    const auto load = [&](int64_t number) { return PacketPair<A, E>::load(args.actual, args.expected, number); };
    const auto use = [&](int64_t number, const PacketPair<A, E>& in) {
      PacketSurvey survey;
      TOLERA_UNROLL
      for (int i = 0; i < kLength; ++i) {
        survey.add(to_float(in.first[i]), to_float(in.second[i]), bars.ratio, args.screen.rtol);
        raise_to(survey.max_steps, steps_apart(in.first[i], in.second[i]));
      }
      if (survey.has_sound_sums() && stays_on_grid(survey) && survey.is_unremarkable(bars, args.screen, rtol_is_zero)) {
        tally::merge_sums(figures, survey);
        raise_to(max_expected, survey.max_expected);
        raise_to(max_steps, survey.max_steps);
        return;
      }
      TOLERA_NO_UNROLL
      for (int i = 0; i < kLength; ++i) add_element(figures, args, number * kLength + i);
      bars.raise(figures);
    };
    for_each_packet(args.begin / kLength, args.end / kLength, thread, load, use);
    if (const int64_t i = tail_element(args.end, kLength, thread); i < args.end) add_element(figures, args, i);

    raise_to<double>(figures.max_expected, max_expected);
    raise_to(figures.max_steps, ops::DoubleDouble{static_cast<double>(max_steps)});
    return figures;
  }

  TOLERA_ELEMENT static void finish(const Args& args, int block, const PlainTally& figures) {
    static_cast<PlainTally*>(args.totals)[block] = figures;
  }
};

}  // namespace tolera::cuda
