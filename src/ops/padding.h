// Operators that extend axes at their ends.
#pragma once

#include <algorithm>

#include "core/layout.h"
#include "ops/elementwise.h"
#include "ops/lowering.h"

namespace tolera::ops {

// For each axis. A negative amount cuts.
struct Margins {
  Dims before;
  Dims after;
};

// From the first attribute, which has (before, after) pairs from the last axis on.
inline Margins listed_margins(const Call& call) {
  const Dims pad = call.attributes<Ints>().get();
  const int rank = first_shape(call).size();
  call.require(pad.size() % 2 == 0 && pad.size() <= 2 * rank,
               "the padding {} must be pairs, for at most each axis of input {}", pad, first_shape(call));
  Margins margins{Dims::filled(rank, 0), Dims::filled(rank, 0)};
  for (int pair = 0; pair < pad.size() / 2; ++pair) {
    margins.before[rank - 1 - pair] = pad[2 * pair];
    margins.after[rank - 1 - pair] = pad[2 * pair + 1];
  }
  return margins;
}

inline Dims with_margins(const Call& call, Dims shape, const Margins& margins) {
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int64_t cut =
        checked_sum(call, std::min<int64_t>(margins.before[axis], 0), std::min<int64_t>(margins.after[axis], 0));
    call.require(cut >= -shape[axis], "the padding cuts more than the {} elements of axis {}", shape[axis], axis);
    shape[axis] = checked_sum(call, checked_sum(call, shape[axis], margins.before[axis]), margins.after[axis]);
  }
  return shape;
}

inline Dims padded_shape(const Call& call) { return with_margins(call, first_shape(call), listed_margins(call)); }

// Writes each element of `to` once.
inline void copy_padded(TensorRef from, TensorRef to, const Margins& margins, const TensorRef& value, Lowering& steps) {
  for (int axis = 0; axis < to.shape.size(); ++axis) {
    const int64_t before = std::max<int64_t>(margins.before[axis], 0);
    const int64_t after = std::max<int64_t>(margins.after[axis], 0);
    const int64_t kept = to.shape[axis] - before - after;
    if (before > 0) steps.copy(value, to.slice(axis, 0, before));
    if (after > 0) steps.copy(value, to.slice(axis, before + kept, after));
    to = to.slice(axis, before, kept);
    from = from.slice(axis, before - margins.before[axis], kept);
  }
  steps.copy(from, to);
}

inline void lower_constant_pad(const Call& call, const Types& /*types*/, Lowering& steps) {
  copy_padded(tensor_named(call, "input"), tensor_named(call, "out"), listed_margins(call),
              tensor_named(call, "value", false), steps);
}

inline constexpr OpDef kConstantPadNd = rearrangement(
    "constant_pad_nd",
    "Surrounds input with value. pad has (before, after) pairs, starting from the last axis. A negative amount cuts.",
    {tensor("input"), ints("pad"), with_default(scalar("value"), 0), output("out")}, padded_shape, lower_constant_pad);

inline Dims reflected_shape(const Call& call) {
  const Margins margins = listed_margins(call);
  const Dims shape = first_shape(call);
  for (int axis = 0; axis < shape.size(); ++axis) {
    for (const int64_t amount : {margins.before[axis], margins.after[axis]}) {
      call.require(amount == 0 || (amount > 0 && amount < shape[axis]), "axis {} of input {} cannot mirror {} elements",
                   axis, shape, amount);
    }
  }
  return padded_shape(call);
}

inline void copy_reflected(const TensorRef& from, const TensorRef& to, const Margins& margins, int axis,
                           Lowering& steps) {
  if (axis == from.shape.size()) return steps.copy(from, to);
  const int64_t size = from.shape[axis];
  const int64_t before = margins.before[axis];
  const int64_t after = margins.after[axis];
  copy_reflected(from, to.slice(axis, before, size), margins, axis + 1, steps);
  if (before > 0)
    copy_reflected(from.slice(axis, before, before, -1), to.slice(axis, 0, before), margins, axis + 1, steps);
  if (after > 0)
    copy_reflected(from.slice(axis, size - 2, after, -1), to.slice(axis, before + size, after), margins, axis + 1,
                   steps);
}

inline void lower_reflection(const Call& call, const Types& /*types*/, Lowering& steps) {
  copy_reflected(tensor_named(call, "input"), tensor_named(call, "out"), listed_margins(call), 0, steps);
}

// Each mirrored axis triples the number of copies.
template <int kMostAxes>
Dims reflected_shape_up_to(const Call& call) {
  const Dims pad = call.attributes<Ints>().get();
  call.require(pad.size() <= 2 * kMostAxes, "the padding {} may mirror at most {} of the axes", pad, kMostAxes);
  return reflected_shape(call);
}

inline constexpr OpDef kReflectionPad1d =
    rearrangement("reflection_pad1d",
                  "Extends the last axis by (left, right), mirroring about its end elements without repeating them.",
                  {tensor("input"), ints("padding"), output("out")}, reflected_shape_up_to<1>, lower_reflection);

inline constexpr std::string_view kPadModes[] = {"constant", "reflect"};

inline bool reflects(const Call& call) { return call.attributes<std::array<int64_t, 2>>()[1] != 0; }

inline constexpr OpDef kPad = rearrangement(
    "pad", "constant_pad_nd, or with mode \"reflect\", reflection_pad1d on each of up to three axes.",
    {tensor("input"), ints("pad"), with_default(choice("mode", kPadModes), 0), with_default(scalar("value"), 0),
     output("out")},
    +[](const Call& call) { return reflects(call) ? reflected_shape_up_to<3>(call) : padded_shape(call); },
    [](const Call& call, const Types& types, Lowering& steps) {
      if (reflects(call)) return lower_reflection(call, types, steps);
      lower_constant_pad(call, types, steps);
    });

inline constexpr const OpDef* kPaddingOps[] = {&kPad, &kConstantPadNd, &kReflectionPad1d};

}  // namespace tolera::ops
