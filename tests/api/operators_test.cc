// The generated functions, plans and outside operators, through the shared library.
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <vector>

#include "support/errors.h"
#include "tolera/extend.h"
#include "tolera/ops.gen.h"
#include "tolera/plan.h"

namespace tolera {
namespace {

using test::error_of;
using Floats = std::vector<float>;
using enum DType;

TEST(Functions, TakeViewsScalarsAndDefaults) {
  const Floats x{1, 4, 9, 16};
  Floats out(4);
  sqrt({x.data(), {2, 2}, {1, 2}}, {out.data(), {2, 2}});
  EXPECT_EQ(out, (Floats{1, 3, 2, 4}));
  add(out, 10, out);
  add(out, x, out, -1);
  EXPECT_EQ(out, (Floats{10, 9, 3, -2}));

  std::array<bool, 4> close{};
  is_close(x, 4.00001, close);
  EXPECT_EQ(close, (std::array{false, true, false, false}));
  is_close(x, {x.data(), {1}}, close, 0, 8);
  EXPECT_EQ(close, (std::array{true, true, true, false}));

  std::array<double, 2> sums{};
  reduce_sum({x.data(), {2, 2}}, sums, {0}, false, kF64);
  EXPECT_EQ(sums, (std::array<double, 2>{10, 20}));
}

TEST(Functions, ReturnSingleValues) {
  const Floats x{1, 2, 3};
  EXPECT_TRUE(equal(x, std::vector<int64_t>{1, 2, 3}));
  EXPECT_FALSE(equal(x, Floats{1, 2}));
  EXPECT_EQ(data_compare(x, Floats{1.0001F, NAN, 4}), 1);
}

TEST(Functions, RefuseNullDataUnlessEmpty) {
  const Floats x{1};
  EXPECT_EQ(error_of([&] { equal(x, View(nullptr, kF32, {1})); }),
            "equal: other has shape [1], but its data pointer is null");
  EXPECT_TRUE(equal(Floats(), Floats()));
}

Floats run(const Plan& plan, const Floats& x, size_t count) {
  Floats out(count);
  // Misaligned, and between guard bytes.
  std::vector<std::byte> memory(plan.workspace_size() + 2, std::byte{0xff});
  plan.run({x}, {out}, std::span(memory).subspan(1, plan.workspace_size()));
  EXPECT_TRUE(memory.front() == std::byte{0xff} && memory.back() == std::byte{0xff});
  return out;
}

TEST(Plans, ReuseDeadTemporaries) {
  constexpr int64_t kCount = 1024;
  PlanBuilder builder;
  auto value = builder.input({kF32, {kCount}});
  for (int i = 0; i < 10; ++i) {
    const auto wide = builder.apply("add", {builder.apply("cast", {value, kF64}), 1});
    value = builder.apply("cast", {wide, kF32});
    builder.apply("expand", {value, Dims{1000, kCount}});
  }
  builder.output(value);
  const Plan plan = builder.build();
  EXPECT_LT(plan.workspace_size(), kCount * (8 + 4) + 64);
  EXPECT_EQ(run(plan, Floats(kCount, 5), kCount), Floats(kCount, 15));
}

TEST(Plans, KeepTemporariesThatAreStillNeeded) {
  PlanBuilder builder;
  const auto x = builder.input({kF32, {3}});
  const auto doubled = builder.apply("mul", {x, 2});
  const auto shifted = builder.apply("add", {doubled, 1});
  const auto mean = builder.apply("mean", {shifted, Dims{0}, true});
  const auto centred = builder.apply("sub", {mean, shifted});
  builder.output(builder.apply("mul", {centred, doubled}));
  EXPECT_EQ(run(builder.build(), {1, 2, 3}, 3), (Floats{4, 0, -12}));
}

TEST(Plans, OutputsMayBeStridedReadAgainOrInputs) {
  PlanBuilder builder;
  const auto x = builder.input({kF32, {2}});
  const auto root = builder.apply("sqrt", {x});
  builder.output(builder.apply("neg", {root}));
  builder.output(root, {2});
  builder.output(x);
  const Plan plan = builder.build();
  Floats negated(2);
  Floats roots(3);
  Floats copied(2);
  plan.run({Floats{4, 9}}, {negated, {roots.data(), {2}, {2}}, copied});
  EXPECT_EQ(negated, (Floats{-2, -3}));
  EXPECT_EQ(roots, (Floats{2, 0, 3}));
  EXPECT_EQ(copied, (Floats{4, 9}));
}

TEST(Plans, NameTheirMistakes) {
  PlanBuilder builder;
  const auto x = builder.input({kF32, {2}});
  EXPECT_EQ(error_of([&] { builder.build(); }), "plan: no output was declared");
  EXPECT_EQ(error_of([&] { builder.apply("add", {x}); }), "add: other is required");
  EXPECT_EQ(error_of([&] { builder.apply("neg", {x, x}); }), "neg: takes at most 1 arguments, but got 2");
  EXPECT_EQ(error_of([&] { PlanBuilder().apply("neg", {x}); }), "plan: the value comes from another builder");
  builder.output(builder.apply("neg", {builder.apply("neg", {x})}));
  const Plan plan = builder.build();
  Floats out{7, 7};
  std::array<std::byte, 8> workspace{};
  EXPECT_EQ(error_of([&] { plan.run({Floats(2)}, {out}, workspace); }),
            "plan: the workspace has 8 bytes, but 127 are needed");
  EXPECT_EQ(error_of([&] { plan.run({Floats(3)}, {out}); }),
            "plan: input 0 is f32 [3] with strides [1], but was declared f32 [2] with strides [1]");
  EXPECT_EQ(error_of([&] { plan.run({}, {out}); }), "plan: takes 1 inputs, but got 0");
  EXPECT_EQ(out, (Floats{7, 7}));
}

TEST(OutsideOperators, PromoteBroadcastAndTakeAttributes) {
  register_elementwise("clamp_scaled", "", {"x", "low", "high"}, {{"scale", 2}},
                       [](auto x, auto low, auto high, double scale) { return std::clamp(x, low, high) * scale; });
  const std::vector<int32_t> x{-5, 1, 7};
  Floats out(3);
  call("clamp_scaled", {x, 0, Floats{2.5}}, out);
  EXPECT_EQ(out, (Floats{0, 2, 5}));

  // 1, 3 and 0.5 in f16; the results are 2, 3 and 2.
  std::array<uint16_t, 3> halves{0x3c00, 0x4200, 0x3800};
  const MutableView f16(halves.data(), kF16, {3});
  call("clamp_scaled", {View(f16), 2, 4, 1}, f16);
  EXPECT_EQ(halves, (std::array<uint16_t, 3>{0x4000, 0x4200, 0x4000}));
}

TEST(OutsideOperators, MayGiveBoolAndJoinPlans) {
  register_elementwise("is_whole", "", {"x"}, [](auto x) { return std::trunc(x) == x; });
  PlanBuilder builder;
  const auto x = builder.input({kF32, {3}});
  const auto whole = builder.apply("is_whole", {x});
  EXPECT_EQ(builder.layout_of(whole).dtype, kBool);
  builder.output(builder.apply("mul", {x, whole}));
  EXPECT_EQ(run(builder.build(), {1, 2.5, 3}, 3), (Floats{1, 0, 3}));
}

TEST(OutsideOperators, NeedNamesOfTheirOwn) {
  const auto identity = [](auto x) { return x; };
  EXPECT_EQ(error_of([&] { register_elementwise("sqrt", "", {"x"}, identity); }),
            "an operator named 'sqrt' already exists");
  EXPECT_EQ(error_of([&] { register_elementwise("a\"b", "", {"x"}, identity); }),
            "register_elementwise: the name 'a\"b' is not an identifier");
}

}  // namespace
}  // namespace tolera
