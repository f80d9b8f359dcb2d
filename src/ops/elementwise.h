// What the definitions of element-wise operators have in common.
#pragma once

#include "ops/shape_rules.h"
#include "ops/type_rules.h"

namespace tolera::ops {

inline constexpr DTypeSet kReals = kFloats | kIntegers | kBool;
inline constexpr DTypeSet kNumbers = kReals | kComplex;

inline constexpr FixedList<Param, kMaxParams> kOneInput = {input("self"), output("out")};
inline constexpr FixedList<Param, kMaxParams> kTwoInputs = {input("self"), input("other"), output("out")};

}  // namespace tolera::ops
