// Exponentials, logarithms, and circular and hyperbolic functions.
#pragma once

#include "ops/elementwise.h"

namespace tolera::ops {

inline constexpr OpDef kExp = real_function("exp", "e to the power input.");
inline constexpr OpDef kExp2 = real_function("exp2", "2 to the power input.");
inline constexpr OpDef kExpm1 = real_function("expm1", "exp(input) - 1, accurate near 0.");
inline constexpr OpDef kLog = real_function("log", "The natural logarithm. 0 gives -Inf, and a negative number NaN.");
inline constexpr OpDef kLog2 = real_function("log2", "The logarithm to base 2.");
inline constexpr OpDef kLog10 = real_function("log10", "The logarithm to base 10.");
inline constexpr OpDef kLog1p = real_function("log1p", "log(1 + input), accurate near 0.");
inline constexpr OpDef kSin = real_function("sin", "The sine of an angle in radians, of any size.");
inline constexpr OpDef kCos = real_function("cos", "The cosine of an angle in radians, of any size.");
inline constexpr OpDef kTan = real_function("tan", "The tangent of an angle in radians, of any size.");
inline constexpr OpDef kAsin = real_function("asin", "The inverse sine; NaN outside [-1, 1].");
inline constexpr OpDef kAcos = real_function("acos", "The inverse cosine; NaN outside [-1, 1].");
inline constexpr OpDef kAtan = real_function("atan", "The inverse tangent.");
inline constexpr OpDef kSinh = real_function("sinh", "The hyperbolic sine.");
inline constexpr OpDef kCosh = real_function("cosh", "The hyperbolic cosine.");
inline constexpr OpDef kTanh = real_function("tanh", "The hyperbolic tangent.");
inline constexpr OpDef kAsinh = real_function("asinh", "The inverse hyperbolic sine.");
inline constexpr OpDef kAcosh = real_function("acosh", "The inverse hyperbolic cosine; NaN below 1.");
inline constexpr OpDef kAtanh =
    real_function("atanh", "The inverse hyperbolic tangent; infinite at 1 and -1, and NaN beyond.");
inline constexpr OpDef kSinc = real_function("sinc", "sin(pi * input) / (pi * input), and 1 at 0.");

inline constexpr OpDef kAtan2 =
    binary_function("atan2", "The angle of the point (other, input), from -pi to pi.", kReals, promoted_to_floating);
inline constexpr OpDef kLogaddexp =
    binary_function("logaddexp", "log(exp(input) + exp(other)), without overflow.", kReals, promoted_to_floating);
inline constexpr OpDef kLogaddexp2 =
    binary_function("logaddexp2", "log2(exp2(input) + exp2(other)), without overflow.", kReals, promoted_to_floating);

inline constexpr OpDef kPow{
    .name = "pow",
    .doc =
        "input to the power exponent. Integers wrap, and to a negative power give 0 unless input is 1 or -1. With a "
        "floating out they are computed as floats, and with an out in f64 everything is computed in f64.",
    .params = {input("input"), input("exponent"), output("out", kNumbers)},
    .dtypes = kReals,
    .types = promoted_power,
    .shape = broadcast,
};

inline constexpr const OpDef* kFunctionOps[] = {
    &kExp,  &kExp2, &kExpm1, &kLog,  &kLog2,  &kLog10, &kLog1p, &kSin,  &kCos,   &kTan,       &kAsin,       &kAcos,
    &kAtan, &kSinh, &kCosh,  &kTanh, &kAsinh, &kAcosh, &kAtanh, &kSinc, &kAtan2, &kLogaddexp, &kLogaddexp2, &kPow};

}  // namespace tolera::ops
