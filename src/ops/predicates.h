// Element-wise comparisons and tests of value.
#pragma once

#include "ops/elementwise.h"

namespace tolera::ops {

inline constexpr OpDef kEq{
    .name = "eq",
    .doc = "True where self == other. NaN equals nothing.",
    .params = kTwoInputs,
    .dtypes = kNumbers | DType::kU32 | DType::kU64,
    .types = promoted_to_bool,
    .shape = broadcast,
    .c_entries = {{"aclnnEqTensor", "aclnn_eq_tensor.h"},
                  {"aclnnInplaceEqTensor", "aclnn_eq_tensor.h", kInPlace | kConstOutput},
                  {"aclnnEqScalar", "aclnn_eq_scalar.h", kScalarOther},
                  {"aclnnInplaceEqScalar", "aclnn_eq_scalar.h", kScalarOther | kInPlace | kConstOutput}},
    .by_name = {"Equal"},
    .refused = {kEarlyBF16, {kBefore950, DType::kU64}},
};

inline constexpr OpDef kNe{
    .name = "ne",
    .doc = "True where self != other, so also where either is NaN.",
    .params = kTwoInputs,
    .dtypes = kNumbers | DType::kU32 | DType::kU64,
    .types = promoted_to_bool,
    .shape = broadcast,
    .c_entries = {{"aclnnNeTensor", "aclnn_ne_tensor.h"},
                  {"aclnnInplaceNeTensor", "aclnn_ne_tensor.h", kInPlace},
                  {"aclnnNeScalar", "aclnn_ne_scalar.h", kScalarOther},
                  {"aclnnInplaceNeScalar", "aclnn_ne_scalar.h", kScalarOther | kInPlace}},
    .by_name = {"NotEqual"},
    .refused = {kEarlyBF16, {kBefore950, DType::kU64}},
};

inline constexpr OpDef kLt{
    .name = "lt",
    .doc = "True where self < other.",
    .params = kTwoInputs,
    .dtypes = kReals | kWideUnsigned,
    .types = promoted_to_bool,
    .shape = broadcast,
    .c_entries = {{"aclnnLtTensor", "aclnn_lt_tensor.h"},
                  {"aclnnInplaceLtTensor", "aclnn_lt_tensor.h", kInPlace | kConstOutput},
                  {"aclnnLtScalar", "aclnn_lt_scalar.h", kScalarOther},
                  {"aclnnInplaceLtScalar", "aclnn_lt_scalar.h", kScalarOther | kInPlace | kConstOutput}},
    .by_name = {"Less"},
};

inline constexpr OpDef kLe{
    .name = "le",
    .doc = "True where self <= other.",
    .params = kTwoInputs,
    .dtypes = kReals | (kWideUnsigned - DType::kU32),
    .types = promoted_to_bool,
    .shape = broadcast,
    .c_entries = {{"aclnnLeTensor", "aclnn_le_tensor.h"},
                  {"aclnnInplaceLeTensor", "aclnn_le_tensor.h", kInPlace},
                  {"aclnnLeScalar", "aclnn_le_scalar.h", kScalarOther},
                  {"aclnnInplaceLeScalar", "aclnn_le_scalar.h", kScalarOther | kInPlace}},
    .by_name = {"LessEqual"},
    .refused = {kEarlyBF16, {kBefore950, DType::kU64}},
};

inline constexpr OpDef kGt{
    .name = "gt",
    .doc = "True where self > other.",
    .params = kTwoInputs,
    .dtypes = kReals | kWideUnsigned,
    .types = promoted_to_bool,
    .shape = broadcast,
    .c_entries = {{"aclnnGtTensor", "aclnn_gt_tensor.h"},
                  {"aclnnInplaceGtTensor", "aclnn_gt_tensor.h", kInPlace | kConstOutput},
                  {"aclnnGtScalar", "aclnn_gt_scalar.h", kScalarOther},
                  {"aclnnInplaceGtScalar", "aclnn_gt_scalar.h", kScalarOther | kInPlace}},
    .by_name = {"Greater"},
};

inline constexpr OpDef kGe{
    .name = "ge",
    .doc = "True where self >= other.",
    .params = kTwoInputs,
    .dtypes = kReals | kWideUnsigned,
    .types = promoted_to_bool,
    .shape = broadcast,
    .c_entries = {{"aclnnGeTensor", "aclnn_ge_tensor.h"},
                  {"aclnnInplaceGeTensor", "aclnn_ge_tensor.h", kInPlace},
                  {"aclnnGeScalar", "aclnn_ge_scalar.h", kScalarOther},
                  {"aclnnInplaceGeScalar", "aclnn_ge_scalar.h", kScalarOther | kInPlace}},
    .by_name = {"GreaterEqual"},
};

inline constexpr OpDef kApproximateEqual{
    .name = "approximate_equal",
    .doc = "True where |x1 - x2| < tolerance in f32, strictly: NaN, infinities and a tolerance of 0 give false.",
    .params = {input("x1"), input("x2"), with_default(tolerance("tolerance"), 1e-5), output("y", kBool)},
    .dtypes = {DType::kF16, DType::kBF16, DType::kF32},
    .types = same_dtype_with_finite_tolerance,
    .shape = same_shape,
    .by_name = {"ApproximateEqual"},
    .refused = {{k310B}, kEarlyBF16},
};

inline constexpr OpDef kIsFinite{
    .name = "is_finite",
    .doc = "True where self is neither NaN nor infinite.",
    .params = {input("self"), output("out", kBool)},
    .dtypes = kReals,
    .types = as_float_to_bool,
    .shape = same_shape,
    .c_entries = {{"aclnnIsFinite", "aclnn_isfinite.h"}},
    .by_name = {"IsFinite"},
};

inline constexpr OpDef kIsInf{
    .name = "is_inf",
    .doc = "True where x is infinite.",
    .params = {input("x"), output("out", kBool)},
    .dtypes = kReals,
    .types = as_float_to_bool,
    .shape = same_shape,
    .c_entries = {{"aclnnIsInf", "aclnn_is_inf.h", kConstOutput}},
    .by_name = {"IsInf"},
};

inline constexpr OpDef kIsPosInf{
    .name = "is_pos_inf",
    .doc = "True where self is +Inf.",
    .params = {input("self"), output("out", kBool)},
    .dtypes = kReals,
    .types = as_float_to_bool,
    .shape = same_shape,
    .c_entries = {{"aclnnIsPosInf", "aclnn_isposinf.h"}},
    .by_name = {"IsPosInf"},
};

inline constexpr OpDef kIsNegInf{
    .name = "is_neg_inf",
    .doc = "True where self is -Inf.",
    .params = {input("self"), output("out", kBool)},
    .dtypes = kReals,
    .types = as_float_to_bool,
    .shape = same_shape,
    .c_entries = {{"aclnnIsNegInf", "aclnn_isneginf.h"}},
    .by_name = {"IsNegInf"},
};

inline constexpr const OpDef* kPredicateOps[] = {
    &kEq, &kNe, &kLt, &kLe, &kGt, &kGe, &kApproximateEqual, &kIsFinite, &kIsInf, &kIsPosInf, &kIsNegInf};

}  // namespace tolera::ops
