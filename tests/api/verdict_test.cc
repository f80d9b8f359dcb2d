// The options that judge without a tolerance, through the shared library and the matcher.
#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include <cmath>

#include "support/errors.h"
#include "tolera/gmock.h"

namespace tolera {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr int kRows = 8;
constexpr int kColumns = 64;

template <class T>
std::vector<T> wave(double error = 0, double phase = 0) {
  std::vector<T> values(kRows * kColumns);
  for (size_t i = 0; i < values.size(); ++i) values[i] = std::sin(0.7 * i) + error * std::sin(1e3 * i * i + phase);
  return values;
}

TEST(IsCloseTo, JudgesByNoiseOrByABaseline) {
  const auto truth = wave<double>();
  const auto baseline = wave<float>(1e-3, 1);
  EXPECT_THAT(wave<float>(), IsCloseTo(truth, {.noise = true}));
  EXPECT_THAT(wave<float>(1e-3), Not(IsCloseTo(truth, {.noise = true})));
  EXPECT_THAT(wave<float>(1e-3), IsCloseTo(truth, {.baseline = baseline}));
  EXPECT_THAT(wave<float>(1e-3), IsCloseTo(truth, {.noise = true, .computed_in = DType::kBF16}));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(wave<float>(1e-2), IsCloseTo(truth, {.baseline = baseline})), "times the noise");
}

TEST(IsCloseTo, SeesFlatBuffersInAShape) {
  const auto truth = wave<double>();
  auto actual = wave<float>();
  actual[3 * kColumns + 5] = 9;
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(actual, IsCloseTo(truth, {.shape = {kRows, kColumns}})), "[3, 5]");
  const std::vector<int> rows{1, 1, 1, 0, 1, 1, 1, 1};
  EXPECT_THAT(actual, IsCloseTo(truth, {.mask = rows, .shape = {kRows, kColumns}}));
  EXPECT_THAT(test::error_of([&] { compare(actual, truth, {.shape = {3, 5}}); }), HasSubstr("shape [3, 5]"));
}

TEST(IsCloseTo, PrintsTheCaveatsOfAMatch) {
  const std::vector<float> zeros{0, 0};
  const std::vector<float> tiny{1e-9F, 2e-9F};
  ::testing::internal::CaptureStderr();
  EXPECT_THAT(zeros, IsCloseTo(tiny, {.atol = 1e-5}));
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("caveat: actual is all zero"));
  EXPECT_THAT(zeros, Not(IsCloseTo(tiny, {.atol = 1e-5, .strict = true})));
  EXPECT_THAT(zeros, Not(IsCloseTo(tiny)));
}

}  // namespace
}  // namespace tolera
