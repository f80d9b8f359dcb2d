// Operators that only move and convert values. They need no functor.
#pragma once

#include "ops/elementwise.h"

namespace tolera::ops {

inline constexpr OpDef kCast{
    .name = "cast",
    .doc =
        "Converts to dtype. Floats round to nearest even, and to f8e4m3fn they saturate at 448. To an integer they "
        "truncate and saturate, and NaN gives 0.",
    .loop = Loop::kCopy,
    .params = {input("self"), dtype_choice("dtype"), output("out")},
    .dtypes = kAllDTypes,
    .types = to_chosen_dtype,
    .out_dtype = OutDType::kResult,
    .shape = same_shape,
};

inline constexpr OpDef kCopy{
    .name = "copy",
    .doc = "Broadcasts src into self, converting as cast does.",
    .loop = Loop::kCopy,
    .params = {output("self"), input("src")},
    .dtypes = kAllDTypes,
    .types = to_output_dtype,
    .shape = shape_of_output,
};

inline constexpr OpDef kExpand{
    .name = "expand",
    .doc = "A copy of self broadcast to size, in which -1 keeps a dimension.",
    .loop = Loop::kCopy,
    .params = {input("self"), ints("size"), output("out")},
    .dtypes = kAllDTypes,
    .types = same_dtype,
    .out_dtype = OutDType::kResult,
    .shape = expanded,
};

inline constexpr OpDef kZero{
    .name = "zero",
    .doc = "Sets every element of self to 0.",
    .loop = Loop::kCopy,
    .params = {output("self", kAllDTypes - DType::kF8E8M0)},
    .dtypes = kAllDTypes - DType::kF8E8M0,
    .types = to_output_dtype,
    .shape = shape_of_output,
};

inline constexpr OpDef kFill{
    .name = "fill",
    .doc = "Sets every element of self to value, converting as cast does.",
    .loop = Loop::kCopy,
    .params = {output("self"), scalar("value")},
    .dtypes = kAllDTypes,
    .types = to_output_dtype,
    .shape = shape_of_output,
};

inline constexpr OpDef kReal{
    .name = "real",
    .doc = "A copy of the real part.",
    .loop = Loop::kCopy,
    .params = {input("input"), output("out")},
    .dtypes = kNumbers,
    .types = to_real,
    .out_dtype = OutDType::kResult,
    .shape = same_shape,
};

inline constexpr const OpDef* kCopyOps[] = {&kCast, &kCopy, &kExpand, &kZero, &kFill, &kReal};

}  // namespace tolera::ops
