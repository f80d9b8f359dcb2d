// The adapters of element-wise and indexing operators.
#include "acl/entries/adapters.h"
#include "core/layout.h"
#include "ops/elementwise.h"
#include "ops/lowering.h"
#include "ops/registry.h"

namespace tolera::acl {
namespace {

using namespace ops;

void require_result(const Call& call, const Dims& shape) {
  call.require(call.output()->shape == shape, "out is {}, but the result is {}", call.output()->shape, shape);
}

void multiply_each(const Call& call, const Types& /*types*/, Lowering& steps) {
  const int count = call.inputs().size() - 1;
  call.require(call.outputs().size() == count, "x has {} tensors, but out has {}", count, call.outputs().size());
  const TensorRef factor = tensor_named(call, "scalar");
  call.require(element_count(factor.shape) == 1, "scalar is {}; it must have one element", factor.shape);
  for (int i = 0; i < count; ++i) {
    steps.apply(built_in_op("mul"),
                {TensorRef::of(call.inputs()[i]), factor.reshaped({}), TensorRef::of(call.outputs()[i])});
  }
}

void draw_broadcast(const Call& call, const Types& /*types*/, Lowering& steps) {
  const Dims& shape = call.shape_of("self");
  const TensorRef probability = tensor_named(call, "probability");
  call.require(broadcast_pair(probability.shape, shape) == shape, "probability {} does not broadcast to self {}",
               probability.shape, shape);
  const auto [seed, offset] = call.attributes<std::array<int64_t, 2>>();
  steps.apply(built_in_op("bernoulli"),
              {probability.broadcast_to(shape), Scalar(seed), Scalar(offset), tensor_named(call, "out")});
}

void take(const Call& call, const Types& /*types*/, Lowering& steps) {
  require_rank(call, "input", 1);
  const int axis = chosen_axis(call);
  const TensorRef from = tensor_named(call, "input");
  const TensorRef index = tensor_named(call, "index");
  const TensorRef out = tensor_named(call, "out");
  if (out.dtype != from.dtype) call.fail(ErrorKind::kType, "out is {}, but the result is {}", out.dtype, from.dtype);
  const Dims inner = back_dims(from.shape, from.shape.size() - axis - 1);
  require_result(call, joined_dims(joined_dims(front_dims(from.shape, axis), index.shape), inner));
  // The axis that is picked from comes before those of the index, and has size 1 in the result.
  const Dims picked = joined_dims({from.shape[axis]}, Dims::filled(index.shape.size(), 1));
  steps.gather(from.split(axis, picked), axis, index.reshaped(joined_dims(index.shape, Dims::filled(inner.size(), 1))),
               out.with_new_axis(axis));
}

void fill_listed_slices(const Call& call, const Types& /*types*/, Lowering& steps) {
  struct Listed {
    int64_t dim;
    Ints index;
  };
  require_rank(call, "self", 1);
  const TensorRef self = tensor_named(call, "self");
  const auto listed = call.attributes<Listed>();
  const int axis = checked_axis(call, listed.dim, "self", self.shape);
  for (const int64_t index : listed.index.get()) {
    call.require(index >= 0 && index < self.shape[axis], "index holds {}, which is outside [0, {})", index,
                 self.shape[axis]);
    steps.copy(tensor_named(call, "value"), self.slice(axis, index, 1));
  }
}

void flatten_to_matrix(const Call& call, const Types& /*types*/, Lowering& steps) {
  const TensorRef from = tensor_named(call, "input");
  const int rank = from.shape.size();
  const int axis = call.attributes<int64_t>() == rank ? rank : chosen_axis(call);
  const Dims outer = front_dims(from.shape, axis);
  const Dims inner = back_dims(from.shape, rank - axis);
  require_result(call, {element_count(outer), element_count(inner)});
  steps.copy(from, tensor_named(call, "out").split(1, inner).split(0, outer));
}

}  // namespace

constexpr OpDef kMulEach{
    .name = "mul",
    .doc = "Multiplies each tensor of x by scalar, a tensor of one element, into the matching tensor of out.",
    .params = {tensor_list("x"), tensor("scalar"), output_list("out")},
    .dtypes = kNumbers,
    .lower = multiply_each,
};

constexpr OpDef kOnesInPlace{
    .name = "ones",
    .doc = "Sets every element of self to 1.",
    .params = {output("self")},
    .dtypes = kAllDTypes,
    .lower = [](const Call& call, const Types& /*types*/,
                Lowering& steps) { steps.copy(TensorRef::constant(true), tensor_named(call, "self")); },
};

constexpr OpDef kBroadcastBernoulli{
    .name = "bernoulli",
    .doc = "1 with the given probability, and otherwise 0. self gives only the shape, to which probability broadcasts.",
    .params = {tensor("self", kAllDTypes), tensor("probability"), integer("seed"), integer("offset"), output("out")},
    .dtypes = kFloats,
    .lower = draw_broadcast,
};

constexpr OpDef kTake{
    .name = "index_select",
    .doc =
        "The slices of input along dim that index lists. index may have any rank, and its axes take the place of dim. "
        "An index that is negative or too large is an error.",
    .params = {tensor("input"), integer("dim"), tensor("index", kIndices), output("out")},
    .dtypes = kAllDTypes,
    .lower = take,
};

constexpr OpDef kFillListedSlices{
    .name = "index_fill",
    .doc =
        "Sets the slices of self along dim that the host array index lists to value. An index that is negative or too "
        "large is an error.",
    .params = {output("self"), integer("dim"), ints("index"), scalar("value")},
    .dtypes = kAllDTypes,
    .lower = fill_listed_slices,
};

constexpr OpDef kFlattenToMatrix{
    .name = "flatten",
    .doc = "Copies input in row-major order to a matrix, whose rows count the axes before axis.",
    .params = {tensor("input"), integer("axis"), output("out")},
    .dtypes = kAllDTypes,
    .lower = flatten_to_matrix,
};

}  // namespace tolera::acl
