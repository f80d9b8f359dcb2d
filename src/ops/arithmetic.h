// Element-wise arithmetic on two tensors. f16 and bf16 are computed in f32 and rounded once.
#pragma once

#include "ops/elementwise.h"

namespace tolera::ops {

inline constexpr OpDef kAdd{
    .name = "add",
    .doc = "self + alpha * other. Integers wrap.",
    .params = {input("self"), input("other"), with_default(scalar("alpha"), 1), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = promoted_arithmetic,
    .shape = broadcast,
    .c_entries = {{"aclnnAdd", "aclnn_add.h"},
                  {"aclnnInplaceAdd", "aclnn_add.h", kInPlace | kConstOutput},
                  {"aclnnAdds", "aclnn_add.h", kScalarOther},
                  {"aclnnInplaceAdds", "aclnn_add.h", kScalarOther | kInPlace | kConstOutput}},
    .by_name = {"Add"},
};

inline constexpr OpDef kSub{
    .name = "sub",
    .doc = "self - alpha * other. Integers wrap.",
    .params = {input("self"), input("other"), with_default(scalar("alpha"), 1), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = promoted_arithmetic,
    .shape = broadcast,
    .c_entries = {{"aclnnSub", "aclnn_sub.h"},
                  {"aclnnInplaceSub", "aclnn_sub.h", kInPlace},
                  {"aclnnSubs", "aclnn_sub.h", kScalarOther},
                  {"aclnnInplaceSubs", "aclnn_sub.h", kScalarOther | kInPlace}},
    .by_name = {"Sub"},
};

inline constexpr OpDef kMul{
    .name = "mul",
    .doc = "self * other. Integers wrap.",
    .params = {input("self"), input("other"), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = promoted_arithmetic,
    .shape = broadcast,
    .c_entries = {{"aclnnMul", "aclnn_mul.h"},
                  {"aclnnInplaceMul", "aclnn_mul.h", kInPlace},
                  {"aclnnMuls", "aclnn_mul.h", kScalarOther},
                  {"aclnnInplaceMuls", "aclnn_mul.h", kScalarOther | kInPlace}},
    .by_name = {"Mul"},
};

inline constexpr OpDef kDiv{
    .name = "div",
    .doc = "self / other. Integers and bool are divided in f32.",
    .params = {input("self"), input("other"), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = promoted_division,
    .shape = broadcast,
    .c_entries = {{"aclnnDiv", "aclnn_div.h"},
                  {"aclnnInplaceDiv", "aclnn_div.h", kInPlace},
                  {"aclnnDivs", "aclnn_div.h", kScalarOther},
                  {"aclnnInplaceDivs", "aclnn_div.h", kScalarOther | kInPlace}},
    .by_name = {"RealDiv"},
};

inline constexpr OpDef kMaximum{
    .name = "maximum",
    .doc = "The larger of the two, or NaN if either is NaN.",
    .params = {input("self"), input("other"), output("out", kReals)},
    .dtypes = kReals,
    .types = promoted,
    .shape = broadcast,
    .c_entries = {{"aclnnMaximum", "aclnn_maximum.h"}},
    .by_name = {"Maximum"},
};

inline constexpr OpDef kMinimum{
    .name = "minimum",
    .doc = "The smaller of the two, or NaN if either is NaN.",
    .params = {input("self"), input("other"), output("out", kReals)},
    .dtypes = kReals,
    .types = promoted,
    .shape = broadcast,
    .c_entries = {{"aclnnMinimum", "aclnn_minimum.h"}},
    .by_name = {"Minimum"},
};

inline constexpr const OpDef* kArithmeticOps[] = {&kAdd, &kSub, &kMul, &kDiv, &kMaximum, &kMinimum};

}  // namespace tolera::ops
