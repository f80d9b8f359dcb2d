// Random operators, by their statistics and by what their values depend on. Each sweep bears its operator's name.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "ops/families.h"
#include "support/samples.h"

namespace tolera::test {
namespace {

using enum DType;

constexpr int64_t kDraws = 20'000;

std::vector<Real> drawn(const ops::OpDef& op, DType dtype, double first, double second, int64_t seed = 1,
                        int64_t offset = 0) {
  Tensor out(dtype, {kDraws});
  run_op(op, {&out, Scalar(first), Scalar(second), Scalar(seed), Scalar(offset)});
  std::vector<Real> values(kDraws);
  for (int64_t i = 0; i < kDraws; ++i) values[i] = out.get(i).real();
  return values;
}

// Kolmogorov and Smirnov's test, at a level of about 1 in 10,000.
void expect_distribution(std::vector<Real> values, Real (*share_below)(Real)) {
  std::sort(values.begin(), values.end());
  Real distance = 0;
  for (int64_t i = 0; i < kDraws; ++i)
    distance = std::max(distance, std::fabs(share_below(values[i]) - (i + 0.5L) / kDraws));
  EXPECT_LT(distance, 2.2 / std::sqrt(kDraws));
}

// The values of a tensor with any shape and strides are the first ones of a vector.
void expect_values_by_position(const ops::OpDef& op) {
  const std::vector<Real> values = drawn(op, kF32, 0, 1, 7, 3);
  for_samples(op, Devices::kAll, [&](Sample& sample) {
    int64_t next = 0;
    sample.check({Scalar(0), Scalar(1), Scalar(7), Scalar(3)},
                 {whole(kF32, sample.shape(0, 500), [&](const Dims& /*at*/) { return values.at(next++); })});
  });
}

TEST(Sweep, uniform) {
  expect_distribution(drawn(ops::kUniform, kF32, -2, 6), [](Real x) { return (x + 2) / 8; });
  expect_values_by_position(ops::kUniform);
}

TEST(Sweep, normal) {
  expect_distribution(drawn(ops::kNormal, kF64, 3, 2), [](Real x) { return std::erfc((3 - x) / std::sqrt(8.0L)) / 2; });
  expect_values_by_position(ops::kNormal);
}

TEST(Sweep, bernoulli) {
  const std::vector<Real> chances{0, 0.25, 0.875, 1};
  Tensor probabilities(Layout(kF32, {4, kDraws}, {1, 0}), 0);
  Tensor out(kI32, probabilities.shape());
  for (int row = 0; row < 4; ++row) probabilities.set(row * kDraws, chances[row]);
  run_op(ops::kBernoulli, {&probabilities, Scalar(5), Scalar(0), &out});
  for (int row = 0; row < 4; ++row) {
    Real ones = 0;
    for (int64_t i = 0; i < kDraws; ++i) ones += out.get(row * kDraws + i).real();
    EXPECT_LE(std::fabs(ones - kDraws * chances[row]), 4 * std::sqrt(kDraws * chances[row] * (1 - chances[row])));
  }
}

TEST(Uniform, NeverRoundsOutOfItsRange) {
  for (const DType dtype : {kBF16, kF16, kF32, kF64}) {
    const double low = 1 + spacing(1, dtype) * (dtype == kF64 ? 1 : 0.25);
    const double high = 1 + 4 * spacing(1, dtype);
    const std::vector<Real> values = drawn(ops::kUniform, dtype, low, high);
    EXPECT_EQ(*std::min_element(values.begin(), values.end()), 1 + spacing(1, dtype));
    EXPECT_EQ(*std::max_element(values.begin(), values.end()), 1 + 3 * spacing(1, dtype));
  }
}

TEST(Uniform, SharesNoValuesBetweenSeedsOrOffsets) {
  std::set<Real> values;
  for (const Dims& key : {Dims{1, 0}, Dims{2, 0}, Dims{1, 4}, Dims{1 + (int64_t{1} << 32), 0}}) {
    for (const Real value : drawn(ops::kUniform, kF64, 0, 1, key[0], key[1])) values.insert(value);
  }
  EXPECT_EQ(std::ssize(values), 4 * kDraws);
}

// The published first words of Philox4x32-10 for a counter and a key of zeros.
TEST(Uniform, IsPhilox) {
  EXPECT_EQ(drawn(ops::kUniform, kF64, 0, 1, 0, 0)[0], (uint64_t{0x6627e8d5e169c58d} >> 11) * 0x1p-53);
}

}  // namespace
}  // namespace tolera::test
