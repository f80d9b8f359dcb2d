// Convolution, as a product of the weights with the unfolded input.
#pragma once

#include "ops/arithmetic.h"
#include "ops/products.h"
#include "ops/windows.h"

namespace tolera::ops {

struct ConvolutionAttributes {
  Ints stride;
  Ints padding;
  Ints dilation;
  Flag transposed;
  Ints output_padding;
  int64_t groups;
};

inline Windows convolution_windows(const Call& call) {
  const auto attributes = call.attributes<ConvolutionAttributes>();
  const Dims& weight = call.shape_of("weight");
  const int rank = weight.size() - 2;
  return {call,
          rank,
          back_dims(weight, rank),
          attributes.stride.get(),
          attributes.padding.get(),
          attributes.dilation.get()};
}

inline Dims transposed_sizes(const Call& call, const Windows& windows) {
  const Dims extra = per_axis(call, "output_padding", call.attributes<ConvolutionAttributes>().output_padding.get(),
                              windows.rank(), 0, 0);
  Dims sizes = back_dims(first_shape(call), windows.rank());
  for (int axis = 0; axis < windows.rank(); ++axis) {
    call.require(extra[axis] < std::max(windows.stride[axis], windows.dilation[axis]),
                 "output_padding {} must be under the stride or the dilation", extra);
    call.require(sizes[axis] > 0, "input {} is empty along an axis that is convolved", first_shape(call));
    const int64_t spread = checked_product(call, sizes[axis] - 1, windows.stride[axis]);
    const int64_t whole = checked_sum(call, checked_sum(call, spread, windows.reach(call, axis)), extra[axis] + 1);
    sizes[axis] = whole - checked_product(call, 2, windows.padding[axis]);
    call.require(sizes[axis] > 0, "padding {} leaves nothing of the result", windows.padding);
  }
  return sizes;
}

inline Dims convolved_shape(const Call& call) {
  require_rank(call, "input", 3, 5);
  const Dims shape = first_shape(call);
  require_rank(call, "weight", shape.size(), shape.size());
  const Dims& weight = call.shape_of("weight");
  const auto attributes = call.attributes<ConvolutionAttributes>();
  const int64_t groups = attributes.groups;
  call.require(groups > 0 && weight[0] % groups == 0, "weight {} does not fall into {} groups", weight, groups);
  const int64_t taken = attributes.transposed ? weight[0] : checked_product(call, weight[1], groups);
  const int64_t given = attributes.transposed ? checked_product(call, weight[1], groups) : weight[0];
  call.require(shape[1] == taken, "input {} has {} channels, but weight {} in {} groups takes {}", shape, shape[1],
               weight, groups, taken);
  if (const Call::Input* bias = call.find("bias")) {
    call.require(bias->shape() == Dims{given}, "bias is {}, but the result has {} channels", bias->shape(), given);
  }
  const Windows windows = convolution_windows(call);
  return joined_dims({shape[0], given},
                     attributes.transposed ? transposed_sizes(call, windows) : windows.counts(call, shape));
}

// A transposed convolution is a plain one with a flipped kernel, over the input spread out by the stride.
inline TensorRef spread_windows(const Call& call, Windows windows, Lowering& steps) {
  const TensorRef x = tensor_named(call, "input");
  const Dims counts = back_dims(call.output()->shape, windows.rank());
  Dims shape = x.shape;
  for (int axis = 0; axis < windows.rank(); ++axis) {
    shape[2 + axis] = checked_sum(call, counts[axis] + 2 * windows.padding[axis], windows.reach(call, axis));
  }
  TensorRef spread = steps.temporary(x.dtype, shape);
  steps.copy(TensorRef::constant(false), spread);
  TensorRef places = spread;
  for (int axis = 0; axis < windows.rank(); ++axis) {
    places =
        places.slice(2 + axis, windows.reach(call, axis), x.shape[2 + axis], std::exchange(windows.stride[axis], 1));
    spread = spread.slice(2 + axis, windows.padding[axis], shape[2 + axis] - windows.padding[axis]);
  }
  steps.copy(x, places);
  return windows.view_of(spread, counts);
}

// As [groups, output channels, input channels * places in a window].
inline TensorRef weight_matrices(const Call& call, Lowering& steps) {
  const auto attributes = call.attributes<ConvolutionAttributes>();
  TensorRef weight = tensor_named(call, "weight");
  weight = weight.split(0, {attributes.groups, weight.shape[0] / attributes.groups});
  if (attributes.transposed) {
    weight = weight.swapped(1, 2);
    for (int axis = 3; axis < weight.shape.size(); ++axis) weight = weight.flipped(axis);
  }
  const int64_t depth = element_count(back_dims(weight.shape, weight.shape.size() - 2));
  return dense(weight, steps).viewed_as({attributes.groups, weight.shape[1], depth});
}

inline void lower_convolution(const Call& call, const Types& types, Lowering& steps) {
  const auto attributes = call.attributes<ConvolutionAttributes>();
  const Windows windows = convolution_windows(call);
  const TensorRef out = tensor_named(call, "out");
  const TensorRef weights = weight_matrices(call, steps);
  const TensorRef view = attributes.transposed ? spread_windows(call, windows, steps)
                                               : windows.over(call, tensor_named(call, "input"), false, steps);
  const int64_t places = element_count(back_dims(out.shape, windows.rank()));
  const TensorRef columns = dense(windows.by_place_in_window(view), steps);
  const TensorRef sums = steps.temporary(at_least_f32(types.result), out.shape);
  steps.apply(kMatmul, {weights, columns.viewed_as({out.shape[0], attributes.groups, weights.shape[2], places}),
                        sums.viewed_as({out.shape[0], attributes.groups, weights.shape[1], places})});
  const TensorRef bias = tensor_named(call, "bias");
  if (!bias.is_given()) return steps.copy(sums, out);
  steps.apply(kAdd, {sums, bias.split(0, joined_dims(bias.shape, Dims::filled(windows.rank(), 1))), {}, out});
}

inline constexpr OpDef kConvolution{
    .name = "convolution",
    .doc =
        "The cross-correlation of input [n, c, ...] with weight [out channels, c / groups, ...] over one to three "
        "axes, plus bias. If transposed, weight is [c, out channels / groups, ...]. A list has an entry for each axis, "
        "or one for all. The workspace holds the unfolded input.",
    .loop = Loop::kProduct,
    .params = {tensor("input"), tensor("weight"), optional(tensor("bias")), optional(ints("stride")),
               optional(ints("padding")), optional(ints("dilation")), flag("transposed"),
               optional(ints("output_padding")), with_default(integer("groups"), 1), output("out", kFloats)},
    .dtypes = kFloats,
    .types = promoted,
    .shape = convolved_shape,
    .lower = lower_convolution,
};

inline constexpr const OpDef* kConvolutionOps[] = {&kConvolution};

}  // namespace tolera::ops
