// The stated bound of every real function, over the whole range of f32.
#include <gtest/gtest.h>

#include <bit>

#include "ops/real_functions.h"
#include "support/device_under_test.h"

namespace tolera::test {
namespace {

constexpr double kStatedUlps = 4;

double ulps_off(float got, double right) {
  const auto rounded = static_cast<float>(right);
  if (std::isnan(right) || std::isnan(got)) return std::isnan(right) == std::isnan(got) ? 0 : INFINITY;
  if (got == rounded && std::isinf(got)) return 0;
  // An overflow counts as the power of two that comes next.
  const double value = std::isinf(got) ? std::copysign(0x1p128, got) : got;
  const int exponent = std::max(static_cast<int>(std::bit_cast<uint64_t>(right) >> 52 & 0x7ff) - 1023, -126);
  return std::fabs(value - right) *
         std::bit_cast<double>(static_cast<uint64_t>(1023 + 23 - std::min(exponent, 127)) << 52);
}

// Over every `stride`th pattern of bits.
void expect_bound(const RealFunction<double>& function, uint64_t stride, bool prints) {
  constexpr uint32_t kBatch = 1 << 13;
  Tensor values(DType::kF32, {kBatch});
  Tensor results(DType::kF32, {kBatch});
  std::vector<Argument> arguments{&values, &results};
  if (function.mode >= 0) arguments.insert(arguments.begin() + 1, Scalar(function.mode));
  double worst = 0;
  float worst_at = 0;
  for (uint64_t start = 0; start >> 32 == 0; start += kBatch * stride) {
    auto* const x = reinterpret_cast<float*>(values.at(0));
    for (uint32_t i = 0; i < kBatch; ++i) x[i] = std::bit_cast<float>(static_cast<uint32_t>(start + i * stride));
    run_op(function.op, arguments);
    const auto* const y = reinterpret_cast<const float*>(results.at(0));
    for (uint32_t i = 0; i < kBatch; ++i) {
      const double error = ulps_off(y[i], function.reference(x[i]));
      if (error <= worst) continue;
      worst = error;
      worst_at = x[i];
    }
  }
  EXPECT_LE(worst, kStatedUlps) << function.op.name << " at " << worst_at;
  if (prints) std::printf("%-12s %.2f ulp at %.9g\n", std::string(function.op.name).c_str(), worst, worst_at);
}

TEST(Accuracy, HoldsAcrossTheRangeOfF32) {
  // It is odd, so that the low bits vary too.
  const uint64_t stride = 2 * (1'000'000 / cases_to_run(100)) + 1;
  for (const auto& function : real_functions<double>()) expect_bound(function, stride, /*prints=*/false);
}

class EveryF32 : public testing::TestWithParam<int> {};

// Run it with --gtest_also_run_disabled_tests. Each function takes a minute or two.
TEST_P(EveryF32, DISABLED_IsWithinTheBound) { expect_bound(real_functions<double>()[GetParam()], 1, /*prints=*/true); }

INSTANTIATE_TEST_SUITE_P(Accuracy, EveryF32, testing::Range<int>(0, real_functions<double>().size()));

}  // namespace
}  // namespace tolera::test
