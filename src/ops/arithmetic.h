// Element-wise arithmetic on two tensors. f16 and bf16 are computed in f32 and rounded once.
#pragma once

#include "ops/elementwise.h"
#include "ops/lowering.h"

namespace tolera::ops {

inline constexpr OpDef kAdd{
    .name = "add",
    .doc = "self + alpha * other. Integers wrap.",
    .params = {input("self"), input("other"), with_default(scalar("alpha"), 1), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = promoted_arithmetic,
    .shape = broadcast,
};

inline constexpr OpDef kSub{
    .name = "sub",
    .doc = "self - alpha * other. Integers wrap.",
    .params = {input("self"), input("other"), with_default(scalar("alpha"), 1), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = promoted_arithmetic,
    .shape = broadcast,
};

inline constexpr OpDef kRsub{
    .name = "rsub",
    .doc = "other - alpha * input. Integers wrap.",
    .params = {input("input"), input("other"), with_default(scalar("alpha"), 1), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = promoted_arithmetic,
    .shape = broadcast,
    .lower =
        [](const Call& call, const Types& /*types*/, Lowering& steps) {
          steps.apply(kSub, {tensor_named(call, "other"), tensor_named(call, "input"), tensor_named(call, "alpha"),
                             tensor_named(call, "out")});
        },
};

inline constexpr OpDef kMul{
    .name = "mul",
    .doc = "self * other. Integers wrap.",
    .params = {input("self"), input("other"), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = promoted_arithmetic,
    .shape = broadcast,
};

inline constexpr OpDef kDiv{
    .name = "div",
    .doc = "self / other. Integers and bool are divided in f32.",
    .params = {input("self"), input("other"), output("out", kNumbers)},
    .dtypes = kNumbers,
    .types = promoted_division,
    .shape = broadcast,
};

inline constexpr OpDef kMaximum{
    .name = "maximum",
    .doc = "The larger of the two, or NaN if either is NaN.",
    .params = {input("self"), input("other"), output("out", kReals)},
    .dtypes = kReals,
    .types = promoted,
    .shape = broadcast,
};

inline constexpr OpDef kMinimum{
    .name = "minimum",
    .doc = "The smaller of the two, or NaN if either is NaN.",
    .params = {input("self"), input("other"), output("out", kReals)},
    .dtypes = kReals,
    .types = promoted,
    .shape = broadcast,
};

inline constexpr const OpDef* kArithmeticOps[] = {&kAdd, &kSub, &kRsub, &kMul, &kDiv, &kMaximum, &kMinimum};

}  // namespace tolera::ops
