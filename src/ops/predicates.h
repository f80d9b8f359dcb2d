// Element-wise comparisons and tests of value.
#pragma once

#include "ops/elementwise.h"

namespace tolera::ops {

inline constexpr OpDef kEq{
    .name = "eq",
    .doc = "True where self == other. NaN equals nothing.",
    .params = kTwoInputs,
    .dtypes = kNumbers,
    .types = promoted_to_bool,
    .shape = broadcast,
};

inline constexpr OpDef kNe{
    .name = "ne",
    .doc = "True where self != other, so also where either is NaN.",
    .params = kTwoInputs,
    .dtypes = kNumbers,
    .types = promoted_to_bool,
    .shape = broadcast,
};

inline constexpr OpDef kLt{
    .name = "lt",
    .doc = "True where self < other.",
    .params = kTwoInputs,
    .dtypes = kReals,
    .types = promoted_to_bool,
    .shape = broadcast,
};

inline constexpr OpDef kLe{
    .name = "le",
    .doc = "True where self <= other.",
    .params = kTwoInputs,
    .dtypes = kReals,
    .types = promoted_to_bool,
    .shape = broadcast,
};

inline constexpr OpDef kGt{
    .name = "gt",
    .doc = "True where self > other.",
    .params = kTwoInputs,
    .dtypes = kReals,
    .types = promoted_to_bool,
    .shape = broadcast,
};

inline constexpr OpDef kGe{
    .name = "ge",
    .doc = "True where self >= other.",
    .params = kTwoInputs,
    .dtypes = kReals,
    .types = promoted_to_bool,
    .shape = broadcast,
};

inline constexpr OpDef kApproximateEqual{
    .name = "approximate_equal",
    .doc = "True where |x1 - x2| < tolerance in f32, strictly: NaN, infinities and a tolerance of 0 give false.",
    .params = {input("x1"), input("x2"), with_default(tolerance("tolerance"), 1e-5), output("y", kBool)},
    .dtypes = {DType::kF16, DType::kBF16, DType::kF32},
    .types = same_dtype_with_finite_tolerance,
    .shape = same_shape,
};

inline constexpr OpDef kIsFinite{
    .name = "is_finite",
    .doc = "True where self is neither NaN nor infinite.",
    .params = {input("self"), output("out", kBool)},
    .dtypes = kAllDTypes,
    .types = as_float_to_bool,
    .shape = same_shape,
};

inline constexpr OpDef kIsInf{
    .name = "is_inf",
    .doc = "True where x is infinite.",
    .params = {input("x"), output("out", kBool)},
    .dtypes = kAllDTypes,
    .types = as_float_to_bool,
    .shape = same_shape,
};

inline constexpr OpDef kIsPosInf{
    .name = "is_pos_inf",
    .doc = "True where self is +Inf.",
    .params = {input("self"), output("out", kBool)},
    .dtypes = kReals | kFloat8s,
    .types = as_float_to_bool,
    .shape = same_shape,
};

inline constexpr OpDef kIsNegInf{
    .name = "is_neg_inf",
    .doc = "True where self is -Inf.",
    .params = {input("self"), output("out", kBool)},
    .dtypes = kReals | kFloat8s,
    .types = as_float_to_bool,
    .shape = same_shape,
};

inline constexpr const OpDef* kPredicateOps[] = {
    &kEq, &kNe, &kLt, &kLe, &kGt, &kGe, &kApproximateEqual, &kIsFinite, &kIsInf, &kIsPosInf, &kIsNegInf};

}  // namespace tolera::ops
