// Operators that walk along one axis in order: running totals, and sorting.
#pragma once

#include "ops/elementwise.h"
#include "ops/lowering.h"

namespace tolera::ops {

inline Dims shape_with_axis(const Call& call) {
  chosen_axis(call);
  return first_shape(call);
}

// With the call's axis last.
inline TensorRef rows_named(const Call& call, std::string_view name) {
  const TensorRef tensor = tensor_named(call, name);
  return tensor.is_given() ? tensor.reshaped(first_shape(call)).with_axis_last(chosen_axis(call)) : tensor;
}

struct AxisAndDType {
  int64_t dim;
  ChosenDType dtype;
};

inline Types running_types(const Call& call) {
  const DType own = call.inputs()[0].dtype;
  return {.result =
              checked_choice(call, call.attributes<AxisAndDType>().dtype.get(), is_integral(own) ? DType::kI64 : own)};
}

inline void lower_along_axis(const Call& call, const Types& types, Lowering& steps) {
  steps.rows({call.op()}, {rows_named(call, "input")}, {rows_named(call, "out")}, 1, types.result);
}

constexpr OpDef running_total(std::string_view name, std::string_view doc) {
  return {.name = name,
          .doc = doc,
          .loop = Loop::kRows,
          .params = {tensor("input"), integer("dim"), optional(dtype_choice("dtype")), output("out")},
          .dtypes = kNumbers,
          .types = running_types,
          .out_dtype = OutDType::kResult,
          .shape = shape_with_axis,
          .lower = lower_along_axis};
}

inline constexpr OpDef kCumsum = running_total(
    "cumsum", "The running sum along dim, after converting to dtype. Floats add up in f64; integers wrap.");
inline constexpr OpDef kCumprod = running_total(
    "cumprod", "The running product along dim, after converting to dtype. Floats multiply in f64; integers wrap.");

inline void add_sort(const Call& call, std::string_view indices, Lowering& steps) {
  const TensorRef x = rows_named(call, "input");
  const TensorRef positions = rows_named(call, indices);
  call.require(positions.dtype == DType::kI64 || x.shape.back() - 1 <= INT32_MAX,
               "{} is i32, which cannot count {} elements", indices, x.shape.back());
  steps.rows(Math::of(call), {x}, {positions, rows_named(call, "values")}, 1, x.dtype);
}

inline constexpr OpDef kSort{
    .name = "sort",
    .doc =
        "Sorts along dim; indices gets where each value came from. Equal values always keep their order. NaN counts as "
        "the largest.",
    .loop = Loop::kRows,
    .params = {tensor("input"), with_default(integer("dim"), -1), flag("descending"), flag("stable"), output("values"),
               further_output(
                   "indices",
                   [](const Call& call, const Types& /*types*/) { return Layout(DType::kI64, first_shape(call)); },
                   kIndices)},
    .dtypes = kReals,
    .types = first_dtype,
    .shape = shape_with_axis,
    .lower = [](const Call& call, const Types& /*types*/, Lowering& steps) { add_sort(call, "indices", steps); },
};

inline constexpr OpDef kArgsort{
    .name = "argsort",
    .doc = "The indices that sort gives.",
    .loop = Loop::kRows,
    .params = {tensor("input"), with_default(integer("dim"), -1), flag("descending"), flag("stable"),
               output("out", kIndices)},
    .dtypes = kReals,
    .types = [](const Call& /*call*/) { return Types{.result = DType::kI64}; },
    .shape = shape_with_axis,
    .kernels_of = "sort",
    .lower = [](const Call& call, const Types& /*types*/, Lowering& steps) { add_sort(call, "out", steps); },
};

inline constexpr const OpDef* kScanOps[] = {&kCumsum, &kCumprod, &kSort, &kArgsort};

}  // namespace tolera::ops
