// Operators that only move and convert values. They need no functor.
#pragma once

#include "ops/elementwise.h"

namespace tolera::ops {

inline constexpr OpDef kCast{
    .name = "cast",
    .doc =
        "Converts to dtype. Floats round to nearest even; to an integer they truncate and saturate, and NaN gives 0.",
    .loop = Loop::kCopy,
    .params = {input("self"), dtype_choice("dtype"), output("out")},
    .dtypes = kAllDTypes,
    .types = to_chosen_dtype,
    .out_dtype = OutDType::kResult,
    .shape = same_shape,
    .c_entries = {{"aclnnCast", "aclnn_cast.h"}},
    .by_name = {"Cast"},
    .refused = {{k310B}, kEarlyBF16, {kBefore950, kFloat8s}},
};

inline constexpr OpDef kCopy{
    .name = "copy",
    .doc = "Broadcasts src into self, converting as cast does.",
    .loop = Loop::kCopy,
    .params = {output("self"), input("src")},
    .dtypes = kAllDTypes,
    .types = to_output_dtype,
    .shape = shape_of_output,
    .c_entries = {{"aclnnInplaceCopy", "aclnn_copy.h"}},
    .refused = {},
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
    .c_entries = {{"aclnnExpand", "aclnn_expand.h", {}, kReals - DType::kF64 - DType::kI16}},
    .refused = {{k310B}, kEarlyBF16},
};

inline constexpr OpDef kZero{
    .name = "zero",
    .doc = "Sets every element of self to 0.",
    .loop = Loop::kCopy,
    .params = {output("self", kNumbers | DType::kU16)},
    .dtypes = kNumbers | DType::kU16,
    .types = to_output_dtype,
    .shape = shape_of_output,
    .c_entries = {{"aclnnInplaceZero", "aclnn_zero.h"}},
};

inline constexpr OpDef kFill{
    .name = "fill",
    .doc = "Sets every element of self to value, converting as cast does.",
    .loop = Loop::kCopy,
    .params = {output("self", kNumbers | kWideUnsigned), scalar("value")},
    .dtypes = kNumbers | kWideUnsigned,
    .types = to_output_dtype,
    .shape = shape_of_output,
    .c_entries = {{"aclnnInplaceFillScalar", "aclnn_fill_scalar.h"}},
};

inline constexpr const OpDef* kCopyOps[] = {&kCast, &kCopy, &kExpand, &kZero, &kFill};

}  // namespace tolera::ops
