// The public comparison functions and the matcher, through the shared library.
#include "tolera/compare.h"

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include "support/errors.h"
#include "tolera/gmock.h"

namespace tolera {
namespace {

using test::error_of;
using ::testing::HasSubstr;
using ::testing::Not;

const std::vector<float> kMatrix{1, 2, 3, 4, 5, 6};
const std::vector<double> kTransposed{1, 4, 2, 5, 3, 6};

TEST(Compare, TakesAnyDtypesAndStrides) {
  EXPECT_TRUE(compare(View(kMatrix.data(), {2, 3}), View(kTransposed.data(), {2, 3}, {1, 2}), {.exact = true}).ok);
  const Report report = compare(kMatrix, kTransposed);
  EXPECT_FALSE(report.ok);
  EXPECT_EQ(report.tensors.at(0).mismatches, 4);
}

TEST(Compare, NeverBroadcasts) {
  EXPECT_EQ(compare(View(kMatrix.data(), {1, 6}), kMatrix).tensors.at(0).status, TensorReport::Status::kShape);
}

TEST(Compare, PairsNamedViews) {
  const Report report =
      compare({{"m.a", kMatrix}, {"m.b", kMatrix}}, {{"b", kTransposed}, {"a", kMatrix}}, {}, {.rename = {R"(^m\.=)"}});
  EXPECT_EQ(report.first_jump, "b");
  EXPECT_TRUE(compare({{"a", kMatrix}}, {{"a", kMatrix}}).ok);
}

TEST(Compare, RefusesUnusableArguments) {
  EXPECT_EQ(error_of([] { compare(View(nullptr, DType::kF32, {6}), kMatrix); }),
            "compare: actual has elements, but its data is null");
  EXPECT_THAT(error_of([] { compare(kMatrix, View(kMatrix.data(), {-6}, {1})); }), HasSubstr("compare: expected"));
  EXPECT_THAT(error_of([] { compare(kMatrix, kMatrix, {.rtol = -1}); }), HasSubstr("rtol"));
  EXPECT_THAT(error_of([] { diff("no-such-file.npy", "no-such-file.npy"); }), HasSubstr("no-such-file.npy"));
}

TEST(IsCloseTo, MatchesViewsAndContainers) {
  EXPECT_THAT(kMatrix, IsCloseTo(std::vector<int>{1, 2, 3, 4, 5, 6}));
  EXPECT_THAT(kMatrix, Not(IsCloseTo(kTransposed)));
  EXPECT_THAT(View(kMatrix), IsCloseTo(View(kTransposed), {.atol = 2}));
}

TEST(IsCloseTo, FailsWithTheReport) {
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(kMatrix, IsCloseTo(kTransposed)), "4 of 6 elements differ");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(View(kMatrix), IsCloseTo(kTransposed)), "f32 tensor of shape { 6 }");
}

}  // namespace
}  // namespace tolera
