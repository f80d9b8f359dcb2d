// What lowering offers beyond the needs of the built-in operators, shown with operators that are defined here.
#include <gtest/gtest.h>

#include "ops/families.h"
#include "support/samples.h"

namespace tolera::test {
namespace {

using enum DType;
using ops::TensorRef;

// input - mean(input), through a temporary.
constexpr ops::OpDef kCentre{
    .name = "centre",
    .params = {ops::tensor("input"), ops::output("out")},
    .dtypes = kF64,
    .types = ops::first_dtype,
    .shape = ops::same_shape,
    .lower =
        [](const ops::Call& call, const ops::Types& types, ops::Lowering& steps) {
          const TensorRef input = tensor_named(call, "input");
          const TensorRef mean = steps.temporary(types.result, {});
          steps.apply(ops::kMean, {input, {}, {}, {}, mean});
          steps.apply(ops::kSub, {input, mean, {}, tensor_named(call, "out")});
        },
};

// Twice over, so that one operator's temporaries lie beside another's.
constexpr ops::OpDef kCentreAndDouble{
    .name = "centre_and_double",
    .params = kCentre.params,
    .dtypes = kF64,
    .types = ops::first_dtype,
    .shape = ops::same_shape,
    .lower =
        [](const ops::Call& call, const ops::Types& types, ops::Lowering& steps) {
          const TensorRef centred = steps.temporary(types.result, call.output()->shape);
          steps.apply(kCentre, {tensor_named(call, "input"), centred});
          steps.apply(ops::kMul, {centred, Scalar(2), tensor_named(call, "out")});
        },
};

TEST(Lowering, NestsOperatorsWithTemporaries) {
  Tensor x = Tensor::of(kF64, {1, 2, 6});
  Tensor out(kF64, {3});
  run_op(kCentreAndDouble, {&x, &out});
  EXPECT_EQ((std::vector{out.get(0), out.get(1), out.get(2)}), (std::vector<Value>{-4, -2, 6}));
}

// Each element's row-major position, from no input at all.
constexpr ops::OpDef kCount{
    .name = "count",
    .loop = ops::Loop::kCopy,
    .params = {ops::output("self")},
    .dtypes = {kI32, kI64, kF32},
    .types = ops::to_output_dtype,
    .shape = ops::shape_of_output,
    .takes_position = true,
};

TEST(Lowering, MapsMayBeGivenThePosition) {
  for_samples(kCount, Devices::kAll, [](Sample& sample) {
    int64_t next = 0;
    sample.check({}, {whole(sample.dtype(), sample.shape(0, 200'000), [&](const Dims&) { return Real(next++); })});
  });
}

// out[i, j] = input[i, 1 + 2 * j] + (1 + 2 * j)
constexpr ops::OpDef kOddColumns{
    .name = "odd_columns",
    .params = kCentre.params,
    .dtypes = kF64,
    .types = ops::first_dtype,
    .shape =
        +[](const ops::Call& call) {
          return Dims{call.inputs()[0].shape()[0], call.inputs()[0].shape()[1] / 2};
        },
    .lower =
        [](const ops::Call& call, const ops::Types& /*types*/, ops::Lowering& steps) {
          const TensorRef input = tensor_named(call, "input");
          const TensorRef out = tensor_named(call, "out");
          const TensorRef column = TensorRef::positions({input.shape[1]}, {1}).broadcast_to(input.shape);
          const auto odd = [&](const TensorRef& tensor) {
            return tensor.slice(1, 1, out.shape[1], 2).permuted({1, 0});
          };
          steps.apply(ops::kAdd, {odd(input), odd(column), {}, out.permuted({1, 0})});
        },
};

TEST(Lowering, TakesViewsOfArgumentsAndOfCoordinates) {
  for_samples(kOddColumns, Devices::kAll, [](Sample& sample) {
    Tensor* const x = sample.input(kF64, {sample.random.between(0, 5), sample.random.between(0, 40)});
    const auto sum = [&](const Dims& at) -> Real {
      return static_cast<double>(element_at(*x, {at[0], 1 + 2 * at[1]}).real()) + static_cast<double>(1 + 2 * at[1]);
    };
    sample.check({x}, {whole(kF64, {x->shape()[0], x->shape()[1] / 2}, sum)});
  });
}

// Zeros, and then out[i, index[i, j]] = source[i, j].
constexpr ops::OpDef kPlace{
    .name = "place",
    .params = {ops::tensor("source"), ops::tensor("index", ops::kIndices), ops::output("out")},
    .dtypes = ops::kNumbers,
    .types = ops::first_dtype,
    .shape = ops::same_shape,
    .lower =
        [](const ops::Call& call, const ops::Types& /*types*/, ops::Lowering& steps) {
          const TensorRef out = tensor_named(call, "out");
          steps.copy(TensorRef::constant(false), out);
          steps.scatter(tensor_named(call, "source"), 1, tensor_named(call, "index"), out);
        },
};

TEST(Lowering, ScattersAndTheLastWriteStays) {
  for_samples(kPlace, Devices::kOnlyCpu, [](Sample& sample) {
    const Dims shape{sample.random.between(0, 9), sample.random.between(0, 9)};
    Tensor* const source = sample.input(sample.dtype(), shape);
    Tensor* const index = sample.input(kI32, shape);
    for (int64_t i = 0; i < index->count(); ++i) index->set(i, sample.random.between(0, shape[1] - 1));
    const auto placed = [&](const Dims& at) {
      Value last;
      for (int64_t j = 0; j < shape[1]; ++j) {
        if (element_at(*index, {at[0], j}) == Value(at[1])) last = element_at(*source, {at[0], j});
      }
      return last;
    };
    sample.check({source, index}, {whole(source->dtype(), shape, placed)});
  });
}

}  // namespace
}  // namespace tolera::test
