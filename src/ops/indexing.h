// Operators that pick and join slices. They need no functor.
#pragma once

#include "ops/elementwise.h"
#include "ops/lowering.h"

namespace tolera::ops {

struct Axis {
  int64_t dim;
};

inline int chosen_axis(const Call& call) { return checked_axis(call, call.attributes<Axis>().dim); }

inline Dims joined_shape(const Call& call) {
  const Call::Input& first = call.inputs()[0];
  if (first.shape().empty()) call.fail(ErrorKind::kValue, "{} has rank 0, so no axis to join along", first.label());
  const int axis = chosen_axis(call);
  Dims shape = first.shape();
  int64_t length = 0;
  for (const Call::Input& part : call.inputs()) {
    if (part.shape().size() == shape.size()) shape[axis] = part.shape()[axis];
    if (part.shape() != shape) {
      call.fail(ErrorKind::kValue, "{} {} and {} {} may differ only along axis {}", first.label(), first.shape(),
                part.label(), part.shape(), axis);
    }
    if (__builtin_add_overflow(length, shape[axis], &length)) call.fail(ErrorKind::kValue, "the result is too large");
  }
  shape[axis] = length;
  return shape;
}

inline void lower_cat(const Call& call, const Types& /*types*/, Lowering& steps) {
  const int axis = chosen_axis(call);
  const TensorRef out = tensor_named(call, "out");
  int64_t start = 0;
  for (const Call::Input& part : call.inputs()) {
    steps.copy(TensorRef::of(part), out.slice(axis, start, part.shape()[axis]));
    start += part.shape()[axis];
  }
}

inline constexpr OpDef kCat{
    .name = "cat",
    .doc = "Joins the tensors along dim. They promote to one dtype, and have the same size on every other axis.",
    .loop = Loop::kCopy,
    .params = {tensor_list("tensors"), with_default(integer("dim"), 0), output("out")},
    .dtypes = kAllDTypes,
    .types = all_promoted,
    .shape = joined_shape,
    .lower = lower_cat,
};

inline Dims selected_shape(const Call& call) {
  const Dims& index = call.inputs()[1].shape();
  if (index.size() > 1) call.fail(ErrorKind::kValue, "index is {}; it must have rank 0 or 1", index);
  const int64_t count = index.empty() ? 1 : index[0];
  const int axis = chosen_axis(call);
  Dims shape = call.inputs()[0].shape();
  if (shape.empty() && count != 1) call.fail(ErrorKind::kValue, "index is {}, but a tensor of rank 0 takes one", index);
  if (!shape.empty()) shape[axis] = count;
  return shape;
}

inline void lower_index_select(const Call& call, const Types& /*types*/, Lowering& steps) {
  // A last axis of size 1 gives a tensor of rank 0 an axis to select along.
  const int rank = call.output()->shape.size();
  const TensorRef out = tensor_named(call, "out").with_new_axis(rank);
  const int axis = chosen_axis(call);
  Dims along_axis = Dims::filled(rank + 1, 1);
  along_axis[axis] = out.shape[axis];
  const TensorRef index = tensor_named(call, "index").reshaped(along_axis);
  steps.gather(tensor_named(call, "input").with_new_axis(rank), axis, index, out);
}

inline constexpr OpDef kIndexSelect{
    .name = "index_select",
    .doc = "The slices of input along dim that index lists. An index that is negative or too large is an error.",
    .loop = Loop::kGather,
    .params = {tensor("input"), integer("dim"), tensor("index", kIndices), output("out")},
    .dtypes = kAllDTypes,
    .types = first_dtype,
    .out_dtype = OutDType::kResult,
    .shape = selected_shape,
    .lower = lower_index_select,
};

inline constexpr const OpDef* kIndexingOps[] = {&kCat, &kIndexSelect};

}  // namespace tolera::ops
