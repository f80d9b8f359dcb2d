// What the definitions of operators have in common.
#pragma once

#include "ops/shape_rules.h"
#include "ops/type_rules.h"

namespace tolera::ops {

// 8-bit floats are for storage: operators move and inspect them, but do no arithmetic on them.
inline constexpr DTypeSet kReals = kFloats | kIntegers | kWideUnsigned | kBool;
inline constexpr DTypeSet kNumbers = kReals | kComplex;
inline constexpr DTypeSet kIndices{DType::kI32, DType::kI64};

inline constexpr FixedList<Param, kMaxParams> kOneInput = {input("self"), output("out")};
inline constexpr FixedList<Param, kMaxParams> kTwoInputs = {input("self"), input("other"), output("out")};

}  // namespace tolera::ops
