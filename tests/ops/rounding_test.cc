// Conversions and Sqrt on every value of the small floats, and on the ties between them.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "ops/copy.h"
#include "ops/unary.h"
#include "support/device_under_test.h"

namespace tolera::test {
namespace {

using enum DType;

constexpr DType kSmallFloats[] = {kF16, kBF16, kF8E4M3FN, kF8E4M3FNUZ, kF8E5M2, kF8E5M2FNUZ, kF8E8M0};

Tensor every_value(DType dtype) {
  Tensor all(dtype, {int64_t{1} << 8 * size_of(dtype)});
  for (int64_t bits = 0; bits < all.count(); ++bits) std::memcpy(all.at(bits), &bits, size_of(dtype));
  return all;
}

void expect_cast(Tensor& from, DType to) {
  Tensor out(to, from.shape());
  run_op(ops::kCast, {&from, to, &out});
  for (int64_t i = 0; i < from.count(); ++i) {
    ASSERT_TRUE(is_identical(out.get(i), cast(from.get(i), from.dtype(), to)))
        << name_of(from.dtype()) << " " << text_of(from.get(i)) << " became " << name_of(to) << " "
        << text_of(out.get(i));
  }
}

TEST(Reference, KnowsThePublishedValuesOfEachFormat) {
  const auto value = [](DType dtype, uint16_t bits) { return decode(dtype, &bits).real(); };
  EXPECT_EQ(value(kF16, 0x7bff), 65504);
  EXPECT_EQ(value(kF16, 0x8001), -0x1p-24);
  EXPECT_EQ(value(kBF16, 0x4049), 3.140625);
  EXPECT_EQ(value(kF8E4M3FN, 0x7e), 448);
  EXPECT_EQ(value(kF8E4M3FNUZ, 0x7f), 240);
  EXPECT_EQ(value(kF8E5M2, 0xfc), -kInf);
  EXPECT_EQ(value(kF8E5M2FNUZ, 0x01), 0x1p-17);
  EXPECT_EQ(value(kF8E8M0, 0x7f), 1);
  EXPECT_EQ(round_to(2049, kF16), 2048.0L);
  EXPECT_EQ(round_to(65520, kF16), kInf);
}

TEST(Cast, IsRightForEveryValueOfASmallFloat) {
  for (const DType from : kSmallFloats) {
    Tensor all = every_value(from);
    for (const DType to : every_dtype()) expect_cast(all, to);
  }
}

TEST(Cast, RoundsEveryTieToEvenAndItsNeighboursApart) {
  for (const DType to : kSmallFloats) {
    const Tensor all = every_value(to);
    for (const DType from : {kF32, kF64, kI32, kI64, kU64}) {
      std::vector<Value> values;
      for (int64_t i = 0; i < all.count(); ++i) {
        const Real x = all.get(i).real();
        if (!std::isfinite(x)) continue;
        const Real tie = x + std::copysign(spacing(x, to), x) / 2;
        if (round_to(tie, from) != tie) continue;
        for (const int step : {-1, 0, 1}) values.emplace_back(tie + step * spacing(tie, from));
      }
      Tensor ties = Tensor::of(from, values);
      expect_cast(ties, to);
    }
  }
}

TEST(Sqrt, IsCorrectlyRoundedForEveryF16AndBF16) {
  for (const DType dtype : {kF16, kBF16}) {
    Tensor all = every_value(dtype);
    Tensor roots(dtype, all.shape());
    run_op(ops::kSqrt, {&all, &roots});
    for (int64_t i = 0; i < all.count(); ++i) {
      ASSERT_TRUE(is_identical(roots.get(i), round_to(std::sqrt(all.get(i).real()), dtype)))
          << name_of(dtype) << " " << i;
    }
  }
}

// The points halfway to the root's neighbours have 25 bits, so their squares are exact in f64.
bool is_nearest_root(uint32_t x_bits, uint32_t root_bits) {
  const auto x = std::bit_cast<float>(x_bits);
  const double root = std::bit_cast<float>(root_bits);
  if (!(x >= 0)) return std::isnan(root);
  if (x == 0 || std::isinf(x)) return root_bits == x_bits;
  const double below = (root + std::bit_cast<float>(root_bits - 1)) / 2;
  const double above = (root + std::bit_cast<float>(root_bits + 1)) / 2;
  return root > 0 && below * below < x && x < above * above;
}

// Run it with --gtest_also_run_disabled_tests.
TEST(Sqrt, DISABLED_IsCorrectlyRoundedForEveryF32) {
  constexpr uint32_t kBatch = 1 << 14;
  Tensor values(kF32, {kBatch});
  Tensor roots(kF32, {kBatch});
  for (uint64_t start = 0; start >> 32 == 0; start += kBatch) {
    auto* const x = reinterpret_cast<uint32_t*>(values.at(0));
    for (uint32_t i = 0; i < kBatch; ++i) x[i] = start + i;
    run_op(ops::kSqrt, {&values, &roots});
    const auto* const root = reinterpret_cast<const uint32_t*>(roots.at(0));
    for (uint32_t i = 0; i < kBatch; ++i) {
      if (!is_nearest_root(x[i], root[i])) FAIL() << "the root of " << text_of(values.get(i));
    }
  }
}

}  // namespace
}  // namespace tolera::test
