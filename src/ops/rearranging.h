// Operators that copy a tensor into another order or shape.
#pragma once

#include <algorithm>

#include "core/layout.h"
#include "ops/logic.h"
#include "ops/lowering.h"
#include "ops/predicates.h"

namespace tolera::ops {

struct Span {
  int64_t start;
  int64_t length;
  int64_t step;
};

inline Span chosen_span(const Call& call) {
  struct SliceAttributes {
    int64_t dim;
    Ints start;
    Ints end;
    int64_t step;
  };
  require_rank(call, "input", 1);
  const auto attributes = call.attributes<SliceAttributes>();
  call.require(attributes.step > 0, "step is {}; it must be at least 1", attributes.step);
  const int64_t size = first_shape(call)[chosen_axis(call)];
  const auto bound = [&](const Dims& given, int64_t otherwise) {
    if (given.empty()) return otherwise;
    return std::clamp<int64_t>(given[0] < 0 ? given[0] + size : given[0], 0, size);
  };
  const int64_t start = bound(attributes.start.get(), 0);
  const int64_t end = std::max(bound(attributes.end.get(), size), start);
  return {start, ceil_div(end - start, attributes.step), attributes.step};
}

inline Dims sliced_shape(const Call& call) {
  const Span span = chosen_span(call);
  Dims shape = first_shape(call);
  shape[chosen_axis(call)] = span.length;
  return shape;
}

inline void lower_slice(const Call& call, const Types& /*types*/, Lowering& steps) {
  const Span span = chosen_span(call);
  steps.copy(tensor_named(call, "input").slice(chosen_axis(call), span.start, span.length, span.step),
             tensor_named(call, "out"));
}

inline constexpr OpDef kSlice =
    rearrangement("slice", "A copy of [start:end:step] along dim, as Python reads that. step is at least 1.",
                  {tensor("input"), with_default(integer("dim"), 0), optional(integer("start")),
                   optional(integer("end")), with_default(integer("step"), 1), output("out")},
                  sliced_shape, lower_slice);

inline Dims chosen_order(const Call& call) {
  const Dims given = call.attributes<Ints>().get();
  call.require(given.size() == first_shape(call).size(), "dims {} must name each axis of input {}", given,
               first_shape(call));
  Dims axes;
  for (const int64_t each : given) {
    const int axis = checked_axis(call, each);
    call.require(std::count(axes.begin(), axes.end(), axis) == 0, "dims {} names axis {} twice", given, axis);
    axes.push_back(axis);
  }
  return axes;
}

inline constexpr OpDef kPermute = rearrangement(
    "permute", "A copy whose axis i is axis dims[i] of input.", {tensor("input"), ints("dims"), output("out")},
    +[](const Call& call) { return permute(first_shape(call), chosen_order(call)); },
    [](const Call& call, const Types& /*types*/, Lowering& steps) {
      steps.copy(tensor_named(call, "input").permuted(chosen_order(call)), tensor_named(call, "out"));
    });

// The first of the axes that merge, and their sizes.
inline std::pair<int, Dims> merged_axes(const Call& call) {
  const auto given = call.attributes<std::array<int64_t, 2>>();
  const int first = checked_axis(call, given[0]);
  const int last = checked_axis(call, given[1]);
  call.require(first <= last, "start_dim {} comes after end_dim {}", given[0], given[1]);
  const Dims shape = first_shape(call);
  return {first, shape.empty() ? shape : back_dims(front_dims(shape, last + 1), last + 1 - first)};
}

inline Dims flattened_shape(const Call& call) {
  const auto [first, sizes] = merged_axes(call);
  const Dims shape = first_shape(call);
  const Dims front = joined_dims(front_dims(shape, first), {checked_count(call, sizes)});
  return joined_dims(front, back_dims(shape, shape.size() - first - sizes.size()));
}

inline constexpr OpDef kFlatten = rearrangement(
    "flatten", "A copy in which the axes from start_dim to end_dim are one, in row-major order.",
    {tensor("input"), with_default(integer("start_dim"), 0), with_default(integer("end_dim"), -1), output("out")},
    flattened_shape, [](const Call& call, const Types& /*types*/, Lowering& steps) {
      const auto [first, sizes] = merged_axes(call);
      steps.copy(tensor_named(call, "input"), tensor_named(call, "out").split(first, sizes));
    });

// The input's shape, with as many leading axes of size 1 as the repeats need.
inline Dims tile_shape(const Call& call) {
  const Dims repeats = call.attributes<Ints>().get();
  const Dims own = first_shape(call);
  call.require(repeats.size() >= own.size(), "repeats {} has fewer entries than input {} has axes", repeats, own);
  return joined_dims(Dims::filled(repeats.size() - own.size(), 1), own);
}

inline Dims repeated_shape(const Call& call) {
  const Dims repeats = call.attributes<Ints>().get();
  Dims shape = tile_shape(call);
  for (int axis = 0; axis < shape.size(); ++axis) {
    call.require(repeats[axis] >= 0, "repeats {} has a negative entry", repeats);
    shape[axis] = checked_product(call, shape[axis], repeats[axis]);
  }
  return shape;
}

inline void lower_repeat(const Call& call, const Types& /*types*/, Lowering& steps) {
  const Dims repeats = call.attributes<Ints>().get();
  TensorRef from = tensor_named(call, "input").reshaped(tile_shape(call));
  TensorRef to = tensor_named(call, "out");
  for (int axis = repeats.size() - 1; axis >= 0; --axis) {
    if (repeats[axis] == 1) continue;
    to = to.split(axis, {repeats[axis], from.shape[axis]});
    from = from.with_new_axis(axis);
  }
  steps.copy(from, to);
}

inline constexpr OpDef kRepeat =
    rearrangement("repeat", "The whole tensor, repeats[i] times along axis i: a b becomes a b a b.",
                  {tensor("input"), ints("repeats"), output("out")}, repeated_shape, lower_repeat);

struct InterleaveAttributes {
  int64_t repeats;
  Ints dim;
  Ints output_size;
};

// The axis that grows, and the input's sizes that it covers.
inline std::pair<int, Dims> interleaved_axis(const Call& call) {
  const Dims dim = call.attributes<InterleaveAttributes>().dim.get();
  const int axis = dim.empty() ? 0 : checked_axis(call, dim[0]);
  const Dims shape = first_shape(call);
  return {axis, dim.empty() || shape.empty() ? shape : Dims{shape[axis]}};
}

inline Dims interleaved_shape(const Call& call) {
  const auto attributes = call.attributes<InterleaveAttributes>();
  call.require(attributes.repeats >= 0, "repeats is {}; it must be at least 0", attributes.repeats);
  const auto [axis, sizes] = interleaved_axis(call);
  const int64_t length = checked_product(call, checked_count(call, sizes), attributes.repeats);
  for (const int64_t size : attributes.output_size.get())
    call.require(size == length, "output_size is {}, but the axis gets {}", size, length);
  Dims shape = first_shape(call);
  if (sizes.size() != 1) return {length};
  shape[axis] = length;
  return shape;
}

inline void lower_repeat_interleave(const Call& call, const Types& /*types*/, Lowering& steps) {
  const auto [axis, sizes] = interleaved_axis(call);
  const TensorRef to = tensor_named(call, "out").split(axis, joined_dims(sizes, {call.attributes<int64_t>()}));
  steps.copy(tensor_named(call, "input").with_new_axis(axis + sizes.size()), to);
}

inline constexpr OpDef kRepeatInterleave = rearrangement(
    "repeat_interleave",
    "Each element repeats times in turn along dim, or else of the flattened tensor: a b becomes a a b b. output_size "
    "must be the resulting length.",
    {tensor("input"), integer("repeats"), optional(integer("dim")), optional(integer("output_size")), output("out")},
    interleaved_shape, lower_repeat_interleave);

struct RollAttributes {
  Ints shifts;
  Ints dims;
};

inline Dims rolled_shape(const Call& call) {
  const Dims shifts = call.attributes<RollAttributes>().shifts.get();
  const Dims dims = call.attributes<RollAttributes>().dims.get();
  call.require(shifts.size() == std::max(dims.size(), 1),
               "shifts {} needs one entry for each of dims {}, or one without them", shifts, dims);
  for (const int64_t axis : dims) checked_axis(call, axis);
  return first_shape(call);
}

// `shifts` has one for each axis from `axis` on, from 0 to less than its size.
inline void copy_rolled(const TensorRef& from, const TensorRef& to, const Dims& shifts, int axis, Lowering& steps) {
  if (axis == shifts.size()) return steps.copy(from, to);
  const int64_t shift = shifts[axis];
  const int64_t rest = from.shape[axis] - shift;
  copy_rolled(from.slice(axis, 0, rest), to.slice(axis, shift, rest), shifts, axis + 1, steps);
  if (shift > 0) copy_rolled(from.slice(axis, rest, shift), to.slice(axis, 0, shift), shifts, axis + 1, steps);
}

inline void lower_roll(const Call& call, const Types& types, Lowering& steps) {
  const Dims shifts = call.attributes<RollAttributes>().shifts.get();
  const Dims dims = call.attributes<RollAttributes>().dims.get();
  const TensorRef from = tensor_named(call, "input");
  const TensorRef to = tensor_named(call, "out");
  const auto cyclic = [](int64_t shift, int64_t size) { return shift % size + (shift % size < 0 ? size : 0); };
  if (dims.empty() || from.shape.empty()) {
    const int64_t count = element_count(from.shape);
    const TensorRef flat = steps.temporary(types.result, {count});
    const TensorRef rolled = steps.temporary(types.result, {count});
    steps.copy(from, flat.viewed_as(from.shape));
    copy_rolled(flat, rolled, {cyclic(shifts[0], count)}, 0, steps);
    return steps.copy(rolled.viewed_as(from.shape), to);
  }
  Dims by_axis = Dims::filled(from.shape.size(), 0);
  for (int i = 0; i < dims.size(); ++i) {
    const int axis = checked_axis(call, dims[i]);
    const int64_t size = from.shape[axis];
    by_axis[axis] = cyclic(by_axis[axis] - size + cyclic(shifts[i], size), size);
  }
  copy_rolled(from, to, by_axis, 0, steps);
}

inline constexpr OpDef kRoll =
    rearrangement("roll", "The element at i moves to (i + shift) mod n on each of dims, or else in row-major order.",
                  {tensor("input"), ints("shifts"), optional(ints("dims")), output("out")}, rolled_shape, lower_roll);

inline Dims matrices_shape(const Call& call) {
  require_rank(call, "input", 2);
  return first_shape(call);
}

// A mask that is true where `comparison` holds between column - row and `diagonal`.
inline TensorRef triangle_mask(const Dims& shape, const OpDef& comparison, int64_t diagonal, Lowering& steps) {
  TensorRef mask = steps.temporary(DType::kBool, back_dims(shape, 2));
  steps.apply(comparison, {TensorRef::positions(mask.shape, {-1, 1}), Scalar(diagonal), mask});
  return mask;
}

template <const OpDef& kComparison>
constexpr OpDef triangle(std::string_view name, std::string_view doc) {
  const auto lower = [](const Call& call, const Types& /*types*/, Lowering& steps) {
    const TensorRef x = tensor_named(call, "input");
    const TensorRef mask = triangle_mask(x.shape, kComparison, call.attributes<int64_t>(), steps);
    steps.apply(kWhere, {mask, x, Scalar(false), tensor_named(call, "out")});
  };
  OpDef op = rearrangement(name, doc, {tensor("input"), with_default(integer("diagonal"), 0), output("out")},
                           matrices_shape, lower);
  op.dtypes = kNumbers;
  return op;
}

inline constexpr OpDef kTril = triangle<kLe>(
    "tril", "In the last two axes, keeps the elements with column - row <= diagonal, and has zeros elsewhere.");
inline constexpr OpDef kTriu = triangle<kGe>(
    "triu", "In the last two axes, keeps the elements with column - row >= diagonal, and has zeros elsewhere.");

inline constexpr const OpDef* kRearrangingOps[] = {&kSlice, &kPermute, &kFlatten, &kRepeat, &kRepeatInterleave,
                                                   &kRoll,  &kTril,    &kTriu};

}  // namespace tolera::ops
