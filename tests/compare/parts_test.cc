#include "compare/run/parts.h"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "compare/run/sets.h"
#include "core/layout.h"
#include "tally/wire.h"
#include "tolera/error.h"

namespace tolera {
namespace {

using tally::Tally;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

auto refuses(const std::string& text) { return ThrowsMessage<Error>(HasSubstr(text)); }

Tally with_two_mismatches() {
  Tally tally;
  tally.elements = 9;
  tally.mismatches = 2;
  tally.first = {{3, int64_t{-5}, UINT64_MAX}, {7, 0.1, std::complex<double>(1, -2)}};
  return tally;
}

TEST(Wire, KeepsEveryDigitAndKind) {
  using Limits = std::numeric_limits<long double>;
  for (const long double value : {0.0L, -1 / 3.0L, 1 - Limits::epsilon() / 2, Limits::max(), Limits::denorm_min(),
                                  0x1p64L - 1, Limits::infinity()}) {
    Tally sent = with_two_mismatches();
    sent.products = value;
    sent.max_ratio = {std::fabs(value), sent.first[1]};
    const Tally got = tally::unpack(tally::pack(sent));
    EXPECT_EQ(got.products, value);
    EXPECT_EQ(got.max_ratio.value, std::fabs(value));
    EXPECT_EQ(got.max_ratio.at.position, 7);
    EXPECT_FALSE(got.max_gap.exists());
    ASSERT_EQ(got.first.size(), 2);
    EXPECT_EQ(got.first[0].actual, Number(int64_t{-5}));
    EXPECT_EQ(got.first[0].expected, Number(UINT64_MAX));
    EXPECT_EQ(got.first[1].actual, Number(0.1));
    EXPECT_EQ(got.first[1].expected, Number(std::complex<double>(1, -2)));
  }
}

TEST(Wire, IsTheSameOnEveryArchitecture) {
  Tally tally;
  tally.elements = 0x0102030405060708;
  tally.gap_sum = 12 + 0x1p-56L;
  const std::string bytes = tally::pack(tally);
  EXPECT_THAT(bytes, HasSubstr("\n\x08\x07\x06\x05\x04\x03\x02\x01"));
  // The exponent 4, then the doubles 0.75 and 2^-60.
  EXPECT_THAT(bytes, HasSubstr(std::string("\4\0\0\0\0\0\0\0\0\0\0\0\0\0\xe8\x3f\0\0\0\0\0\0\x30\x3c", 24)));
}

TEST(Wire, RefusesWhatIsCutPaddedOrForeign) {
  const std::string bytes = tally::pack(with_two_mismatches());
  for (size_t size = 0; size < bytes.size(); ++size) EXPECT_THROW(tally::unpack(bytes.substr(0, size)), Error);
  EXPECT_THAT([&] { tally::unpack(bytes + '\0'); }, refuses("bytes follow its end"));
  std::string foreign = bytes;
  ++foreign[foreign.find('.') - 1];
  EXPECT_THAT([&] { tally::unpack(foreign); }, refuses("every worker must have"));
}

TEST(Wire, RefusesFiguresThatNoPassFinds) {
  const auto sending = [](void (*spoil)(Tally&)) {
    Tally tally = with_two_mismatches();
    spoil(tally);
    return [tally] { tally::unpack(tally::pack(tally)); };
  };
  EXPECT_THAT(sending([](Tally& t) { t.mismatches = -2; }), refuses("counts contradict"));
  EXPECT_THAT(sending([](Tally& t) { t.elements = 1; }), refuses("counts contradict"));
  EXPECT_THAT(sending([](Tally& t) { t.actual_nan = 1; }), refuses("counts contradict"));
  EXPECT_THAT(sending([](Tally& t) { t.mismatches = 0; }), refuses("bytes follow"));
  EXPECT_THAT(sending([](Tally& t) { t.gap_sum = NAN; }), refuses("not a number"));
  EXPECT_THAT(sending([](Tally& t) { t.first[1].position = 3; }), refuses("out of order"));
  EXPECT_THAT(sending([](Tally& t) { t.max_gap.at.position = -1; }), refuses("negative"));
}

class InParts : public ::testing::Test {
 protected:
  InParts() {
    actual_values[2 * 6 + 5] = 3;
    actual_values[3 * 6 + 1] = 7;
    actual.tensors = {source_of("x", View(actual_values.data(), DType::kF32, shape))};
    expected.tensors = {source_of("x", View(expected_values.data(), DType::kF32, shape))};
  }

  Dims shape{4, 6};
  std::vector<float> actual_values = std::vector<float>(24, 1);
  std::vector<float> expected_values = actual_values;
  TensorSet actual;
  TensorSet expected;
};

TEST_F(InParts, PlacesMismatchesInTheWholeTensor) {
  ComparisonInParts parts(actual, expected, {});
  Tally total;
  for (const Box& box : parts.boxes(0, 4)) total.merge(tally::unpack(tally::pack(parts.tally(0, box))));
  EXPECT_FALSE(parts.conclude(0, total, false));
  const TensorReport report = parts.report().tensors.at(0);
  ASSERT_EQ(report.first.size(), 2);
  EXPECT_EQ(report.first[0].index, Dims({2, 5}));
  EXPECT_EQ(report.first[1].index, Dims({3, 1}));
  EXPECT_EQ(report.figures.max_abs->at.index, Dims({3, 1}));
  EXPECT_EQ(report.figures.mean_abs, 8.0 / 24);
}

TEST_F(InParts, NeverPassesWhatItHasNotSeen) {
  ComparisonInParts parts(actual, expected, {.atol = 1e-5});
  const Tally top = parts.tally(0, {{0, 0}, {2, 6}});
  EXPECT_THAT([&] { parts.conclude(0, top, false); }, refuses("cover 12 of its 24"));
  EXPECT_THAT([&] { parts.report(); }, refuses("'x' has not been compared"));
  const Box outside{{3, 0}, {2, 6}};
  EXPECT_THAT([&] { parts.tally(0, outside); }, refuses("does not lie in"));
  const std::vector flat(2, source_of("", View(actual_values.data(), DType::kF32, {24})));
  EXPECT_THAT([&] { parts.conclude(0, top, flat); }, refuses("its values are f32 [24]"));
}

TEST(ScoresInParts, MergeIntoThoseOfTheWhole) {
  const Dims shape{300, 700};
  std::vector<double> truth(element_count(shape));
  for (size_t i = 0; i < truth.size(); ++i) truth[i] = std::sin(static_cast<double>(i * i));
  std::vector<float> values(truth.begin(), truth.end());
  values[290 * 700 + 650] += 0.01F;
  const TensorSet actual{{source_of("x", View(values.data(), DType::kF32, shape))}};
  const TensorSet expected{{source_of("x", View(truth.data(), DType::kF64, shape))}};
  ComparisonInParts parts(actual, expected, {.noise = true});
  Tally total;
  ASSERT_GT(parts.boxes(0, 1).size(), 10);
  for (const Box& box : parts.boxes(0, 1)) total.merge(tally::unpack(tally::pack(parts.tally(0, box))));
  EXPECT_FALSE(parts.conclude(0, total, false));

  const TensorReport merged = parts.report().tensors.at(0);
  const TensorReport whole = compare_sets(actual, expected, {.noise = true}).tensors.at(0);
  ASSERT_EQ(merged.first.size(), 1);
  EXPECT_EQ(merged.first[0].index, Dims({290, 650}));
  ASSERT_EQ(merged.gates.size(), whole.gates.size());
  for (size_t i = 0; i < whole.gates.size(); ++i) {
    EXPECT_EQ(merged.gates[i].text, whole.gates[i].text);
    EXPECT_NEAR(merged.gates[i].value, whole.gates[i].value, 1e-3 * whole.gates[i].value);
  }
  EXPECT_THAT([&] { parts.tally(0, {{0, 0}, {100, 700}}); }, refuses("is not made of tiles"));
  total.scores.reset();
  EXPECT_THAT([&] { parts.conclude(0, total, false); }, refuses("another criterion"));
}

}  // namespace
}  // namespace tolera
