// The report's figures and its second look, against plain loops.
#include <gtest/gtest.h>

#include <cmath>

#include "api/summary.h"
#include "cpu/threads.h"
#include "report_reference.h"

namespace tolera::test {
namespace {

using enum DType;

// Random values of one magnitude, with an error of another, and perhaps a few that are zero or not finite.
Pair noisy_pair(Random& random, const Dims& shape, DType actual, DType expected, Real magnitude) {
  Pair pair{Tensor::with_any_strides(actual, shape, random), Tensor::with_any_strides(expected, shape, random),
            random.pick({0.0, 1e-3, 0.1}), random.pick({0.0, 1e-3}) * static_cast<double>(magnitude), random.one_in(2)};
  const Real error = magnitude * random.pick({1e-12, 1e-6, 1e-2, 1.0});
  const int64_t rarity = random.pick({10, 3000, 1 << 30, 1 << 30});
  Random bulk = random.fork();
  for (int64_t i = 0; i < pair.actual.count(); ++i) {
    Value e = Value(bulk.uniform(-1, 1), bulk.uniform(-1, 1)) * magnitude;
    Value a = e + error * bulk.uniform(-1, 1);
    if (bulk.one_in(rarity)) a = bulk.pick<Real>({0, kNaN, kInf, -kInf});
    if (bulk.one_in(rarity)) e = bulk.pick<Value>({0, kNaN, kInf, a});
    pair.actual.set(i, a);
    pair.expected.set(i, e);
  }
  return pair;
}

Dims mostly_small_shape(Random& random) { return any_shape(random, random.one_in(8) ? 300'000 : 10'000); }

TensorReport first_pass(const Pair& pair) {
  CompareOptions options = tolerances_of(pair);
  options.diagnose = false;
  return report_of(pair.actual, pair.expected, options);
}

TEST(Figures, AreRightAtAnyMagnitude) {
  for_all(600, [](Random& random) {
    const DType actual = random.pick({kF32, kF32, kBF16, kF16, kF64, kC64});
    const DType expected = random.one_in(2) ? random.pick({kF32, kF64}) : actual;
    const int reach = actual == kF16 ? 5 : actual == kF64 && expected == kF64 && random.one_in(2) ? 308 : 38;
    const Real magnitude = std::pow(10.0L, random.between(-reach - 3, reach));
    const Pair pair = noisy_pair(random, mostly_small_shape(random), actual, expected, magnitude);
    const TensorReport report = first_pass(pair);
    check_verdict(pair, tolerances_of(pair), report);
    check_figures(pair, report);
  });
}

// Few distinct values, so that every maximum is tied many times over.
TEST(Figures, AreRightOnHardValuesOfAnyDTypes) {
  for_all(3000, [](Random& random) {
    Pair pair = aimed_pair(random, any_shape(random, random.one_in(100) ? 9000 : 200));
    const TensorReport report = first_pass(pair);
    check_figures(pair, report);
    pair.atol = report.figures.passing_atol.value_or(0);
    if (first_pass(pair).mismatches != report.nonfinite_mismatches)
      refute(pair.text() + ": passing_atol does not pass");
  });
}

TEST(Figures, RoundPassingAtolUp) {
  const Pair pair{Tensor::of(kI64, {0x1p53L + 1}), Tensor::of(kI64, {0})};
  EXPECT_EQ(first_pass(pair).figures.passing_atol, 0x1p53 + 2);
}

TEST(Figures, NeedNoAtolBesideAnInfiniteRtolExceptAtZero) {
  const Pair pair{Tensor::of(kF64, {3, 1, 0.5}), Tensor::of(kF64, {5e-324, 1, 0}), INFINITY};
  EXPECT_EQ(first_pass(pair).figures.passing_atol, 0.5);
}

// The last few elements make a block of their own, which takes another path than one whose squares vanish.
TEST(Figures, TieRatiosThatOverflow) {
  Pair pair{Tensor(kF64, {70}), Tensor(kF64, {70})};
  pair.actual.fill(1);
  pair.expected.fill(5e-324);
  pair.expected.set(69, 1);
  EXPECT_EQ(first_pass(pair).figures.max_rel->at.index[0], 0);
}

TEST(Figures, GiveTiesToTheFirstIndexWhateverOrderTheTilesComeIn) {
  Random random(1);
  for (const DType dtype : {kF32, kBF16, kI32}) {
    Pair pair{Tensor(Layout(dtype, {600, 700}, {1, 600}), 0), Tensor(dtype, {600, 700})};
    pair.actual.fill(4);
    pair.expected.fill(4);
    for (int i = 0; i < 40; ++i) pair.actual.set(random.between(20, 40) * 700 + random.between(0, 699), 5);
    pair.actual.set(19 * 700 + 690, 5);
    const TensorReport report = first_pass(pair);
    check_verdict(pair, tolerances_of(pair), report);
    check_figures(pair, report);
  }
}

// Equal terms round the same way each time, which is the worst case of a sum kept in f32.
TEST(Figures, KeepFiveDigitsInLongSumsOfOneValue) {
  for_all(40, [](Random& random) {
    Pair pair{Tensor(kF32, {20'000}), Tensor(kF32, {20'000})};
    pair.actual.fill(random.uniform(1, 4));
    pair.expected.fill(random.uniform(0, 1));
    check_figures(pair, first_pass(pair));
  });
}

TEST(Figures, DoNotDependOnTheThreadCount) {
  Random random(1);
  const Pair pair = noisy_pair(random, {1500, 1001}, kF32, kF32, 1);
  const int usual = cpu::thread_count();
  const auto digest = [&](int threads) {
    cpu::set_thread_count(threads);
    const TensorReport report = report_of(pair.actual, pair.expected, {.exact = true});
    const Figures& own = report.figures;
    return std::tuple(report.mismatches, own.mean_abs, own.rmse, own.rel_l2, own.cosine, own.passing_atol,
                      own.max_abs->at.index, own.max_rel->at.index, report.first.back().index,
                      report.diagnosis.worst.back().index, report.diagnosis.histogram.counts);
  };
  const auto alone = digest(1);
  EXPECT_TRUE(digest(2) == alone);
  EXPECT_TRUE(digest(7) == alone);
  cpu::set_thread_count(usual);
}

TEST(SecondLook, GivesTheWorstElementsTheMapAndTheHistogram) {
  for_all(300, [](Random& random) {
    const DType dtype = random.pick({kF32, kF16, kBF16, kF8E4M3FN, kI32});
    const Pair pair = noisy_pair(random, mostly_small_shape(random), dtype, random.pick({dtype, kF32}), 101.5);
    const TensorReport report = report_of(pair.actual, pair.expected, tolerances_of(pair));
    if (!report.ok) check_second_look(pair, report);
  });
}

TEST(Summary, GivesTheFiniteRangeAndCountsTheRest) {
  for_all(300, [](Random& random) {
    const Tensor tensor = aimed_pair(random, mostly_small_shape(random)).expected;
    Real low = kInf, high = -kInf;
    int64_t nan = 0, inf = 0;
    for (int64_t i = 0; i < tensor.count(); ++i) {
      const Value value = tensor.get(i);
      if (!is_finite(value)) {
        ++(is_nan(value) ? nan : inf);
        continue;
      }
      const bool complex = kind_of(tensor.dtype()) == Kind::kComplexFloat;
      const Real x = complex ? static_cast<double>(std::sqrt(std::norm(value))) : value.real();
      low = std::min(low, x);
      high = std::max(high, x);
    }
    const TensorSummary got = summarize(source_of("", tensor.view()));
    const bool in_range =
        low > high ? !got.min && !got.max : value_of(got.min.value()) == low && value_of(got.max.value()) == high;
    if (!in_range || got.nan != nan || got.inf != inf) refute(tensor.text());
  });
}

}  // namespace
}  // namespace tolera::test
