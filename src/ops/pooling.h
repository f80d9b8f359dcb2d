// Operators on the windows of images, and resizing.
#pragma once

#include "ops/reduce.h"
#include "ops/rounding.h"
#include "ops/windows.h"

namespace tolera::ops {

inline Windows unfolded_windows(const Call& call) {
  require_rank(call, "input", 3, 4);
  const auto [size, dilation, padding, stride] = call.attributes<std::array<Ints, 4>>();
  return {call, 2, size.get(), stride.get(), padding.get(), dilation.get()};
}

inline Dims unfolded_shape(const Call& call) {
  const Windows windows = unfolded_windows(call);
  const Dims shape = first_shape(call);
  const int64_t rows = checked_product(call, shape[shape.size() - 3], checked_count(call, windows.size));
  return joined_dims(front_dims(shape, shape.size() - 3), {rows, checked_count(call, windows.counts(call, shape))});
}

inline void lower_unfold(const Call& call, const Types& /*types*/, Lowering& steps) {
  const Windows windows = unfolded_windows(call);
  const TensorRef from = windows.by_place_in_window(windows.over(call, tensor_named(call, "input"), false, steps));
  const int channels = from.shape.size() - 5;
  const Dims sizes = back_dims(from.shape, 5);
  steps.copy(from,
             tensor_named(call, "out").split(channels + 1, back_dims(sizes, 2)).split(channels, front_dims(sizes, 3)));
}

inline constexpr OpDef kUnfold =
    rearrangement("unfold",
                  "The windows of input [n, c, h, w] as the columns of [n, c * kh * kw, windows], with zeros for the "
                  "padding. n may be left out. A list is (height, width), or one number for both.",
                  {tensor("input"), ints("kernel_size"), optional(ints("dilation")), optional(ints("padding")),
                   optional(ints("stride")), output("out")},
                  unfolded_shape, lower_unfold);

inline Windows pooling_windows(const Call& call, const Dims& dilation, bool ceil_mode) {
  require_rank(call, "input", 3, 4);
  const auto [size, stride, padding] = call.attributes<std::array<Ints, 3>>();
  Windows windows(call, 2, size.get(), stride.get().empty() ? size.get() : stride.get(), padding.get(), dilation);
  windows.rounds_up = ceil_mode;
  for (int axis = 0; axis < 2; ++axis) {
    call.require(windows.padding[axis] <= windows.size[axis] / 2, "padding {} is over half of the kernel's size {}",
                 windows.padding, windows.size);
    call.require(back_dims(first_shape(call), 2)[axis] > 0, "input {} has empty images", first_shape(call));
  }
  return windows;
}

template <Windows (*kWindowsOf)(const Call&)>
Dims pooled_shape(const Call& call) {
  const Dims shape = first_shape(call);
  const Dims counts = kWindowsOf(call).counts(call, shape);
  return joined_dims(front_dims(shape, shape.size() - 2), counts);
}

inline Windows largest_windows(const Call& call) {
  struct MaxPoolAttributes {
    Ints size, stride, padding, dilation;
    Flag ceil_mode;
  };
  const auto attributes = call.attributes<MaxPoolAttributes>();
  return pooling_windows(call, attributes.dilation.get(), attributes.ceil_mode);
}

inline void lower_max_pool(const Call& call, const Types& /*types*/, Lowering& steps) {
  const TensorRef windows = largest_windows(call).over(call, tensor_named(call, "input"), -INFINITY, steps);
  steps.apply(kAmax, {windows, Dims{-2, -1}, {}, tensor_named(call, "out")});
}

inline constexpr OpDef kMaxPool2d{
    .name = "max_pool2d",
    .doc =
        "The largest element of each window over the last two axes. NaN wins. A list is (height, width), or one number "
        "for both. The default stride is kernel_size.",
    .loop = Loop::kRows,
    .params = {tensor("input"), ints("kernel_size"), optional(ints("stride")), optional(ints("padding")),
               optional(ints("dilation")), flag("ceil_mode"), output("out")},
    .dtypes = kFloats | kIntegers,
    .types = first_dtype,
    .out_dtype = OutDType::kResult,
    .shape = pooled_shape<largest_windows>,
    .lower = lower_max_pool,
};

struct AvgPoolAttributes {
  Ints size, stride, padding;
  Flag ceil_mode;
  Flag count_include_pad;
  Ints divisor_override;
};

inline Windows averaged_windows(const Call& call) {
  return pooling_windows(call, {}, call.attributes<AvgPoolAttributes>().ceil_mode);
}

inline TensorRef window_sums(const TensorRef& windows, Lowering& steps) {
  TensorRef sums = steps.temporary(DType::kF64, front_dims(windows.shape, windows.shape.size() - 2));
  steps.apply(kReduceSum, {windows, Dims{-2, -1}, {}, DType::kF64, sums});
  return sums;
}

// How many elements each window has: the same windows, over an image of ones.
inline TensorRef window_divisors(const Call& call, Lowering& steps) {
  const auto attributes = call.attributes<AvgPoolAttributes>();
  for (const int64_t divisor : attributes.divisor_override.get()) {
    if (divisor != 0) return TensorRef::constant(divisor);
  }
  const Windows windows = averaged_windows(call);
  const Dims image = back_dims(first_shape(call), 2);
  const Margins around = windows.margins(call, image);
  TensorRef ones = steps.temporary(DType::kBool, with_margins(call, image, around));
  const TensorRef view = windows.view_of(ones, windows.counts(call, image));
  steps.copy(TensorRef::constant(false), ones);
  for (int axis = 0; axis < 2; ++axis) {
    const int64_t padding = windows.padding[axis];
    const int64_t padded = std::min(image[axis] + 2 * padding, ones.shape[axis]);
    ones = attributes.count_include_pad ? ones.slice(axis, 0, padded) : ones.slice(axis, padding, image[axis]);
  }
  steps.copy(TensorRef::constant(true), ones);
  return window_sums(view, steps);
}

inline void lower_avg_pool(const Call& call, const Types& /*types*/, Lowering& steps) {
  const TensorRef sums =
      window_sums(averaged_windows(call).over(call, tensor_named(call, "input"), false, steps), steps);
  steps.map({kDiv}, {sums, window_divisors(call, steps)}, tensor_named(call, "out"), DType::kF64);
}

inline constexpr OpDef kAvgPool2d{
    .name = "avg_pool2d",
    .doc =
        "The mean of each window over the last two axes, computed in f64. A list is (height, width), or one number for "
        "both. The default stride is kernel_size. A divisor_override of 0 is none.",
    .loop = Loop::kRows,
    .params = {tensor("input"), ints("kernel_size"), optional(ints("stride")), optional(ints("padding")),
               flag("ceil_mode"), with_default(flag("count_include_pad"), 1), optional(integer("divisor_override")),
               output("out", kFloats)},
    .dtypes = kFloats,
    .types = first_dtype,
    .shape = pooled_shape<averaged_windows>,
    .lower = lower_avg_pool,
};

inline Dims resized_shape(const Call& call) {
  require_rank(call, "input", 3, 4);
  const Dims shape = first_shape(call);
  const Dims size = per_axis(call, "output_size", call.attributes<Ints>().get(), 2, 0, 1);
  call.require(checked_count(call, joined_dims(back_dims(shape, 2), size)) > 0, "input {} has empty images", shape);
  return joined_dims(front_dims(shape, shape.size() - 2), size);
}

inline void resize_axis(const TensorRef& from, int axis, const TensorRef& to, Lowering& steps) {
  const int64_t length = to.shape[axis];
  const TensorRef sources = steps.temporary(DType::kI64, {length});
  steps.apply(kFloorDivide, {TensorRef::positions({length}, {from.shape[axis]}), Scalar(length), sources});
  steps.gather(from, axis, sources.split(0, joined_dims({length}, Dims::filled(to.shape.size() - 1 - axis, 1))), to);
}

inline void lower_upsample(const Call& call, const Types& types, Lowering& steps) {
  const TensorRef x = tensor_named(call, "input");
  const TensorRef out = tensor_named(call, "out");
  const int last = x.shape.size() - 1;
  const TensorRef widened = steps.temporary(types.result, joined_dims(front_dims(x.shape, last), {out.shape[last]}));
  resize_axis(x, last, widened, steps);
  resize_axis(widened, last - 1, out, steps);
}

inline constexpr OpDef kUpsampleNearest2d{
    .name = "upsample_nearest2d",
    .doc =
        "Resizes the last two axes to output_size. Position p reads position floor(p * old size / new size), computed "
        "exactly.",
    .loop = Loop::kGather,
    .params = {tensor("input"), ints("output_size"), output("out")},
    .dtypes = kAllDTypes,
    .types = first_dtype,
    .out_dtype = OutDType::kResult,
    .shape = resized_shape,
    .lower = lower_upsample,
};

inline constexpr const OpDef* kPoolingOps[] = {&kUnfold, &kMaxPool2d, &kAvgPool2d, &kUpsampleNearest2d};

}  // namespace tolera::ops
