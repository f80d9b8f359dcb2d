// The report's verdict, under every criterion.
#include <gtest/gtest.h>

#include "report_reference.h"
#include "support/errors.h"
#include "support/flush_subnormals.h"

namespace tolera::test {
namespace {

using enum DType;

void check_aimed_pairs(int cases, CompareOptions (*choose)(const Pair&, Random&)) {
  for_all(cases, [&](Random& random) {
    const Pair pair = aimed_pair(random, any_shape(random, random.one_in(100) ? 20'000 : 200));
    CompareOptions options = choose(pair, random);
    options.equal_nan = pair.equal_nan;
    options.diagnose = random.one_in(4);
    check_verdict(pair, options, report_of(pair.actual, pair.expected, options));
  });
}

TEST(Verdict, AgreesWithExactArithmeticAtTheThreshold) {
  check_aimed_pairs(5000, [](const Pair& pair, Random&) { return tolerances_of(pair); });
}

TEST(Verdict, IsExactWithExact) {
  check_aimed_pairs(1000, [](const Pair&, Random&) { return CompareOptions{.exact = true}; });
}

TEST(Verdict, CountsStepsOfTheCoarserDTypeWithMaxUlp) {
  check_aimed_pairs(3000, [](const Pair&, Random& random) {
    return CompareOptions{.max_ulp = random.pick<uint64_t>({0, 1, 1, 2, 3, 100, 1U << 31, (1ULL << 53) + 3, ~0ULL})};
  });
}

TEST(Verdict, WantsTheNearestValueWithRounded) {
  check_aimed_pairs(3000, [](const Pair&, Random&) { return CompareOptions{.rounded = true}; });
}

TEST(Verdict, IsRightOnTheHardCasesAnywhereInALongTensor) {
  for_each_buried_case([](const HardCase& own, int64_t position, bool close) {
    CompareOptions options = tolerances_of(own.pair);
    options.diagnose = false;
    const TensorReport report = report_of(own.pair.actual, own.pair.expected, options);
    if (report.ok != close || report.mismatches != (close ? 0 : 1) ||
        (!close && report.first[0].index[0] != position)) {
      refute(own.id + ": " + own.pair.text_at(position));
    }
  });
}

TEST(Verdict, CountsSubnormalsOnAThreadThatFlushesThem) {
  for (const DType dtype : {kBF16, kF32, kF64}) {
    Tensor actual(dtype, {200'000});
    Tensor expected(dtype, {200'000});
    actual.fill(spacing(0, dtype));
    expected.fill(0);
    const FlushSubnormals flush;
    EXPECT_EQ(report_of(actual, expected, {.exact = true}).mismatches, 200'000) << name_of(dtype);
    EXPECT_TRUE(FlushSubnormals::is_on());
  }
}

std::pair<double, double> tolerances(DType actual, DType expected, const CompareOptions& options = {}) {
  const Criterion used = report_of(Tensor::of(actual, {1}), Tensor::of(expected, {1}), options).criterion;
  return {used.rtol, used.atol};
}

TEST(Tolerances, ComeFromTheCoarserFloat) {
  const std::tuple<DType, DType, double, double> rows[] = {{kF64, kC128, 1e-7, 1e-7},
                                                           {kF64, kI8, 1e-7, 1e-7},
                                                           {kF32, kF64, 1.3e-6, 1e-5},
                                                           {kC64, kC128, 1.3e-6, 1e-5},
                                                           {kF16, kF32, 1e-3, 1e-5},
                                                           {kBF16, kF16, 1.6e-2, 1e-5},
                                                           {kF8E4M3FN, kBF16, 0.125, 0x1p-9},
                                                           {kF8E4M3FNUZ, kF32, 0.125, 0x1p-10},
                                                           {kF8E5M2, kF8E4M3FN, 0.25, 0x1p-16},
                                                           {kF8E5M2FNUZ, kI64, 0.25, 0x1p-17},
                                                           {kF8E8M0, kF32, 0, 0},
                                                           {kI32, kBool, 0, 0}};
  for (const auto& [a, b, rtol, atol] : rows) {
    EXPECT_EQ(tolerances(a, b), std::pair(rtol, atol)) << name_of(a);
    EXPECT_EQ(tolerances(b, a), std::pair(rtol, atol)) << name_of(a);
  }
  EXPECT_EQ(tolerances(kF32, kF32, {.rtol = 0.5}), std::pair(0.5, 0.0));
  EXPECT_EQ(tolerances(kF32, kF32, {.atol = 0.5}), std::pair(0.0, 0.5));
}

TEST(Options, AreRefusedWithTheirCause) {
  const auto message = [](const CompareOptions& options) { return error_of([&] { tolerances(kF32, kF32, options); }); };
  EXPECT_EQ(message({.rtol = -1}), "rtol is -1; a tolerance must be at least 0");
  EXPECT_EQ(message({.atol = kNaN}), "atol is nan; a tolerance must be at least 0");
  EXPECT_EQ(message({.atol = 1, .max_ulp = 1}), "atol and max_ulp are different criteria: choose one");
  EXPECT_EQ(message({.max_mismatch = -1}), "max_mismatch is -1; it must be at least 0");
  EXPECT_EQ(message({.max_mismatch_percent = 101}), "max_mismatch is 101%; it must be from 0% to 100%");
}

TEST(MaxMismatch, ExcusesThatManyOutliersButNoNaN) {
  Tensor expected(kF32, {1000});
  expected.fill(1);
  Tensor actual = expected;
  for (const int64_t position : {0, 500, 999}) actual.set(position, 2);
  EXPECT_TRUE(report_of(actual, expected, {.max_mismatch = 3}).ok);
  EXPECT_EQ(report_of(actual, expected, {.max_mismatch = 3}).mismatches, 3);
  EXPECT_FALSE(report_of(actual, expected, {.max_mismatch = 2}).ok);
  EXPECT_TRUE(report_of(actual, expected, {.max_mismatch_percent = 0.3}).ok);
  EXPECT_FALSE(report_of(actual, expected, {.max_mismatch_percent = 0.299}).ok);
  for (const Real bad : {kNaN, kInf}) {
    actual.set(500, bad);
    EXPECT_FALSE(report_of(actual, expected, {.max_mismatch_percent = 100}).ok);
  }
}

TEST(Warnings, FlagAPassThatProvesLittle) {
  using Warnings = std::vector<std::string>;
  const auto warnings = [](const std::vector<Value>& values, const CompareOptions& options = {}) {
    const TensorReport report = report_of(Tensor::of(kF32, values), Tensor::of(kF32, values), options);
    EXPECT_TRUE(report.ok);
    Warnings kinds;
    for (const Caveat& caveat : report.caveats) {
      if (caveat.is_warning) kinds.push_back(caveat.kind);
    }
    return kinds;
  };
  EXPECT_EQ(warnings({1e-6, -9e-6}), Warnings{});
  EXPECT_EQ(warnings({1e-6, -9e-6}, {.atol = 1e-5}), Warnings{"zeros_would_pass"});
  EXPECT_EQ(warnings({1e-6, -2e-5}, {.atol = 1e-5}), Warnings{});
  EXPECT_EQ(warnings({-2}, {.rtol = 0.5, .atol = 1}), Warnings{"zeros_would_pass"});
  EXPECT_EQ(warnings({1e-6, kInf}), Warnings{});
  EXPECT_EQ(warnings({0, -0.0}), Warnings{"all_zero"});
  EXPECT_EQ(warnings({kNaN, kNaN}, {.equal_nan = true}), Warnings{"all_nan"});
  EXPECT_EQ(warnings({kNaN, 1}, {.equal_nan = true}), Warnings{});
  EXPECT_EQ(warnings({}), Warnings{});
}

TEST(Shapes, NeverBroadcast) {
  const TensorReport report = report_of(Tensor(kF32, {3}), Tensor(kF32, {1, 3}));
  EXPECT_FALSE(report.ok);
  EXPECT_EQ(report.status, TensorReport::Status::kShape);
}

}  // namespace
}  // namespace tolera::test
