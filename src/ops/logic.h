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
};

inline constexpr OpDef kLogicalOr{
    .name = "logical_or",
    .doc = "True where either is nonzero. NaN is nonzero.",
    .params = {input("self"), input("other"), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = truth_values,
    .shape = broadcast,
};

inline constexpr OpDef kLogicalXor{
    .name = "logical_xor",
    .doc = "True where just one is nonzero. NaN is nonzero.",
    .params = {input("self"), input("other"), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = truth_values,
    .shape = broadcast,
};

inline constexpr OpDef kLogicalNot{
    .name = "logical_not",
    .doc = "True where self is zero.",
    .params = {input("self"), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = truth_values,
    .shape = same_shape,
};

inline constexpr OpDef kWhere{
    .name = "where",
    .doc = "self where the condition is true, and other elsewhere.",
    .params = {input("condition", kBool | DType::kU8), input("self"), input("other"), output("out")},
    .dtypes = kNumbers,
    .types = condition_and_promoted,
    .shape = broadcast,
};

inline constexpr const OpDef* kLogicOps[] = {&kLogicalAnd, &kLogicalOr, &kLogicalXor, &kLogicalNot, &kWhere};

}  // namespace tolera::ops
