// Data that a pattern fits within the tolerance, although it is not the cause; each beside the true case that is
// nearest.
#include <gtest/gtest.h>

#include <atomic>
#include <cmath>

#include "compare/run/tensor.h"
#include "report_reference.h"

namespace tolera::test {
namespace {

using enum DType;
using Texts = std::vector<std::string>;
constexpr int kSeeds = 20;

template <class Fill>
Tensor tensor_of(DType dtype, const Dims& shape, const Fill& fill) {
  Tensor tensor(dtype, shape);
  for (int64_t i = 0; i < tensor.count(); ++i) tensor.set(i, static_cast<Real>(fill(i)));
  return tensor;
}

Real at(const Tensor& tensor, int64_t position) { return tensor.get(position).real(); }

Texts patterns_of(const Tensor& actual, const Tensor& expected, const CompareOptions& options = {}) {
  const TensorReport report = report_of(actual, expected, options);
  EXPECT_FALSE(report.ok);
  Texts texts;
  for (const Pattern& pattern : report.diagnosis.patterns) texts.push_back(pattern.text);
  return texts;
}

TEST(FalseLeads, NoiseNearAtolIsNeitherShiftedNorPermuted) {
  Random random(1);
  for (int seed = 0; seed < kSeeds; ++seed) {
    for (const Dims& shape : {Dims{2, 768}, Dims{40, 40}}) {
      const auto noise = [&](int64_t) { return random.normal() * 2.2e-6; };
      Tensor actual = tensor_of(kF32, shape, noise);
      const Tensor expected = tensor_of(kF32, shape, noise);
      actual.set(700, at(expected, 700) + 1.1e-5L);
      EXPECT_EQ(patterns_of(actual, expected), Texts{});
    }
  }
  const auto tiny = [&](int64_t) { return random.normal() * 1e-7; };
  EXPECT_EQ(patterns_of(tensor_of(kF32, {3, 5}, tiny), tensor_of(kF32, {5, 3}, tiny)), Texts{});
}

TEST(FalseLeads, TinyValuesAreScaledOnlyIfTheyFollowExpected) {
  Random random(2);
  const Tensor expected = tensor_of(kF32, {64, 64}, [&](int64_t) { return random.normal() * 1e-4; });
  const Tensor unrelated = tensor_of(kF32, {64, 64}, [&](int64_t) { return random.normal() * 1e-13; });
  EXPECT_EQ(patterns_of(unrelated, expected), Texts{});
  const Tensor scaled = tensor_of(kF32, {64, 64}, [&](int64_t i) { return at(expected, i) / 128; });
  EXPECT_EQ(patterns_of(scaled, expected), Texts{"actual is expected times 0.0078125"});
}

TEST(FalseLeads, RoundingDoesNotExcuseOutliers) {
  Random random(3);
  const Tensor expected = tensor_of(kF32, {64, 64}, [&](int64_t) { return random.normal(); });
  Tensor actual = tensor_of(kBF16, {64, 64}, [&](int64_t i) { return at(expected, i); });
  EXPECT_EQ(patterns_of(actual, expected, {.exact = true}), Texts{"actual is expected rounded to bf16"});
  for (const int64_t i : {100, 2001, 3333}) actual.set(i, at(actual, i) + 8 * spacing(at(actual, i), kBF16));
  for (const CompareOptions& options :
       {CompareOptions{.rtol = 0.016}, {.rtol = 0.025}, {.rtol = 1e-3}, {.exact = true}}) {
    EXPECT_EQ(patterns_of(actual, expected, options), Texts{});
  }
}

// Smooth, with red and green much alike.
Tensor photograph(DType dtype, Real brightness) {
  return tensor_of(dtype, {3, 32, 32}, [&](int64_t i) {
    const auto row = static_cast<Real>(i / 32 % 32);
    const auto column = static_cast<Real>(i % 32);
    const Real light = 0.5 + 0.2 * std::sin(row / 7) + 0.2 * std::cos(column / 9 + row / 20);
    return brightness * light * std::array<Real, 3>{1, 0.99, 0.7}[i / 1024];
  });
}

TEST(FalseLeads, BgrIsNotShifted) {
  for (const auto& [dtype, brightness] : {std::pair(kF32, 1.0L), {kBF16, 1}, {kU8, 255}}) {
    const Tensor rgb = photograph(dtype, brightness);
    const Tensor bgr =
        tensor_of(dtype, {3, 32, 32}, [&](int64_t i) { return at(rgb, (2 - i / 1024) * 1024 + i % 1024); });
    const Texts red_and_blue{"axis 0 is reversed: flip(actual, 0) agrees (BGR for RGB?)"};
    EXPECT_EQ(patterns_of(bgr, rgb), red_and_blue);
    EXPECT_EQ(patterns_of(bgr, rgb, {.rtol = 0.05}), red_and_blue);
  }
  const Tensor rgb = photograph(kF32, 1);
  const Tensor moved = tensor_of(kF32, {3, 32, 32}, [&](int64_t i) { return i < 2048 ? 0 : at(rgb, i - 2048); });
  EXPECT_EQ(patterns_of(moved, rgb), Texts{"shifted along axis 0: actual[i + 2] agrees with expected[i]"});
}

TEST(FalseLeads, SmoothDataGetsTheShiftThatFitsBest) {
  const auto wave = [](int64_t i) { return std::sin(static_cast<Real>(i) / 50); };
  const Tensor actual = tensor_of(kF32, {1000}, [&](int64_t i) { return wave(i - 8); });
  EXPECT_EQ(patterns_of(actual, tensor_of(kF32, {1000}, wave), {.atol = 0.05}),
            Texts{"shifted along axis 0: actual[i + 8] agrees with expected[i]"});
}

TEST(FalseLeads, SwappedHalvesAreCalledSo) {
  const auto value = [](int64_t i) { return std::sin(i * i % 64); };
  const Tensor expected = tensor_of(kF32, {8, 8}, [&](int64_t i) { return value(i) + i; });
  const Tensor actual = tensor_of(kF32, {8, 8}, [&](int64_t i) { return at(expected, (i + 32) % 64); });
  EXPECT_EQ(patterns_of(actual, expected),
            Texts{"the halves of axis 0 are swapped: actual is roll(expected, 4, axis=0) "
                  "(two fused parts, such as gate and up?)"});
}

TEST(FalseLeads, AChannelWithLargerValuesOrSomewhatMoreNoiseIsNoPlace) {
  Random random(4);
  const auto patterns = [&](bool (*is_chosen)(int64_t column), Real gain, Real noise,
                            const CompareOptions& options = {}) {
    const Tensor expected =
        tensor_of(kF32, {128, 48}, [&](int64_t i) { return random.normal() * (is_chosen(i % 48) ? gain : 1); });
    const Tensor actual = tensor_of(kF32, {128, 48}, [&](int64_t i) {
      return at(expected, i) + random.normal() * (is_chosen(i % 48) ? noise : 1e-6);
    });
    return patterns_of(actual, expected, options);
  };
  const auto one = [](int64_t column) { return column == 7; };
  const auto every_16th = [](int64_t column) { return column % 16 == 7; };
  for (int seed = 0; seed < kSeeds; ++seed) {
    EXPECT_EQ(patterns(one, 1000, 2e-3, {.rtol = 1.3e-6, .atol = 1e-5}), Texts{});
    EXPECT_EQ(patterns(every_16th, 1000, 2e-3, {.rtol = 1.3e-6, .atol = 1e-5}), Texts{});
    EXPECT_EQ(patterns(one, 1, 2e-4), Texts{});
    EXPECT_EQ(patterns(every_16th, 1, 3e-5), Texts{});
  }
  EXPECT_EQ(patterns(one, 1000, 100), Texts{"all mismatches lie in [:, 7]"});
  EXPECT_EQ(patterns(one, 1, 0.1), Texts{"all mismatches lie in [:, 7]"});
  EXPECT_EQ(patterns(every_16th, 1, 0.1), Texts{"along axis 1, only the indices 7 to 39 in steps of 16 mismatch"});
}

TEST(FalseLeads, TheRowsThatAreNotPaddingAreNoRegion) {
  Random random(5);
  const Tensor expected = tensor_of(kF32, {16, 64}, [&](int64_t i) { return i < 256 ? random.normal() : 0; });
  const Tensor noisy =
      tensor_of(kF32, {16, 64}, [&](int64_t i) { return at(expected, i) * (1 + random.normal() / 100); });
  EXPECT_EQ(patterns_of(noisy, expected), Texts{});
  const Tensor doubled = tensor_of(kF32, {16, 64}, [&](int64_t i) { return 2 * at(expected, i); });
  EXPECT_EQ(patterns_of(doubled, expected), Texts{"actual is expected times 2"});
}

TEST(FalseLeads, TheSimplestRivalIsGiven) {
  const auto ramp = [](Real start) { return tensor_of(kI32, {100}, [=](int64_t i) { return start + i; }); };
  EXPECT_EQ(patterns_of(ramp(1), ramp(0)), Texts{"actual is expected plus 1"});
  const auto filled = [](Real value) { return tensor_of(kF32, {100}, [=](int64_t) { return value; }); };
  EXPECT_EQ(patterns_of(filled(2), filled(1)), Texts{"every mismatching value is 2"});
}

TEST(FalseLeads, FlipsInASparseMaskAreNotConstant) {
  const Tensor expected = tensor_of(kBool, {4000}, [](int64_t i) { return i % 397 == 0; });
  const Tensor actual = tensor_of(kBool, {4000}, [](int64_t i) { return i % 397 == 0 || i * i % 1009 < 8; });
  EXPECT_EQ(patterns_of(actual, expected), Texts{});
}

TEST(Moves, AreFoundWhereRoundingAloneFails) {
  Random random(6);
  const Tensor expected = tensor_of(kF32, {20, 20}, [&](int64_t) { return random.normal(); });
  const Tensor actual = tensor_of(kBF16, {20, 20}, [&](int64_t i) { return at(expected, i % 20 * 20 + i / 20); });
  EXPECT_EQ(patterns_of(actual, expected, {.exact = true}),
            Texts{"the axes are in another order: transpose(actual, [1, 0]) agrees, apart from rounding"});
}

TEST(Moves, AreFoundInAMaskOfInfinities) {
  const Tensor causal = tensor_of(kF32, {16, 16}, [](int64_t i) { return i % 16 > i / 16 ? -kInf : 0; });
  const Tensor actual = tensor_of(kF32, {16, 16}, [](int64_t i) { return i % 16 < i / 16 ? -kInf : 0; });
  EXPECT_EQ(patterns_of(actual, causal).at(0), "the axes are in another order: transpose(actual, [1, 0]) agrees");
}

class CountingReader final : public TensorReader {
 public:
  CountingReader(const View& view, std::atomic<int64_t>& reads) : TensorReader(view), view_(view), reads_(reads) {}
  View read(const Box& box, Scratch& /*scratch*/) const override {
    ++reads_;
    return subview(view_, box);
  }

 private:
  View view_;
  std::atomic<int64_t>& reads_;
};

int64_t reads_to_diagnose(const Tensor& actual, const Tensor& expected) {
  std::atomic<int64_t> reads = 0;
  TensorSource source = source_of("", actual.view());
  source.open = [&](const Dims&) { return std::make_unique<CountingReader>(actual.view(), reads); };
  EXPECT_FALSE(compare_tensor(source, source_of("", expected.view()), {}).ok);
  return reads;
}

TEST(Permutations, OfManyEqualAxesAreFoundWithoutTryingEach) {
  constexpr int64_t kOrders = 40320;
  const Dims shape = Dims::filled(8, 2);
  Random random(7);
  for (int seed = 0; seed < kSeeds; ++seed) {
    // In sparse data, single elements refute next to nothing.
    const int64_t rarity = seed % 2 == 0 ? 1 : 20;
    const Tensor expected =
        tensor_of(kF32, shape, [&](int64_t) { return random.one_in(rarity) ? random.normal() : 0; });
    const Dims axes = random.shuffled_axes(8);
    const Tensor actual = tensor_of(kF32, shape, [&](int64_t i) {
      int64_t source = 0;
      for (int k = 0; k < 8; ++k) source = 2 * source + (i >> (7 - axes[k]) & 1);
      return at(expected, source);
    });
    const std::vector<Pattern> patterns = report_of(actual, expected).diagnosis.patterns;
    ASSERT_EQ(patterns.size(), 1);
    EXPECT_EQ(patterns[0].kind, "permuted");
    EXPECT_EQ(patterns[0].axes, axes);

    Tensor one_off = expected;
    one_off.set(random.between(0, 255), 9);
    EXPECT_LT(reads_to_diagnose(one_off, expected), kOrders / 20);
  }
}

}  // namespace
}  // namespace tolera::test
