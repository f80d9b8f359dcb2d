// Every kind of parameter, and what the operators that see indices say of a wrong call.
#include <gtest/gtest.h>

#include <deque>

#include "acl/entries/entries.h"
#include "ops/families.h"
#include "plan/plan.h"
#include "render/operators.h"
#include "support/errors.h"

namespace tolera::test {
namespace {

using enum DType;

constexpr std::string_view kModes[] = {"floor", "ceil"};

constexpr ops::OpDef kPool{
    .name = "pool",
    .params = {ops::tensor("input"), ops::ints("size"), optional(ops::ints("stride")),
               with_default(ops::choice("mode", kModes), 1), ops::text("layout"), ops::integer("seed"),
               ops::flag("pad"), with_default(ops::number("scale"), 0.5), optional(ops::dtype_choice("dtype")),
               ops::output("out")},
    .dtypes = kF32,
};

struct PoolAttributes {
  ops::Ints size;
  ops::Ints stride;
  int64_t mode;
  ops::Text layout;
  int64_t seed;
  ops::Flag pad;
  double scale;
  ops::ChosenDType dtype;
};

class Signatures : public testing::Test {
 protected:
  const Layout* tensor(const Dims& shape, DType dtype = kF32) { return &layouts_.emplace_back(dtype, shape); }

  std::vector<ops::Argument> pool(const ops::Argument& mode, const ops::Argument& seed) {
    return {tensor({}), Dims{2, 3}, Dims{4}, mode, std::string_view("NCHW"), seed, Scalar(true), {}, kF16, {}};
  }

  static std::string refusal(const ops::OpDef& op, const std::vector<ops::Argument>& arguments) {
    return error_of([&] { plan::make_plan(op, arguments); });
  }

 private:
  std::deque<Layout> layouts_;
};

TEST_F(Signatures, EveryAttributeReachesItsMember) {
  const std::vector<ops::Argument> arguments = pool(std::string_view("floor"), Scalar(INT64_MAX - 1));
  const auto attributes = ops::Call(kPool, arguments).attributes<PoolAttributes>();
  EXPECT_TRUE(attributes.size.get() == (Dims{2, 3}));
  EXPECT_TRUE(attributes.stride.get() == Dims{4});
  EXPECT_EQ(attributes.mode, 0);
  EXPECT_EQ(attributes.layout.get(), "NCHW");
  EXPECT_EQ(attributes.seed, INT64_MAX - 1);
  EXPECT_TRUE(attributes.pad);
  EXPECT_EQ(attributes.scale, 0.5);
  EXPECT_TRUE(attributes.dtype.get() == kF16);
  EXPECT_EQ(ops::Call(kPool, pool({}, Scalar(0))).attributes<PoolAttributes>().mode, 1);
  EXPECT_EQ(render::signature_of(kPool),
            "pool(input, size, stride=[], mode=\"ceil\", layout, seed, pad=false, scale=0.5, dtype=inferred) -> out");
}

TEST_F(Signatures, EnumsAndIntegersAreChecked) {
  EXPECT_EQ(refusal(kPool, pool(std::string_view("up"), Scalar(0))),
            "pool: mode is 'up'; known values: 'floor' (0), 'ceil' (1)");
  EXPECT_EQ(refusal(kPool, pool(Scalar(2), Scalar(0))), "pool: mode is 2; known values: 'floor' (0), 'ceil' (1)");
  EXPECT_EQ(refusal(kPool, pool({}, Scalar(0.5))), "pool: seed must be an integer");
  EXPECT_EQ(refusal(kPool, pool({}, Scalar(UINT64_MAX))), "pool: seed does not fit in a signed 64-bit integer");
}

TEST_F(Signatures, APrototypeMayReorderRetypeAndAddParameters) {
  const acl::Prototype prototype{.name = "aclnnPool",
                                 .parameters = "out, float scale, const aclTensor* mask, int8_t cube"};
  const acl::CEntry entry(kPool, {}, prototype);
  ASSERT_EQ(entry.parameters.size(), 4U);
  EXPECT_TRUE(entry.parameters[0].position == 9 && entry.parameters[0].is_written);
  EXPECT_TRUE(entry.parameters[1].position == 7 && entry.parameters[1].type == "float");
  EXPECT_TRUE(entry.parameters[2].position == acl::CParameter::kUnused && entry.parameters[2].may_be_null);
  EXPECT_TRUE(entry.parameters[3].position == acl::CParameter::kUnused && !entry.parameters[3].may_be_null);
  EXPECT_THROW(acl::CEntry(kPool, {}, {.name = "aclnnPool", .parameters = "inptu"}), std::logic_error);
}

TEST_F(Signatures, ListsNameTheirMembers) {
  const auto cat = [&](const ops::TensorList& parts, int dim = 0) {
    return refusal(ops::kCat, {parts, Scalar(dim), tensor({2})});
  };
  EXPECT_EQ(cat({}), "cat: tensors is empty; it needs at least one tensor");
  EXPECT_EQ(cat({tensor({})}), "cat: tensors[0] has rank 0, so no axis to join along");
  EXPECT_EQ(cat({tensor({2})}, 1), "cat: axis 1 is outside [-1, 0] for tensors[0] [2]");
  EXPECT_EQ(cat({tensor({1, 2}), tensor({1, 3})}),
            "cat: tensors[0] [1, 2] and tensors[1] [1, 3] may differ only along axis 0");
  EXPECT_EQ(cat({tensor({1}), tensor({1}, kU32)}), "cat: tensors[1] u32 has no common dtype with the f32 before it");
  EXPECT_EQ(cat({tensor({INT64_MAX}, kU8), tensor({1}, kU8)}), "cat: the result is too large");
}

TEST_F(Signatures, ShapesMustFit) {
  EXPECT_EQ(refusal(ops::kMatmul, {tensor({2, 3}), tensor({4, 2}), tensor({2, 2})}),
            "matmul: input [2, 3] and other [4, 2] cannot be multiplied: their inner sizes differ");
  EXPECT_EQ(refusal(ops::kMatmul, {tensor({2, 1, 1}), tensor({3, 1, 1}), tensor({})}),
            "matmul: input [2, 1, 1] and other [3, 1, 1] cannot be multiplied: their leading axes do not broadcast");
  EXPECT_EQ(refusal(ops::kIndexSelect, {tensor({2}), Scalar(0), tensor({1, 1}, kI64), tensor({1})}),
            "index_select: index is [1, 1]; it must have rank 0 or 1");
  EXPECT_EQ(refusal(ops::kArgmax, {tensor({0}), {}, {}, tensor({}, kI64)}),
            "argmax: input [0] has no elements along axis 0, so there is no result");
  EXPECT_EQ(refusal(ops::kArgmax, {tensor({3'000'000'000}), {}, {}, tensor({}, kI32)}),
            "argmax: out is i32, which cannot count 3000000000 elements");

  const Layout* const x = tensor({2, 3});
  EXPECT_EQ(refusal(ops::kLayerNorm, {x, Dims{2}, {}, {}, {}, x, {}, {}}),
            "layer_norm: normalized_shape [2] must list one or more last sizes of input [2, 3]");
  EXPECT_EQ(refusal(ops::kLayerNorm, {x, Dims{3}, {}, tensor({1}), {}, x, {}, {}}),
            "layer_norm: bias is [1], but normalized_shape is [3]");
  EXPECT_EQ(refusal(ops::kLayerNorm, {x, Dims{3}, {}, {}, {}, x, {}, tensor({3})}),
            "layer_norm: rstd is [3], but the result is [2, 1]");
}

}  // namespace
}  // namespace tolera::test
