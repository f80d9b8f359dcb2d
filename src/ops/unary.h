// Element-wise functions of one tensor.
#pragma once

#include "ops/elementwise.h"

namespace tolera::ops {

inline constexpr DTypeSet kNegatable = kFloats | kComplex | DTypeSet{DType::kI8, DType::kI32, DType::kI64};

inline constexpr OpDef kSqrt{
    .name = "sqrt",
    .doc = "The square root, correctly rounded. A negative real gives NaN; a complex number its principal root.",
    .params = {input("self"), output("out", kFloats | kComplex)},
    .dtypes = kNumbers,
    .types = to_floating,
    .shape = same_shape,
    .c_entries = {{"aclnnSqrt", "aclnn_sqrt.h"}, {"aclnnInplaceSqrt", "aclnn_sqrt.h", kInPlace, kFloats | kComplex}},
    .by_name = {"Sqrt", {}, {}, kFloats | kComplex},
    .refused = {{k310B | k310P}, kEarlyBF16},
    .on_ai_cpu = {{kAllChips, kAllDTypes - DTypeSet{DType::kF32, DType::kF16, DType::kBF16}}, kEarlyBF16},
};

inline constexpr OpDef kRsqrt{
    .name = "rsqrt",
    .doc = "1 / sqrt(self). A zero gives the infinity of its sign.",
    .params = {input("self"), output("out", kFloats | kComplex)},
    .dtypes = kNumbers,
    .types = to_floating,
    .shape = same_shape,
    .c_entries = {{"aclnnRsqrt", "aclnn_rsqrt.h"},
                  {"aclnnInplaceRsqrt", "aclnn_rsqrt.h", kInPlace, kFloats | kComplex}},
    .by_name = {"Rsqrt"},
};

inline constexpr OpDef kReciprocal{
    .name = "reciprocal",
    .doc = "1 / self. A zero gives the infinity of its sign.",
    .params = {input("self"), output("out", kFloats | kComplex)},
    .dtypes = kNumbers,
    .types = to_floating,
    .shape = same_shape,
    .c_entries = {{"aclnnReciprocal", "aclnn_reciprocal.h"},
                  {"aclnnInplaceReciprocal", "aclnn_reciprocal.h", kInPlace | kConstOutput, kFloats | kComplex}},
    .by_name = {"Reciprocal"},
};

inline constexpr OpDef kAbs{
    .name = "abs",
    .doc = "The absolute value. That of the lowest integer wraps to itself.",
    .params = kOneInput,
    .dtypes = kReals | DType::kC64,
    .types = to_real,
    .out_dtype = OutDType::kResult,
    .shape = same_shape,
    .c_entries = {{"aclnnAbs", "aclnn_abs.h"}},
    .by_name = {"Abs"},
};

inline constexpr OpDef kNeg{
    .name = "neg",
    .doc = "-self. Integers wrap.",
    .params = {input("self"), output("out", kNegatable)},
    .dtypes = kNegatable,
    .types = same_dtype,
    .shape = same_shape,
    .c_entries = {{"aclnnNeg", "aclnn_neg.h"}, {"aclnnInplaceNeg", "aclnn_neg.h", kInPlace}},
    .by_name = {"Neg"},
};

inline constexpr OpDef kNanToNum{
    .name = "nan_to_num",
    .doc = "Replaces NaN, +Inf and -Inf with the given numbers.",
    .params = {input("self"), number("nan"), number("posinf"), number("neginf"), output("out")},
    .dtypes = kReals - DType::kF64,
    .types = same_dtype,
    .out_dtype = OutDType::kResult,
    .shape = same_shape,
    .c_entries = {{"aclnnNanToNum", "aclnn_nan_to_num.h"}, {"aclnnInplaceNanToNum", "aclnn_nan_to_num.h", kInPlace}},
    .by_name = {"NanToNum"},
    .refused = {{kBeforeA2}},
};

inline constexpr const OpDef* kUnaryOps[] = {&kSqrt, &kRsqrt, &kReciprocal, &kAbs, &kNeg, &kNanToNum};

}  // namespace tolera::ops
