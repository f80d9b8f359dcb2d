// Element-wise functions of one tensor.
#pragma once

#include "ops/shape_rules.h"
#include "ops/type_rules.h"

namespace tolera::ops {

inline constexpr OpDef kSqrt{
    .name = "sqrt",
    .doc = "The square root, correctly rounded. A negative real gives NaN; a complex number its principal root.",
    .params = {input("self"), output("out", kFloats | kComplex)},
    .dtypes = kFloats | kIntegers | kBool | kComplex,
    .types = to_floating,
    .shape = same_shape,
    .c_entries = {{"aclnnSqrt", "aclnn_sqrt.h"}, {"aclnnInplaceSqrt", "aclnn_sqrt.h", kInPlace, kFloats | kComplex}},
    .by_name = {"Sqrt", {}, {}, kFloats | kComplex},
    .refused = {{k310B | k310P}, kEarlyBF16},
    .on_ai_cpu = {{kAllChips, kAllDTypes - DTypeSet{DType::kF32, DType::kF16, DType::kBF16}}, kEarlyBF16},
};

inline constexpr const OpDef* kUnaryOps[] = {&kSqrt};

}  // namespace tolera::ops
