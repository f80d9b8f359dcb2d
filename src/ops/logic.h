// Operators on truth values.
#pragma once

#include "ops/elementwise.h"

namespace tolera::ops {

inline constexpr OpDef kLogicalAnd{
    .name = "logical_and",
    .doc = "True where both are nonzero. NaN is nonzero.",
    .params = {input("self"), input("other"), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = truth_values,
    .shape = broadcast,
    .c_entries = {{"aclnnLogicalAnd", "aclnn_logical_and.h"},
                  {"aclnnInplaceLogicalAnd", "aclnn_logical_and.h", kInPlace}},
    .by_name = {"LogicalAnd"},
};

inline constexpr OpDef kLogicalOr{
    .name = "logical_or",
    .doc = "True where either is nonzero. NaN is nonzero.",
    .params = {input("self"), input("other"), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = truth_values,
    .shape = broadcast,
    .c_entries = {{"aclnnLogicalOr", "aclnn_logical_or.h"}, {"aclnnInplaceLogicalOr", "aclnn_logical_or.h", kInPlace}},
    .by_name = {"LogicalOr"},
};

inline constexpr OpDef kLogicalXor{
    .name = "logical_xor",
    .doc = "True where just one is nonzero. NaN is nonzero.",
    .params = {input("self"), input("other"), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = truth_values,
    .shape = broadcast,
    .c_entries = {{"aclnnLogicalXor", "aclnn_logical_xor.h"}},
    .by_name = {"LogicalXor"},
};

inline constexpr OpDef kLogicalNot{
    .name = "logical_not",
    .doc = "True where self is zero.",
    .params = {input("self"), output("out", kReals)},
    .dtypes = kReals,
    .types = truth_values,
    .shape = same_shape,
    .c_entries = {{"aclnnLogicalNot", "aclnn_logical_not.h"},
                  {"aclnnInplaceLogicalNot", "aclnn_logical_not.h", kInPlace}},
    .by_name = {"LogicalNot"},
};

inline constexpr OpDef kWhere{
    .name = "where",
    .doc = "self where the condition is true, and other elsewhere.",
    .params = {input("condition", kBool | DType::kU8), input("self"), input("other"), output("out")},
    .dtypes = kNumbers | kWideUnsigned,
    .types = condition_and_promoted,
    .shape = broadcast,
    .c_entries = {{"aclnnSWhere", "aclnn_s_where.h"}},
    .by_name = {"SelectV2"},
};

inline constexpr const OpDef* kLogicOps[] = {&kLogicalAnd, &kLogicalOr, &kLogicalXor, &kLogicalNot, &kWhere};

}  // namespace tolera::ops
