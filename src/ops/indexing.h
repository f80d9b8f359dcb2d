// Operators that pick and join slices. They need no functor.
#pragma once

#include "core/layout.h"
#include "ops/elementwise.h"
#include "ops/lowering.h"

namespace tolera::ops {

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
    length = checked_sum(call, length, shape[axis]);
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

// That of the slices of the tensor `name` which the call's index lists.
inline Dims slices_shape(const Call& call, std::string_view name) {
  const Dims& index = call.shape_of("index");
  if (index.size() > 1) call.fail(ErrorKind::kValue, "index is {}; it must have rank 0 or 1", index);
  const int64_t count = index.empty() ? 1 : index[0];
  Dims shape = call.shape_of(name);
  const int axis = checked_axis(call, call.attributes<int64_t>(), name, shape);
  if (shape.empty() && count != 1) call.fail(ErrorKind::kValue, "index is {}, but a tensor of rank 0 takes one", index);
  if (!shape.empty()) shape[axis] = count;
  return shape;
}

// The call's index, along the axis of a tensor that has gained a last one of size 1. That gives rank 0 an axis too.
inline TensorRef index_along(const Call& call, int axis, int rank) {
  const TensorRef index = tensor_named(call, "index");
  Dims shape = Dims::filled(rank + 1, 1);
  shape[axis] = element_count(index.shape);
  return index.reshaped(shape);
}

inline TensorRef with_spare_axis(const Call& call, std::string_view name) {
  const TensorRef tensor = tensor_named(call, name);
  return tensor.with_new_axis(tensor.shape.size());
}

inline void lower_index_select(const Call& call, const Types& /*types*/, Lowering& steps) {
  const int axis = chosen_axis(call);
  steps.gather(with_spare_axis(call, "input"), axis, index_along(call, axis, first_shape(call).size()),
               with_spare_axis(call, "out"));
}

inline constexpr OpDef kIndexSelect{
    .name = "index_select",
    .doc = "The slices of input along dim that index lists. An index that is negative or too large is an error.",
    .loop = Loop::kGather,
    .params = {tensor("input"), integer("dim"), tensor("index", kIndices), output("out")},
    .dtypes = kAllDTypes,
    .types = first_dtype,
    .out_dtype = OutDType::kResult,
    .shape = +[](const Call& call) { return slices_shape(call, "input"); },
    .lower = lower_index_select,
};

inline Dims shape_with_source(const Call& call, std::string_view name) {
  const Dims slices = slices_shape(call, name);
  const Call::Input& source = *call.find("source");
  call.require(source.shape() == slices, "source is {}, but index lists slices of {} that are {}", source.shape(), name,
               slices);
  if (const DType own = call.find(name)->dtype; source.dtype != own) {
    call.fail(ErrorKind::kType, "source is {} and {} is {}; they must have the same dtype", source.dtype, name, own);
  }
  return call.shape_of(name);
}

inline void scatter_slices(const Call& call, const TensorRef& from, std::string_view name, Lowering& steps) {
  const Dims& shape = call.shape_of(name);
  const int axis = checked_axis(call, call.attributes<int64_t>(), name, shape);
  const Dims slices = joined_dims(slices_shape(call, name), {1});
  steps.scatter(from.broadcast_to(slices), axis, index_along(call, axis, shape.size()), with_spare_axis(call, name));
}

inline constexpr OpDef kIndexCopyInPlace{
    .name = "index_copy_",
    .doc =
        "Slice i of source along dim overwrites slice index[i] of self; the last of several stays. The cost follows "
        "source alone. An index that is negative or too large is an error.",
    .loop = Loop::kScatter,
    .params = {output("self"), integer("dim"), tensor("index", kIndices), tensor("source")},
    .dtypes = kAllDTypes,
    .types = to_output_dtype,
    .shape = +[](const Call& call) { return shape_with_source(call, "self"); },
    .lower = [](const Call& call, const Types& /*types*/,
                Lowering& steps) { scatter_slices(call, with_spare_axis(call, "source"), "self", steps); },
};

inline constexpr OpDef kIndexCopy{
    .name = "index_copy",
    .doc = "index_copy_ on a copy of input.",
    .loop = Loop::kScatter,
    .params = {tensor("input"), integer("dim"), tensor("index", kIndices), tensor("source"), output("out")},
    .dtypes = kAllDTypes,
    .types = first_dtype,
    .out_dtype = OutDType::kResult,
    .shape = +[](const Call& call) { return shape_with_source(call, "input"); },
    .lower =
        [](const Call& call, const Types& /*types*/, Lowering& steps) {
          steps.copy(tensor_named(call, "input"), tensor_named(call, "out"));
          scatter_slices(call, with_spare_axis(call, "source"), "out", steps);
        },
};

inline Dims shape_with_index(const Call& call) {
  slices_shape(call, "input");
  return first_shape(call);
}

inline void lower_index_fill(const Call& call, const Types& types, Lowering& steps) {
  const TensorRef value = steps.temporary(types.result, {});
  steps.copy(tensor_named(call, "value"), value);
  steps.copy(tensor_named(call, "input"), tensor_named(call, "out"));
  scatter_slices(call, value, "out", steps);
}

inline constexpr OpDef kIndexFill{
    .name = "index_fill",
    .doc =
        "A copy of input, with value in the slices along dim that index lists. A negative index counts from the end, "
        "and one out of range is an error.",
    .loop = Loop::kScatter,
    .params = {tensor("input"), integer("dim"), tensor("index", kIndices), scalar("value"), output("out")},
    .dtypes = kAllDTypes,
    .types = first_dtype,
    .out_dtype = OutDType::kResult,
    .shape = shape_with_index,
    .takes_negative_indices = true,
    .lower = lower_index_fill,
};

inline constexpr const OpDef* kIndexingOps[] = {&kCat, &kIndexSelect, &kIndexCopy, &kIndexCopyInPlace, &kIndexFill};

}  // namespace tolera::ops
