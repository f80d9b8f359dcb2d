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
inline constexpr FixedList<Param, kMaxParams> kRealToFloat = {input("input"), output("out", kFloats)};

// A function of one real number, whose result is floating.
constexpr OpDef real_function(std::string_view name, std::string_view doc) {
  return {
      .name = name, .doc = doc, .params = kRealToFloat, .dtypes = kReals, .types = to_floating, .shape = same_shape};
}

// The same with a parameter list of its own.
constexpr OpDef real_function(std::string_view name, std::string_view doc, const FixedList<Param, kMaxParams>& params) {
  OpDef op = real_function(name, doc);
  op.params = params;
  return op;
}

// A function of one number, whose result has its dtype.
constexpr OpDef closed_function(std::string_view name, std::string_view doc, DTypeSet dtypes) {
  return {.name = name,
          .doc = doc,
          .params = {input("input"), output("out")},
          .dtypes = dtypes,
          .types = same_dtype,
          .shape = same_shape};
}

// An operator that only copies parts of its first input.
constexpr OpDef rearrangement(std::string_view name, std::string_view doc, const FixedList<Param, kMaxParams>& params,
                              ShapeRule shape, decltype(OpDef::lower) lower) {
  return {.name = name,
          .doc = doc,
          .loop = Loop::kCopy,
          .params = params,
          .dtypes = kAllDTypes,
          .types = first_dtype,
          .shape = shape,
          .lower = lower};
}

// A function of two numbers that broadcast.
constexpr OpDef binary_function(std::string_view name, std::string_view doc, DTypeSet dtypes,
                                decltype(OpDef::types) types) {
  return {.name = name,
          .doc = doc,
          .params = {input("input"), input("other"), output("out", kNumbers)},
          .dtypes = dtypes,
          .types = types,
          .shape = broadcast};
}

}  // namespace tolera::ops
