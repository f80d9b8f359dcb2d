// Operators that fold axes away.
#pragma once

#include <limits>

#include "ops/elementwise.h"

namespace tolera::ops {

// An empty list of axes means all of them.
inline constexpr Param kAxes = with_default(ints("dim"));
inline constexpr Param kKeepAxes = flag("keepdim");

inline constexpr OpDef kAll{
    .name = "all",
    .doc = "Whether every element along the axes is nonzero.",
    .loop = Loop::kReduce,
    .params = {input("self"), kAxes, kKeepAxes, output("out", kBool | DType::kU8)},
    .dtypes = kReals,
    .types = truth_values,
    .shape = reduced,
    .when_empty = 1,
    .c_entries = {{"aclnnAll", "aclnn_all.h"}},
    .by_name = {"ReduceAll"},
};

inline constexpr OpDef kAny{
    .name = "any",
    .doc = "Whether some element along the axes is nonzero.",
    .loop = Loop::kReduce,
    .params = {input("self"), kAxes, kKeepAxes, output("out", kBool)},
    .dtypes = kReals,
    .types = truth_values,
    .shape = reduced,
    .when_empty = 0,
    .c_entries = {{"aclnnAny", "aclnn_any.h"}},
    .by_name = {"ReduceAny"},
};

inline constexpr OpDef kReduceSum{
    .name = "reduce_sum",
    .doc = "The sum along the axes, after converting to dtype. Floats add up in f64 and round once; integers wrap.",
    .loop = Loop::kReduce,
    .params = {input("self"), kAxes, kKeepAxes, with_default(dtype_choice("dtype")), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = summed,
    .out_dtype = OutDType::kResult,
    .shape = reduced,
    .when_empty = 0,
    .c_entries = {{"aclnnReduceSum", "aclnn_reduce_sum.h"}},
    .by_name = {"ReduceSum"},
};

inline constexpr OpDef kMean{
    .name = "mean",
    .doc = "The mean along the axes, after converting to dtype. That of no elements is NaN.",
    .loop = Loop::kReduce,
    .params = {input("self"), kAxes, kKeepAxes, with_default(dtype_choice("dtype")), output("out", kNumbers - kBool)},
    .dtypes = kNumbers - kBool,
    .types = averaged,
    .shape = reduced,
    .when_empty = std::numeric_limits<double>::quiet_NaN(),
    .c_entries = {{"aclnnMean", "aclnn_mean.h"}},
    .by_name = {"ReduceMean"},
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
    .c_entries = {{"aclnnAmax", "aclnn_amax.h"}},
    .by_name = {"ReduceMax"},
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
    .c_entries = {{"aclnnAmin", "aclnn_amin.h"}},
    .by_name = {"ReduceMin"},
};

inline constexpr OpDef kMax{
    .name = "max",
    .doc = "The largest of all elements. NaN wins.",
    .loop = Loop::kReduce,
    .params = {input("self"), output("out", kReals)},
    .dtypes = kReals,
    .types = same_dtype,
    .shape = reduced,
    .out_may_be_one_element = true,
    .c_entries = {{"aclnnMax", "aclnn_max.h"}},
};

inline constexpr OpDef kMin{
    .name = "min",
    .doc = "The smallest of all elements. NaN wins.",
    .loop = Loop::kReduce,
    .params = {input("self"), output("out", kReals)},
    .dtypes = kReals,
    .types = same_dtype,
    .shape = reduced,
    .out_may_be_one_element = true,
    .c_entries = {{"aclnnMin", "aclnn_min.h"}},
};

inline constexpr const OpDef* kReduceOps[] = {&kAll, &kAny, &kReduceSum, &kMean, &kAmax, &kAmin, &kMax, &kMin};

}  // namespace tolera::ops
