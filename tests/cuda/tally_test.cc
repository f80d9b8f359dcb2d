// The report's pass on the device must find what the CPU's does, which has its own tests against a reference.
#include "cuda/comparison/tally.h"

#include <gtest/gtest.h>

#include "compare/run/tensor.h"
#include "compare/verdict/passes.h"
#include "core/layout.h"
#include "cuda/comparison/source.h"
#include "cuda/device.h"
#include "support/device_under_test.h"
#include "support/errors.h"
#include "support/overflows.h"

namespace tolera::test {
namespace {

using enum DType;
using Kinds = Criterion::Kind;

// `exactly` is for values that doubles can measure. For others the CPU's last digits depend on their neighbours.
void require_same_tally(Tensor& actual, Tensor& expected, const Criterion& criterion, bool exactly) {
  const tally::Tally want = tally_pair(ViewReader(actual.view()), ViewReader(expected.view()), criterion);
  const tally::Tally got = cuda::tally_pair(GpuCopy(actual).view(), GpuCopy(expected).view(), criterion);
  const auto require = [&](std::string_view figure, Real own, Real right, Real slack = 0) {
    if (own == right || std::fabs(own - right) <= slack) return;
    refute(fmt::format("{} is {}, not {}, for {} against {}; criterion {}, rtol {}, atol {}", figure, text_of(own),
                       text_of(right), actual.text(), expected.text(), static_cast<int>(criterion.kind), criterion.rtol,
                       criterion.atol));
  };
  const auto require_sample = [&](std::string_view figure, const tally::Sample& own, const tally::Sample& right) {
    require(figure, own.position, right.position);
    require(figure, is_identical(value_of(own.actual), actual.get(own.position)), true);
    require(figure, is_identical(value_of(own.expected), expected.get(own.position)), true);
  };
  using Tally = tally::Tally;
  for (const auto count : {&Tally::elements, &Tally::nonfinite, &Tally::mismatches, &Tally::nonfinite_mismatches,
                           &Tally::actual_nan, &Tally::actual_inf, &Tally::expected_nan, &Tally::expected_inf}) {
    require("a count", got.*count, want.*count);
  }
  require("the number of first mismatches", got.first.size(), want.first.size());
  for (size_t i = 0; i < want.first.size(); ++i) require_sample("a first mismatch", got.first[i], want.first[i]);
  for (const auto sum : {&Tally::gap_sum, &Tally::gap_squares, &Tally::actual_squares, &Tally::expected_squares}) {
    require("a sum", got.*sum, want.*sum, 1e-5 * want.*sum);
  }
  require("products", got.products, want.products, 1e-5 * std::sqrt(want.actual_squares * want.expected_squares));

  const Real digits = exactly ? 0 : 0x1p-51;
  require("max_steps", got.max_steps, want.max_steps);
  const Real size_digits = is_complex(expected.view().dtype) ? 0x1p-22 : digits;
  require("max_expected", got.max_expected, want.max_expected, size_digits * want.max_expected);
  require("max_excess", got.max_excess, want.max_excess, 2 * digits * std::fabs(want.max_gap.value));
  for (const auto record : {&Tally::max_gap, &Tally::max_ratio}) {
    const tally::Record& own = got.*record;
    const tally::Record& right = want.*record;
    // As the report gives it.
    const auto rounded = [](Real value) { return value > DBL_MAX ? kInf : static_cast<double>(value); };
    require("a record", rounded(own.value), rounded(right.value),
            digits * std::fabs(right.value) + (exactly ? 0 : DBL_TRUE_MIN));
    if (right.exists() && (exactly || own.value == right.value)) require_sample("a record's place", own.at, right.at);
  }
}

Criterion any_criterion(Random& random) {
  const bool equal_nan = random.one_in(2);
  if (random.one_in(5)) return {.kind = Kinds::kRounded, .equal_nan = equal_nan};
  if (random.one_in(4)) {
    return {
        .kind = Kinds::kUlp, .max_ulp = random.pick<uint64_t>({0, 1, 3, 1U << 20, UINT64_MAX}), .equal_nan = equal_nan};
  }
  return {.rtol = random.pick<double>({0, 1e-7, 1e-3, 0x1p-7, 1.6e-2, 2, 1e-300, INFINITY}),
          .atol = random.pick<double>({0, 1e-5, 0x1p-10, 1, 1e-44, 1e300}),
          .equal_nan = equal_nan};
}

struct Recipe {
  Real scale = 1;
  Real noise = 0;  // relative
  int64_t one_wild_in = 0;
};

void fill_pair(Tensor& actual, Tensor& expected, const Recipe& recipe, Random random) {
  for (int64_t i = 0; i < actual.count(); ++i) {
    const auto is_wild = [&] { return recipe.one_wild_in > 0 && random.one_in(recipe.one_wild_in); };
    expected.set(i,
                 is_wild() ? random.wild_value(expected.dtype()) : random.tame_value(expected.dtype()) * recipe.scale);
    actual.set(i, is_wild() ? random.wild_value(actual.dtype())
                            : expected.get(i) * (1 + recipe.noise * random.uniform(-1, 1)));
  }
}

Recipe any_recipe(Random& random) {
  return {random.pick<Real>({1, 1, 1, 0, 1e-6, 6e4, 1e-22, 1e-40, 1e25}), random.pick<Real>({0, 1e-7, 1e-3, 1e-2, 0.5}),
          random.pick<int64_t>({0, 0, 2, 50, 1000})};
}

bool is_narrow(DType dtype) { return size_of(dtype) <= 4; }

TEST(Tally, MatchesTheCpuOnEveryPairOfDtypes) {
  for (const DType a : every_dtype()) {
    for (const DType e : every_dtype()) {
      for_all(6, [&](Random& random) {
        const Dims shape = any_shape(random, 700);
        Tensor actual = Tensor::with_any_strides(a, shape, random);
        Tensor expected = Tensor::with_any_strides(e, shape, random);
        const Recipe recipe = any_recipe(random);
        fill_pair(actual, expected, recipe, random.fork());
        const auto is_plain = [&](DType dtype) {
          return is_narrow(dtype) || (dtype == kF64 && recipe.one_wild_in == 0);
        };
        require_same_tally(actual, expected, any_criterion(random), is_plain(a) && is_plain(e));
      });
    }
  }
}

const std::vector<std::pair<DType, DType>> kHotPairs = {
    {kF32, kF32}, {kF16, kF16}, {kBF16, kBF16}, {kF16, kF32}, {kBF16, kF32}};

TEST(Tally, MatchesTheCpuOnDenseFloats) {
  for_all(400, [](Random& random) {
    const auto [a, e] = random.pick(kHotPairs);
    const Dims shape{random.between(1, 3000)};
    Tensor actual(a, shape);
    Tensor expected(e, shape);
    const Recipe recipe = any_recipe(random);
    fill_pair(actual, expected, recipe, random.fork());
    require_same_tally(actual, expected, any_criterion(random), true);
  });
}

// Only past the first launch do threads have records to screen with. The first launch sees a short pattern over and
// over; what follows is the same pattern with a few changes, and then new data.
TEST(Tally, MissesNothingThatTheScreenOfALaterLaunchSees) {
  constexpr int64_t kFirstRound = 1 << 20;
  constexpr int64_t kPattern = 1 << 11;
  for_all(60, [](Random& random) {
    const auto [a, e] = random.pick(kHotPairs);
    const int64_t rest = random.between(1, 20'000);
    Tensor tensors[] = {Tensor(a, {kFirstRound + kPattern + rest}), Tensor(e, {kFirstRound + kPattern + rest})};
    Tensor patterns[] = {Tensor(a, {kPattern}), Tensor(e, {kPattern})};
    Tensor ends[] = {Tensor(a, {rest}), Tensor(e, {rest})};
    Recipe recipe = any_recipe(random);
    fill_pair(ends[0], ends[1], recipe, random.fork());
    if (!random.one_in(4)) recipe.one_wild_in = 0;
    fill_pair(patterns[0], patterns[1], recipe, random.fork());
    for (int side = 0; side < 2; ++side) {
      const int size = size_of(tensors[side].dtype());
      for (int64_t i = 0; i <= kFirstRound; i += kPattern)
        std::memcpy(tensors[side].at(i), patterns[side].at(0), kPattern * size);
      std::memcpy(tensors[side].at(kFirstRound + kPattern), ends[side].at(0), rest * size);
    }
    for (int changes = 0; changes < 3; ++changes)
      *tensors[0].at(kFirstRound + random.between(0, kPattern - 1)) ^= std::byte{1};
    require_same_tally(tensors[0], tensors[1], any_criterion(random), true);
  });
}

// The first launch sets every record far above what the one faulty element reaches, so only the verdict's own screen
// can notice it.
TEST(Tally, CountsAMismatchThatBeatsNoRecord) {
  constexpr int64_t kFaulty = (1 << 20) + 77;
  for (const auto& [a, e] : kHotPairs) {
    Tensor actual(a, {kFaulty + 100});
    Tensor expected(e, {kFaulty + 100});
    actual.fill(1);
    expected.fill(1);
    actual.set(0, 1000);
    actual.set(kFaulty, 1 + spacing(1, a));
    const double step = spacing(1, a);
    const std::pair<Criterion, int64_t> cases[] = {{{.rtol = step}, 1},
                                                   {{.rtol = step * (1 - 1e-12)}, 2},
                                                   {{.atol = step}, 1},
                                                   {{.atol = step * (1 - 1e-12)}, 2},
                                                   {{.kind = Kinds::kUlp, .max_ulp = 1}, 1},
                                                   {{.kind = Kinds::kUlp}, 2},
                                                   {{.kind = Kinds::kRounded}, 2}};
    const GpuCopy on_gpu[] = {GpuCopy(actual), GpuCopy(expected)};
    for (const auto& [criterion, mismatches] : cases) {
      EXPECT_EQ(cuda::tally_pair(on_gpu[0].view(), on_gpu[1].view(), criterion).mismatches, mismatches) << name_of(a);
    }
  }
}

TEST(Tally, PassesJustTheOverflowsOfARightCast) {
  for (const OverflowCase& own : overflow_cases()) {
    Tensor actual = among_ones(own.actual_dtype, 40, own.actual);
    Tensor expected = among_ones(own.expected_dtype, 40, own.expected);
    const tally::Tally tally =
        cuda::tally_pair(GpuCopy(actual).view(), GpuCopy(expected).view(), {.kind = Kinds::kRounded});
    EXPECT_EQ(tally.mismatches, own.is_right_cast ? 0 : 1) << text_of(own.actual) << " for " << text_of(own.expected);
  }
}

// The first launch sets the records; each later pair beats just one of them, and is no mismatch.
TEST(Tally, FindsEachRecordAloneInALaterLaunch) {
  constexpr int64_t kLater = 1 << 20;
  Tensor actual(kF16, {kLater + 32});
  Tensor expected(kF32, {kLater + 32});
  actual.fill(0);
  expected.fill(0);
  const auto put = [&](int64_t position, Real a, Real e) {
    actual.set(position, a);
    expected.set(position, e);
  };
  put(0, 0, 1e6);
  put(1, 0.75, 0.125);
  put(kLater, 0.0625, 0.0078125);
  put(kLater + 8, 40, 10);
  put(kLater + 16, -60'000, 200'000);
  const tally::Tally tally =
      cuda::tally_pair(GpuCopy(actual).view(), GpuCopy(expected).view(), {.rtol = 2, .atol = 1e9});
  EXPECT_EQ(tally.mismatches, 0);
  EXPECT_EQ(tally.max_ratio.value, 7);
  EXPECT_NEAR(tally.max_excess, 10, 1e-12);
  // 200,000 lies beyond the largest f16, where the steps are counted on.
  EXPECT_EQ(tally.max_steps, 31'571 + 33'306);
}

TEST(Tally, KeepsEveryBitOfWideIntegers) {
  Tensor actual = Tensor::of(kU64, {0x1p64L - 2, 0x1p64L - 1, 0x1p64L - 1, 0x1p62L + 1});
  Tensor expected = Tensor::of(kI64, {-1, 0, -1, 0x1p62L});
  const tally::Tally tally = cuda::tally_pair(GpuCopy(actual).view(), GpuCopy(expected).view(), {});
  EXPECT_EQ(tally.mismatches, 4);
  EXPECT_EQ(tally.max_gap.value, 0x1p64L);
  EXPECT_EQ(tally.max_gap.at.position, 2);
  EXPECT_EQ(tally.max_steps, 0x1p64L);
}

TEST(Compare, DiagnosesOnTheHostWhereverTheTensorsLie) {
  Tensor actual({kF32, {300, 260}, {1, 301}}, 0);
  Tensor expected(kF32, {300, 260});
  for (int64_t i = 0; i < actual.count(); ++i) {
    expected.set(i, 1 + i);
    actual.set(i, i % 260 < 256 ? 1 + i : 0);
  }
  const GpuCopy on_gpu[] = {GpuCopy(actual), GpuCopy(expected)};
  const std::vector actuals = {cuda::source_of("", on_gpu[0].view()), source_of("", actual.view())};
  const std::vector expecteds = {cuda::source_of("", on_gpu[1].view()), source_of("", expected.view())};
  for (const TensorSource& a : actuals) {
    for (const TensorSource& e : expecteds) {
      const TensorReport report = compare_tensor(a, e, {});
      EXPECT_EQ(report.mismatches, 1200);
      ASSERT_FALSE(report.diagnosis.patterns.empty());
      EXPECT_EQ(report.diagnosis.patterns[0].text, "all mismatches lie in [:, 256:260]");
    }
  }
}

TEST(Compare, RefusesHostMemoryAndTwoGpus) {
  Tensor tensor = Tensor::of(kF32, {1, 2});
  const GpuCopy on_gpu(tensor);
  EXPECT_NE(error_of([&] { cuda::tally_pair(on_gpu.view(), {tensor.view()}, {}); }).find("is host memory"),
            std::string::npos);
  EXPECT_EQ(error_of([&] {
              cuda::tally_pair(on_gpu.view(), {tensor.view(), 1}, {});
            }),
            "actual is on GPU 0 and expected on GPU 1: move one of them first");
}

}  // namespace
}  // namespace tolera::test
