// Element-wise functions of one tensor.
#pragma once

#include "ops/elementwise.h"

namespace tolera::ops {

inline constexpr OpDef kSqrt{
    .name = "sqrt",
    .doc = "The square root, correctly rounded. A negative real gives NaN; a complex number its principal root.",
    .params = {input("self"), output("out", kFloats | kComplex)},
    .dtypes = kNumbers - kWideUnsigned,
    .types = to_floating,
    .shape = same_shape,
};

inline constexpr OpDef kRsqrt{
    .name = "rsqrt",
    .doc = "1 / sqrt(self). A zero gives the infinity of its sign.",
    .params = {input("self"), output("out", kFloats | kComplex)},
    .dtypes = kNumbers - kWideUnsigned,
    .types = to_floating,
    .shape = same_shape,
};

inline constexpr OpDef kReciprocal{
    .name = "reciprocal",
    .doc = "1 / self. A zero gives the infinity of its sign.",
    .params = {input("self"), output("out", kFloats | kComplex)},
    .dtypes = kNumbers - kWideUnsigned,
    .types = to_floating,
    .shape = same_shape,
};

inline constexpr OpDef kAbs{
    .name = "abs",
    .doc = "The absolute value. That of the lowest integer wraps to itself.",
    .params = kOneInput,
    .dtypes = kNumbers,
    .types = to_real,
    .out_dtype = OutDType::kResult,
    .shape = same_shape,
};

inline constexpr OpDef kNeg{
    .name = "neg",
    .doc = "-self. Integers wrap.",
    .params = {input("self"), output("out", kNumbers - kBool)},
    .dtypes = kNumbers - kBool,
    .types = same_dtype,
    .shape = same_shape,
};

inline constexpr OpDef kNanToNum{
    .name = "nan_to_num",
    .doc = "Replaces NaN, +Inf and -Inf with the given numbers.",
    .params = {input("self"), number("nan"), number("posinf"), number("neginf"), output("out")},
    .dtypes = kReals,
    .types = same_dtype,
    .out_dtype = OutDType::kResult,
    .shape = same_shape,
};

inline constexpr const OpDef* kUnaryOps[] = {&kSqrt, &kRsqrt, &kReciprocal, &kAbs, &kNeg, &kNanToNum};

}  // namespace tolera::ops
