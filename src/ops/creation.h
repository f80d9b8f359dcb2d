// Operators that make a tensor from numbers alone. Without dtype, the result has that of out.
#pragma once

#include <cmath>

#include "core/layout.h"
#include "core/number.h"
#include "ops/arithmetic.h"
#include "ops/lowering.h"

namespace tolera::ops {

inline constexpr Param kOptionalDType = optional(dtype_choice("dtype"));

inline Types created_as(const Call& call, ChosenDType chosen, DType otherwise = DType::kF32) {
  return {.result = checked_choice(call, chosen.get(), call.output() != nullptr ? call.output()->dtype : otherwise)};
}

inline Dims checked_sizes(const Call& call, const Dims& shape) {
  for (const int64_t size : shape) call.require(size >= 0, "the result's shape {} has a negative size", shape);
  return shape;
}

struct OnesAttributes {
  Ints size;
  ChosenDType dtype;
};

inline constexpr OpDef kOnes{
    .name = "ones",
    .doc = "A tensor of ones; by default in f32.",
    .loop = Loop::kCopy,
    .params = {ints("size"), kOptionalDType, output("out")},
    .dtypes = kAllDTypes,
    .types = [](const Call& call) { return created_as(call, call.attributes<OnesAttributes>().dtype); },
    .out_dtype = OutDType::kResult,
    .shape = +[](const Call& call) { return checked_sizes(call, call.attributes<Ints>().get()); },
    .lower = [](const Call& call, const Types& /*types*/,
                Lowering& steps) { steps.copy(TensorRef::constant(true), tensor_named(call, "out")); },
};

struct EyeAttributes {
  int64_t n;
  Ints m;
  ChosenDType dtype;
};

inline Dims eye_shape(const Call& call) {
  const auto attributes = call.attributes<EyeAttributes>();
  const Dims columns = attributes.m.get();
  return checked_sizes(call, {attributes.n, columns.empty() ? attributes.n : columns[0]});
}

inline void lower_eye(const Call& call, const Types& /*types*/, Lowering& steps) {
  TensorRef out = tensor_named(call, "out");
  steps.copy(TensorRef::constant(false), out);
  out.strides = {out.strides[0] + out.strides[1]};
  out.shape = {std::min(out.shape[0], out.shape[1])};
  steps.copy(TensorRef::constant(true), out);
}

inline constexpr OpDef kEye{
    .name = "eye",
    .doc = "n rows and m columns, or else n, with ones on the diagonal and zeros elsewhere; by default in f32.",
    .loop = Loop::kCopy,
    .params = {integer("n"), optional(integer("m")), kOptionalDType, output("out")},
    .dtypes = kNumbers,
    .types = [](const Call& call) { return created_as(call, call.attributes<EyeAttributes>().dtype); },
    .out_dtype = OutDType::kResult,
    .shape = eye_shape,
    .lower = lower_eye,
};

// out[i] = start + i * step
inline void add_progression(const Scalar& start, const Scalar& step, const TensorRef& out, DType compute,
                            Lowering& steps) {
  const TensorRef position = TensorRef::positions(out.shape, dense_strides(out.shape));
  steps.map({kAdd}, {TensorRef::constant(start), position, TensorRef::constant(step)}, out, compute);
}

inline void require_real_scalars(const Call& call) {
  for (const Call::Input& scalar : call.inputs()) {
    if (is_complex(scalar.dtype)) call.fail(ErrorKind::kType, "{} must be a real number", scalar.name);
  }
}

struct Range {
  Scalar start = 0;
  Scalar end = 0;
  Scalar step = 1;

  explicit Range(const Call& call) {
    require_real_scalars(call);
    const auto scalar_named = [&](std::string_view name) {
      return Scalar(call.find(name)->value, call.find(name)->dtype);
    };
    const bool has_end = call.find("end") != nullptr;
    if (has_end) start = scalar_named("start");
    end = scalar_named(has_end ? "end" : "start");
    step = scalar_named("step");
  }

  bool is_whole() const { return is_integral(start.dtype) && is_integral(end.dtype) && is_integral(step.dtype); }

  // How many steps fit, as the arithmetic of T sees it.
  template <class T>
  T length() const {
    const auto exact = [](const Scalar& scalar) {
      if (const auto* whole = std::get_if<int64_t>(&scalar.value)) return static_cast<T>(*whole);
      return static_cast<T>(to_double(scalar.value));
    };
    return std::ceil((exact(end) - exact(start)) / exact(step));
  }
};

inline Dims range_shape(const Call& call) {
  const Range range(call);
  const long double length = range.is_whole() ? range.length<long double>() : range.length<double>();
  call.require(length >= 0 && length < 0x1p62, "no range leads from {} to {} in steps of {}",
               to_string(range.start.value), to_string(range.end.value), to_string(range.step.value));
  if (call.output() != nullptr) {
    // A caller whose numbers are f32 has counted in f32.
    const auto given = static_cast<long double>(element_count(call.output()->shape));
    if (given == length || (range.step.dtype == DType::kF32 && given == range.length<float>()))
      return call.output()->shape;
  }
  return {static_cast<int64_t>(length)};
}

inline constexpr OpDef kArange{
    .name = "arange",
    .doc =
        "start + i * step, for as long as that is short of end. Without end, it counts from 0 to start. It is computed "
        "in i64 for integers and otherwise in f64; the default dtypes are i64 and f32. out may have any shape with as "
        "many elements.",
    .params = {scalar("start"), optional(scalar("end")), with_default(scalar("step"), 1), kOptionalDType,
               output("out")},
    .dtypes = kReals - kBool,
    .types =
        [](const Call& call) {
          return created_as(call, call.attributes<ChosenDType>(), Range(call).is_whole() ? DType::kI64 : DType::kF32);
        },
    .out_dtype = OutDType::kResult,
    .shape = range_shape,
    .lower =
        [](const Call& call, const Types& /*types*/, Lowering& steps) {
          const Range range(call);
          add_progression(range.start, range.step, tensor_named(call, "out"),
                          range.is_whole() ? DType::kI64 : DType::kF64, steps);
        },
};

struct LinspaceAttributes {
  int64_t steps;
  ChosenDType dtype;
};

// Each half counts from its own end, so that both ends are exact.
inline void lower_linspace(const Call& call, const Types& /*types*/, Lowering& steps) {
  const double start = to_double(call.find("start")->value);
  const double end = to_double(call.find("end")->value);
  const TensorRef out = tensor_named(call, "out");
  const int64_t count = out.shape[0];
  const auto gaps = static_cast<double>(std::max<int64_t>(count - 1, 1));
  const double step = std::isinf(end - start) ? end / gaps - start / gaps : (end - start) / gaps;
  add_progression(start, step, out.slice(0, 0, count - count / 2), DType::kF64, steps);
  add_progression(end, -step, out.flipped(0).slice(0, 0, count / 2), DType::kF64, steps);
}

inline Dims linspace_shape(const Call& call) {
  require_real_scalars(call);
  return checked_sizes(call, {call.attributes<int64_t>()});
}

inline constexpr OpDef kLinspace{
    .name = "linspace",
    .doc =
        "steps evenly spaced values from start to end, both included; one step gives start. They are computed in f64 "
        "and cast, by default to f32.",
    .params = {scalar("start"), scalar("end"), integer("steps"), kOptionalDType, output("out")},
    .dtypes = kReals - kBool,
    .types = [](const Call& call) { return created_as(call, call.attributes<LinspaceAttributes>().dtype); },
    .out_dtype = OutDType::kResult,
    .shape = linspace_shape,
    .lower = lower_linspace,
};

inline constexpr const OpDef* kCreationOps[] = {&kOnes, &kEye, &kArange, &kLinspace};

}  // namespace tolera::ops
