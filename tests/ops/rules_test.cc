// What the operators accept, and what they say of the rest.
#include <gtest/gtest.h>

#include <cmath>
#include <deque>

#include "acl/entries/entries.h"
#include "ops/families.h"
#include "ops/registry.h"
#include "plan/plan.h"
#include "support/errors.h"
#include "support/typing.h"

namespace tolera::test {
namespace {

using enum DType;

TEST(Promotion, FollowsTheThreeTables) {
  for (const DType a : (kAllDTypes - kFloat8s).members()) {
    for (const DType b : (kAllDTypes - kFloat8s).members()) {
      SCOPED_TRACE(std::string(name_of(a)) + " with " + std::string(name_of(b)));
      EXPECT_TRUE(ops::promote(a, b) == common_dtype(a, b));
      EXPECT_TRUE(ops::promote_with_scalar(a, b) == common_dtype_with_scalar(a, b));
      EXPECT_EQ(ops::can_cast(a, b), may_cast(a, b));
    }
  }
}

// The sweep trusts each definition's list, so the lists are held against the interface's here.
TEST(Definitions, DeclareTheDTypesOfTheInterface) {
  const DTypeSet f{kF16, kBF16, kF32, kF64};
  const DTypeSet i{kI8, kU8, kI16, kI32, kI64};
  const DTypeSet w{kU16, kU32, kU64};
  const DTypeSet x{kC64, kC128};
  const DTypeSet real = f | i | DType::kBool;
  const std::pair<std::vector<const char*>, DTypeSet> lists[] = {
      {{"is_close", "is_finite", "is_inf", "is_pos_inf", "is_neg_inf", "logical_not", "all", "any"}, real},
      {{"maximum", "minimum", "amax", "amin", "max", "min"}, real},
      {{"sqrt", "rsqrt", "reciprocal", "add", "sub", "mul", "div", "reduce_sum"}, real | x},
      {{"logical_and", "logical_or", "logical_xor"}, real | x},
      {{"equal", "lt", "gt", "ge"}, real | w},
      {{"le"}, real | kU16 | kU64},
      {{"eq", "ne"}, real | x | kU32 | kU64},
      {{"where", "fill"}, real | w | x},
      {{"cast", "copy"}, real | w | x | kFloat8s},
      {{"data_compare"}, {kF16, kBF16, kF32, kI8, kU8, kI32}},
      {{"expand"}, real - kF64 - kI16},
      {{"abs"}, real | kC64},
      {{"neg"}, f | x | kI8 | kI32 | kI64},
      {{"mean"}, f | i | x},
      {{"nan_to_num"}, real - kF64},
      {{"zero"}, real | x | kU16},
  };
  for (const auto& [names, dtypes] : lists) {
    for (const char* name : names) {
      const ops::OpDef& op = *ops::find_op(name);
      EXPECT_EQ(to_string(op.dtypes & acl::entries_of(op).c_entries[0].dtypes), to_string(dtypes)) << name;
    }
  }
}

class Messages : public testing::Test {
 protected:
  template <class... Strides>
  const Layout* tensor(DType dtype, const Dims& shape, const Strides&... strides) {
    return &layouts_.emplace_back(dtype, shape, strides...);
  }
  const Layout* f32(const Dims& shape) { return tensor(kF32, shape); }
  const Layout* flags(const Dims& shape) { return tensor(DType::kBool, shape); }

  static std::string of(const ops::OpDef& op, const std::vector<ops::Argument>& arguments,
                        const ops::Entry* entry = nullptr) {
    return error_of([&] { plan::make_plan(op, arguments, entry); });
  }

 private:
  std::deque<Layout> layouts_;
};

TEST_F(Messages, NameTheShapes) {
  EXPECT_EQ(of(ops::kIsClose, {f32({2, 3}), f32({4}), {}, {}, {}, flags({2, 3})}),
            "is_close: self [2, 3] and other [4] do not broadcast");
  EXPECT_EQ(of(ops::kMul, {f32({3}), f32({2, 1}), f32({3})}), "mul: out is [3], but the result is [2, 3]");
  EXPECT_EQ(of(ops::kEqual, {f32({3}), f32({3}), flags({})}), "equal: out is [], but the result is [1]");
  EXPECT_EQ(of(ops::kDataCompare, {f32({3}), f32({1}), {}, {}, f32({})}),
            "data_compare: x1 [3] and x2 [1] must have the same shape");
  EXPECT_EQ(of(ops::kCopy, {f32({3}), f32({2, 3})}), "copy: src [2, 3] does not broadcast to self [3]");
  EXPECT_EQ(of(ops::kExpand, {f32({3}), Dims{2, -1}, f32({2, 3})}), "(no error)");
  EXPECT_EQ(of(ops::kExpand, {f32({3}), Dims{-1, 3}, f32({2, 3})}),
            "expand: size [-1, 3] has a negative dimension; -1 may only keep one of self [3]");
  EXPECT_EQ(of(ops::kSqrt, {f32({-2}), f32({2})}), "sqrt: self has a negative dimension: [-2]");
  EXPECT_EQ(of(ops::kSqrt, {f32({2}), tensor(kF32, {2}, Dims{0})}),
            "sqrt: out has shape [2] and strides [0]: several results would share one element");
}

TEST_F(Messages, NameTheAxes) {
  EXPECT_EQ(of(ops::kAmax, {f32({2, 3}), Dims{2}, {}, f32({2})}), "amax: axis 2 is outside [-2, 1] for self [2, 3]");
  EXPECT_EQ(of(ops::kAmax, {f32({2, 3}), Dims{-3}, {}, f32({2})}), "amax: axis -3 is outside [-2, 1] for self [2, 3]");
  EXPECT_EQ(of(ops::kAmax, {f32({2, 3}), Dims{1, -1}, {}, f32({2})}), "amax: the axes [1, -1] name axis -1 twice");
  EXPECT_EQ(of(ops::kMax, {f32({2, 0}), f32({})}),
            "max: self [2, 0] has no elements along axis 1, so there is no result");
}

TEST_F(Messages, NameTheDTypes) {
  EXPECT_EQ(of(ops::kNeg, {tensor(kU8, {}), f32({})}, &acl::entries_of(ops::kNeg).c_entries[0]),
            "aclnnNeg: self is u8; accepted: i8 i32 i64 f16 bf16 f32 f64 c64 c128");
  EXPECT_EQ(of(ops::kLt, {tensor(kU16, {}), f32({}), flags({})}), "lt: self u16 and other f32 have no common dtype");
  EXPECT_EQ(of(ops::kMul, {f32({}), f32({}), tensor(kI32, {})}), "mul: out is i32, which cannot take a result in f32");
  EXPECT_EQ(of(ops::kCast, {f32({}), kF16, f32({})}), "cast: out is f32, but the result is f16");
  EXPECT_EQ(of(ops::kAdd, {tensor(kI8, {}), tensor(kI8, {}), Scalar(0.5), f32({})}),
            "add: alpha is f64, which cannot be cast to the result's i8");
  EXPECT_EQ(of(ops::kIsClose, {f32({}), tensor(kF16, {}), {}, {}, {}, flags({})},
               &acl::entries_of(ops::kIsClose).c_entries[0]),
            "aclnnIsClose: self is f32 and other is f16; they must have the same dtype");
}

TEST_F(Messages, NameTheTolerance) {
  EXPECT_EQ(of(ops::kIsClose, {f32({}), f32({}), Scalar(-0.5), {}, {}, flags({})}),
            "is_close: rtol is -0.5; a tolerance must be at least 0");
  EXPECT_EQ(of(ops::kDataCompare, {f32({}), f32({}), Scalar(NAN), {}, f32({})}),
            "data_compare: atol is nan; a tolerance must be at least 0");
}

}  // namespace
}  // namespace tolera::test
