#include "core/layout.h"

#include <gmock/gmock.h>

#include "core/tiling.h"

namespace tolera::test {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Optional;

constexpr int64_t kHuge = int64_t{1} << 40;

TEST(Layout, NamesWhatIsWrongWithIt) {
  EXPECT_EQ(layout_problem({DType::kF32, {2, 0, 3}}), std::nullopt);
  EXPECT_THAT(layout_problem({DType::kF32, Dims::filled(9, 1)}, 8), Optional(HasSubstr("rank 9; the limit is 8")));
  EXPECT_THAT(layout_problem({DType::kF32, {2, -1}}), Optional(HasSubstr("negative dimension: [2, -1]")));
  EXPECT_THAT(layout_problem({DType::kF32, {kHuge, kHuge}}), Optional(HasSubstr("size in f32 overflows")));
  EXPECT_THAT(layout_problem({DType::kF32, {kHuge}, {kHuge}}), Optional(HasSubstr("reach overflows")));
  EXPECT_THAT(layout_problem({DType::kF32, {2, 3}, {1}}), Optional(HasSubstr("but strides [1]")));
}

TEST(Layout, ReachesBackwardsWithNegativeStrides) {
  const ByteRange range = *checked_byte_range({DType::kF32, {2, 3}, {-10, 2}});
  EXPECT_EQ(range.begin, -40);
  EXPECT_EQ(range.end, 20);
}

TEST(Tiling, TakesWholeRowsUnlessATensorIsTransposed) {
  const Dims shape{1000, 100};
  EXPECT_EQ(choose_tile(shape, std::vector<Dims>{{100, 1}, {1, 0}}, 1024), (Dims{10, 100}));
  EXPECT_EQ(choose_tile(shape, std::vector<Dims>{{100, 1}, {1, 1000}}, 1024), (Dims{32, 32}));
}

TEST(Tiling, CoversEveryElementOnce) {
  const Dims shape{5, 7, 3};
  const Tiling tiling(shape, {2, 3, 3});
  std::vector<int> visits(element_count(shape));
  Box box = tiling.at(0);
  for (int64_t number = 0; number < tiling.count(); ++number, tiling.advance(box)) {
    EXPECT_EQ(box.origin, tiling.at(number).origin);
    EXPECT_EQ(box.extent, tiling.at(number).extent);
    for (int64_t i = 0; i < element_count(box.extent); ++i) {
      ++visits[offset_of(box.origin, {21, 3, 1}) + offset_of(unravel(i, box.extent), {21, 3, 1})];
    }
  }
  EXPECT_THAT(visits, Each(1));
}

}  // namespace
}  // namespace tolera::test
