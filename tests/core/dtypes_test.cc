#include "core/dtypes.h"

#include <gmock/gmock.h>

#include "support/errors.h"

namespace tolera::test {
namespace {

using enum DType;
using ::testing::HasSubstr;

TEST(DType, ParsesShortAndLongNamesInAnyCase) {
  for (const DType dtype : kAllDTypes.members()) EXPECT_EQ(parse_dtype(name_of(dtype)), dtype);
  EXPECT_EQ(parse_dtype("BFloat16"), kBF16);
  EXPECT_EQ(parse_dtype("torch.float8_e4m3fnuz"), kF8E4M3FNUZ);
  EXPECT_EQ(parse_dtype("I8"), kI8);
}

TEST(DType, RefusesUnknownAndAmbiguousNames) {
  EXPECT_THAT(error_of([] { parse_dtype("f17"); }), HasSubstr("unknown dtype 'f17'; known: bool i8"));
  EXPECT_THAT(error_of([] { parse_dtype(""); }), HasSubstr("unknown dtype"));
  EXPECT_THAT(error_of([] { parse_dtype("float"); }), HasSubstr("write f32 or f64"));
}

TEST(DType, KnowsWhichHoldsWhich) {
  for (const auto& [wide, narrow] : {std::pair(kF32, kU16),
                                     {kF32, kF8E8M0},
                                     {kF16, kF8E5M2},
                                     {kF64, kU32},
                                     {kI16, kU8},
                                     {kC64, kBF16},
                                     {kBF16, kU8}}) {
    EXPECT_TRUE(holds_exactly(wide, narrow)) << name_of(wide) << " " << name_of(narrow);
  }
  for (const auto& [wide, narrow] : {std::pair(kF32, kI32),
                                     {kF16, kBF16},
                                     {kBF16, kF16},
                                     {kF64, kI64},
                                     {kU64, kI8},
                                     {kI64, kU64},
                                     {kF64, kC64},
                                     {kC64, kF64},
                                     {kI64, kF16}}) {
    EXPECT_FALSE(holds_exactly(wide, narrow)) << name_of(wide) << " " << name_of(narrow);
  }
}

TEST(DType, TheCoarserFloatHasFewerDigits) {
  EXPECT_EQ(coarser_float(kF16, kBF16), kBF16);
  EXPECT_EQ(coarser_float(kC64, kF64), kF32);
  EXPECT_EQ(coarser_float(kI8, kF64), kF64);
  EXPECT_EQ(coarser_float(kI8, kU64), std::nullopt);
}

}  // namespace
}  // namespace tolera::test
