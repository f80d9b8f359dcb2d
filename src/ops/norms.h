// Reductions of a function of each element.
#pragma once

#include <cmath>

#include "core/number.h"
#include "ops/arithmetic.h"
#include "ops/functions.h"
#include "ops/lowering.h"
#include "ops/predicates.h"
#include "ops/reduce.h"
#include "ops/unary.h"

namespace tolera::ops {

// Folds the axes that the call names.
inline void fold_as_called(const Call& call, const OpDef& reduction, const TensorRef& from, const TensorRef& to,
                           Lowering& steps) {
  const auto attributes = call.attributes<ReductionAttributes>();
  const Scalar keepdim(static_cast<bool>(attributes.keepdim));
  if (&reduction != &kReduceSum) return steps.apply(reduction, {from, attributes.dim.get(), keepdim, to});
  steps.apply(reduction, {from, attributes.dim.get(), keepdim, to.dtype, to});
}

inline void lower_nansum(const Call& call, const Types& /*types*/, Lowering& steps) {
  const TensorRef x = tensor_named(call, "input");
  const TensorRef numbers = steps.temporary(x.dtype, x.shape);
  steps.apply(kNanToNum, {x, Scalar(0.0), Scalar(INFINITY), Scalar(-INFINITY), numbers});
  fold_as_called(call, kReduceSum, numbers, tensor_named(call, "out"), steps);
}

inline constexpr OpDef kNansum{
    .name = "nansum",
    .doc = "reduce_sum, with NaN counted as 0.",
    .loop = Loop::kReduce,
    .params = {tensor("input"), kAxes, kKeepAxes, optional(dtype_choice("dtype")), output("out", kReals)},
    .dtypes = kReals,
    .types = summed,
    .out_dtype = OutDType::kResult,
    .shape = reduced,
    .lower = lower_nansum,
};

inline void lower_norm(const Call& call, const Types& /*types*/, Lowering& steps) {
  const double p = to_double(call.find("p")->value);
  const TensorRef x = tensor_named(call, "input");
  const TensorRef out = tensor_named(call, "out");
  const TensorRef terms = steps.temporary(DType::kF64, x.shape);
  const TensorRef total = steps.temporary(DType::kF64, out.shape);
  if (p == 0) {
    steps.apply(kNe, {x, Scalar(0), terms});
  } else if (p == 2) {
    steps.map({kMul}, {x, x}, terms, DType::kF64);
  } else {
    steps.map({kAbs}, {x}, terms, DType::kF64);
    if (p != 1 && !std::isinf(p)) steps.apply(kPow, {terms, Scalar(p), terms});
  }
  const OpDef& extreme = p > 0 ? kAmax : kAmin;
  fold_as_called(call, std::isinf(p) ? extreme : kReduceSum, terms, total, steps);
  if (p == 0 || p == 1 || std::isinf(p)) return steps.copy(total, out);
  if (p == 2) return steps.apply(kSqrt, {total, out});
  steps.apply(kPow, {total, Scalar(1 / p), out});
}

inline Types norm_types(const Call& call) {
  if (is_complex(call.find("p")->dtype)) call.fail(ErrorKind::kType, "p must be a real number");
  return {.result = to_floating(call).result};
}

inline constexpr OpDef kNorm{
    .name = "norm",
    .doc =
        "sum(abs(input)^p)^(1 / p) along the axes, computed in f64. An infinite p gives the largest or the smallest "
        "size, and 0 counts what is not zero.",
    .loop = Loop::kReduce,
    .params = {tensor("input"), with_default(scalar("p"), 2), kAxes, kKeepAxes, output("out", kFloats)},
    .dtypes = kReals,
    .types = norm_types,
    .shape = reduced,
    .lower = lower_norm,
};

inline constexpr const OpDef* kNormOps[] = {&kNansum, &kNorm};

}  // namespace tolera::ops
