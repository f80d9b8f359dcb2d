// Lists, optional tensors, several outputs and portable dtypes, through the shared library.
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <vector>

#include "support/errors.h"
#include "tolera/ops.gen.h"
#include "tolera/plan.h"

namespace tolera {
namespace {

using test::error_of;
using Floats = std::vector<float>;
using Indices = std::vector<int64_t>;
using enum DType;

TEST(Functions, TakeListsIndicesAndMatrices) {
  const Floats x{1, 5, 3, 2};
  const View square(x.data(), {2, 2});
  Indices best(2);
  argmax(square, best, 1);
  EXPECT_EQ(best, (Indices{1, 0}));

  Floats out(5);
  cat({x, Indices{7}}, out);
  EXPECT_EQ(out, (Floats{1, 5, 3, 2, 7}));
  out.resize(2);
  index_select(x, 0, best, out);
  EXPECT_EQ(out, (Floats{5, 1}));
  matmul(square, Floats{1, 10}, out);
  EXPECT_EQ(out, (Floats{51, 23}));
}

TEST(Functions, TakeOptionalInputsAndOutputs) {
  Floats x{1, 5, 2, 3};
  const MutableView square(x.data(), {2, 2});
  Floats rstd(2);
  layer_norm(square, {2}, square, {}, Floats{10, 20}, 0, {}, rstd);
  EXPECT_EQ(x, (Floats{9, 21, 9, 21}));
  EXPECT_EQ(rstd, (Floats{0.5, 2}));
}

TEST(Functions, RefuseABadIndexAndWriteNothing) {
  Floats out{7, 7};
  for (const int64_t bad : {int64_t{-1}, int64_t{3}, INT64_MIN}) {
    EXPECT_EQ(error_of([&] {
                index_select(Floats(3), 0, Indices{0, bad}, out);
              }),
              "index_select: index holds " + std::to_string(bad) + ", which is outside [0, 3)");
  }
  EXPECT_EQ(error_of([&] {
              index_select(Floats(), 0, Indices{0, 0}, out);
            }),
            "index_select: index holds 0, which is outside [0, 0)");
  EXPECT_EQ(out, (Floats{7, 7}));
}

TEST(Functions, MayOverwriteTheirInputs) {
  Floats x{1, 2, 3, 4};
  const MutableView square(x.data(), {2, 2});
  matmul(square, square, square);
  EXPECT_EQ(x, (Floats{7, 10, 15, 22}));
  cat({View(x.data() + 1, {3}), View(x.data(), {1})}, x);
  EXPECT_EQ(x, (Floats{10, 15, 22, 7}));
  copy(square, View(x.data(), {2, 2}, {1, 2}));
  EXPECT_EQ(x, (Floats{10, 22, 15, 7}));
}

TEST(Functions, TakeDTypesThatNoChipDoes) {
  std::array<int16_t, 1> shorts{5};
  neg(shorts, shorts);
  EXPECT_EQ(shorts[0], -5);
  std::array<bool, 2> truths{};
  le(std::array<uint32_t, 2>{4'000'000'000, 1}, std::array<uint32_t, 2>{2, 2}, truths);
  EXPECT_EQ(truths, (std::array{false, true}));
  eq(std::array<uint16_t, 2>{65535, 1}, 65535, truths);
  EXPECT_EQ(truths, (std::array{true, false}));
  std::array<double, 2> doubles{NAN, INFINITY};
  nan_to_num(doubles, 0.1, 1e300, 0, doubles);
  EXPECT_EQ(doubles, (std::array{0.1, 1e300}));
  abs(std::array<std::complex<double>, 2>{{{3, 4}, {0, -1e300}}}, doubles);
  EXPECT_EQ(doubles, (std::array{5.0, 1e300}));
}

TEST(Plans, ChainOperatorsThatLowerThemselves) {
  PlanBuilder builder;
  const auto x = builder.input({kF32, {1, 2}});
  const auto rows = builder.apply("cat", {x, builder.apply("neg", {x}), 0});
  const auto signs = builder.apply("layer_norm", {rows, Dims{2}, 0});
  builder.output(builder.apply("matmul", {signs, rows}));
  const Plan plan = builder.build();
  const Floats in{1, 3};
  Floats out(4);
  std::vector<std::byte> workspace(plan.workspace_size());
  plan.run({{in.data(), {1, 2}}}, {{out.data(), {2, 2}}}, workspace);
  EXPECT_EQ(out, (Floats{-2, -6, 2, 6}));
}

TEST(Plans, ReadAnOutputThatIsInterleavedWithAnother) {
  PlanBuilder builder;
  const auto root = builder.apply("sqrt", {builder.input({kF32, {2}})});
  builder.output(root, {2});
  builder.output(builder.apply("neg", {root}), {2});
  Floats out(4);
  builder.build().run({Floats{4, 9}}, {{out.data(), {2}, {2}}, {out.data() + 1, {2}, {2}}});
  EXPECT_EQ(out, (Floats{2, -2, 3, -3}));
}

}  // namespace
}  // namespace tolera
