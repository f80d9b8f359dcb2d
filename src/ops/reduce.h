// Operators that fold axes away.
#pragma once

#include <limits>

#include "ops/elementwise.h"

namespace tolera::ops {

// An empty list of axes means all of them.
inline constexpr Param kAxes = optional(ints("dim"));
inline constexpr Param kKeepAxes = flag("keepdim");

inline constexpr OpDef kAll{
    .name = "all",
    .doc = "Whether every element along the axes is nonzero.",
    .loop = Loop::kReduce,
    .params = {input("self"), kAxes, kKeepAxes, output("out", kBool | DType::kU8)},
    .dtypes = kNumbers,
    .types = truth_values,
    .shape = reduced,
    .when_empty = 1,
};

inline constexpr OpDef kAny{
    .name = "any",
    .doc = "Whether some element along the axes is nonzero.",
    .loop = Loop::kReduce,
    .params = {input("self"), kAxes, kKeepAxes, output("out", kBool | DType::kU8)},
    .dtypes = kNumbers,
    .types = truth_values,
    .shape = reduced,
    .when_empty = 0,
};

inline constexpr OpDef kReduceSum{
    .name = "reduce_sum",
    .doc = "The sum along the axes, after converting to dtype. Floats add up in f64 and round once; integers wrap.",
    .loop = Loop::kReduce,
    .params = {input("self"), kAxes, kKeepAxes, optional(dtype_choice("dtype")), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = summed,
    .out_dtype = OutDType::kResult,
    .shape = reduced,
    .when_empty = 0,
};

inline constexpr OpDef kProd{
    .name = "prod",
    .doc =
        "The product along dim, or of all elements, after converting to dtype. Floats multiply in f64 and round once; "
        "integers wrap.",
    .loop = Loop::kReduce,
    .params = {input("input"), optional(integer("dim")), kKeepAxes, optional(dtype_choice("dtype")),
               output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = summed,
    .shape = reduced,
    .when_empty = 1,
};

inline constexpr OpDef kMean{
    .name = "mean",
    .doc = "The mean along the axes, after converting to dtype. That of no elements is NaN.",
    .loop = Loop::kReduce,
    .params = {input("self"), kAxes, kKeepAxes, optional(dtype_choice("dtype")), output("out", kNumbers - kBool)},
    .dtypes = kNumbers - kBool,
    .types = averaged,
    .shape = reduced,
    .when_empty = std::numeric_limits<double>::quiet_NaN(),
};

inline constexpr OpDef kAmax{
    .name = "amax",
    .doc = "The largest element along the axes. NaN wins.",
    .loop = Loop::kReduce,
    .params = {input("self"), kAxes, kKeepAxes, output("out")},
    .dtypes = kReals,
    .types = same_dtype,
    .out_dtype = OutDType::kResult,
    .shape = reduced,
};

inline constexpr OpDef kAmin{
    .name = "amin",
    .doc = "The smallest element along the axes. NaN wins.",
    .loop = Loop::kReduce,
    .params = {input("self"), kAxes, kKeepAxes, output("out")},
    .dtypes = kReals,
    .types = same_dtype,
    .out_dtype = OutDType::kResult,
    .shape = reduced,
};

inline constexpr OpDef kMax{
    .name = "max",
    .doc = "The largest of all elements. NaN wins.",
    .loop = Loop::kReduce,
    .params = {input("self"), output("out", kReals)},
    .dtypes = kReals,
    .types = same_dtype,
    .shape = reduced,
    .kernels_of = "amax",
};

inline constexpr OpDef kMin{
    .name = "min",
    .doc = "The smallest of all elements. NaN wins.",
    .loop = Loop::kReduce,
    .params = {input("self"), output("out", kReals)},
    .dtypes = kReals,
    .types = same_dtype,
    .shape = reduced,
    .kernels_of = "amin",
};

inline constexpr OpDef kArgmax{
    .name = "argmax",
    .doc = "The position of the first largest element along dim, or without dim in row-major order. NaN wins.",
    .loop = Loop::kReduce,
    .params = {tensor("input"), optional(integer("dim")), kKeepAxes, output("out", kIndices)},
    .dtypes = kReals | kFloat8s,
    .types = to_position,
    .shape = reduced,
    .takes_position = true,
};

inline constexpr const OpDef* kReduceOps[] = {&kAll,  &kAny,  &kReduceSum, &kProd, &kMean,
                                              &kAmax, &kAmin, &kMax,       &kMin,  &kArgmax};

}  // namespace tolera::ops
