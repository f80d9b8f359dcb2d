// Rounding, signs, and the division of whole numbers.
#pragma once

#include "ops/arithmetic.h"
#include "ops/lowering.h"

namespace tolera::ops {

inline constexpr OpDef kFloor = closed_function("floor", "Rounds toward -Inf.", kReals - kBool);
inline constexpr OpDef kCeil = closed_function("ceil", "Rounds toward +Inf.", kReals - kBool);
inline constexpr OpDef kTrunc = closed_function("trunc", "Rounds toward 0.", kReals - kBool);
inline constexpr OpDef kSign =
    closed_function("sign", "-1, 0 or 1. NaN stays NaN as in NumPy, where PyTorch gives 0.", kReals);

inline constexpr OpDef kRound{
    .name = "round",
    .doc =
        "Scales by 10 to the power decimals, rounds to the nearest whole number with ties to even, and scales back. A "
        "float that the scaling would overflow stays as it is. Integers are rounded exactly, and wrap.",
    .params = {input("input"), with_default(integer("decimals"), 0), output("out")},
    .dtypes = kReals - kBool,
    .types = same_dtype,
    .shape = same_shape,
};

inline constexpr OpDef kSignbit{
    .name = "signbit",
    .doc = "True where the sign bit is set, as it is in -0.",
    .params = {input("input"), output("out", kBool)},
    .dtypes = kReals,
    .types = as_float_to_bool,
    .shape = same_shape,
};

inline constexpr OpDef kFloorDivide =
    binary_function("floor_divide", "input / other, rounded toward -Inf. An integer divided by 0 gives 0, as in NumPy.",
                    kReals - kBool, promoted_arithmetic);
inline constexpr OpDef kTruncDivide =
    binary_function("trunc_divide", "input / other, rounded toward 0. An integer divided by 0 gives 0.", kReals - kBool,
                    promoted_arithmetic);
inline constexpr OpDef kFmod = binary_function(
    "fmod", "The remainder with the sign of input. That of an integer by 0 is 0.", kReals - kBool, promoted_arithmetic);
inline constexpr OpDef kRemainder =
    binary_function("remainder", "The remainder with the sign of other. That of an integer by 0 is 0.", kReals - kBool,
                    promoted_arithmetic);
inline constexpr OpDef kGcd{
    .name = "gcd",
    .doc = "The greatest common divisor, which is never negative unless it wraps. gcd(0, n) is abs(n).",
    .params = {tensor("input"), tensor("other"), output("out")},
    .dtypes = kIntegers | kWideUnsigned,
    .types = promoted,
    .shape = broadcast,
};

inline constexpr std::string_view kRoundingModes[] = {"none", "trunc", "floor"};

inline const OpDef& chosen_division(const Call& call) {
  constexpr const OpDef* kByMode[] = {&kDiv, &kTruncDivide, &kFloorDivide};
  return *kByMode[call.attributes<int64_t>()];
}

inline constexpr OpDef kDivide{
    .name = "divide",
    .doc = "div, trunc_divide or floor_divide, as rounding_mode says.",
    .params = {input("input"), input("other"), with_default(choice("rounding_mode", kRoundingModes), 0), output("out")},
    .dtypes = kNumbers,
    .types = [](const Call& call) { return chosen_division(call).types(call); },
    .shape = broadcast,
    .lower =
        [](const Call& call, const Types& /*types*/, Lowering& steps) {
          steps.apply(chosen_division(call),
                      {tensor_named(call, "input"), tensor_named(call, "other"), tensor_named(call, "out")});
        },
};

inline constexpr const OpDef* kRoundingOps[] = {&kFloor,       &kCeil,        &kTrunc,  &kRound, &kSign,      &kSignbit,
                                                &kFloorDivide, &kTruncDivide, &kDivide, &kFmod,  &kRemainder, &kGcd};

}  // namespace tolera::ops
