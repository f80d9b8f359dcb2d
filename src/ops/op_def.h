// An operator is described once, as constant data. Checks, inference, every front end and the reference page follow.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/dtypes.h"
#include "core/fixed_list.h"
#include "tolera/dims.h"

namespace tolera::ops {

// Only declared, so that definitions and functors do not bring fmt into what nvcc compiles.
class Call;

inline constexpr int kMaxInputs = 3;
inline constexpr int kMaxParams = 7;

// The tolerances, floats and flags of a call, in the order of its parameters.
using Attributes = std::array<double, 4>;

struct Param {
  enum class Kind : uint8_t {
    kInput,      // a tensor, or a scalar in its place
    kScalar,     // an input that is always a scalar
    kOutput,     // every operator has exactly one
    kTolerance,  // a float that is at least 0
    kFloat,
    kFlag,
    kDType,
    kInts,
  };
  std::string_view name;
  Kind kind = Kind::kInput;
  DTypeSet dtypes;  // of a tensor; when empty, an input takes the operator's dtypes and the output takes any
  // Makes the argument optional. An omitted kInts is empty, and an omitted kDType is left to the type rule.
  std::optional<double> default_value;

  constexpr bool is_operand() const { return kind == Kind::kInput || kind == Kind::kScalar; }
};

constexpr Param input(std::string_view name, DTypeSet dtypes = {}) { return {name, Param::Kind::kInput, dtypes}; }
constexpr Param output(std::string_view name, DTypeSet dtypes = {}) { return {name, Param::Kind::kOutput, dtypes}; }
constexpr Param scalar(std::string_view name) { return {name, Param::Kind::kScalar, kAllDTypes}; }
constexpr Param tolerance(std::string_view name) { return {name, Param::Kind::kTolerance}; }
constexpr Param number(std::string_view name) { return {name, Param::Kind::kFloat}; }
constexpr Param flag(std::string_view name) { return {name, Param::Kind::kFlag, {}, 0}; }
constexpr Param dtype_choice(std::string_view name) { return {name, Param::Kind::kDType}; }
constexpr Param ints(std::string_view name) { return {name, Param::Kind::kInts}; }
constexpr Param with_default(Param param, double value = 0) { return {param.name, param.kind, param.dtypes, value}; }

// The shape of the loop that runs an operator.
enum class Loop : uint8_t {
  kMap,       // one result per element
  kCopy,      // a conversion of the only input, or zeros when there is none
  kCount,     // the number of elements for which the functor is true
  kNoneTrue,  // whether the shapes are the same and the functor is true for no element
  kReduce,    // the functor folds the axes of the kInts parameter, or all of them
};

// What a type rule decides. Inputs convert to `compute`, one dtype each; the answer rounds to `result`.
struct Types {
  FixedList<DType, kMaxInputs> compute;
  DType result = DType::kBool;
};

enum class OutDType : uint8_t {
  kCastable,  // any that the result converts to without leaving its kind: bool, integer, float, complex
  kResult,
};

// Families of Ascend chips, as a set.
enum Chips : uint8_t {
  k910 = 1,
  k310P = 2,
  k310B = 4,
  kA2 = 8,
  kA3 = 16,
  k950 = 32,
};
constexpr Chips operator|(Chips a, Chips b) { return static_cast<Chips>(static_cast<int>(a) | b); }
inline constexpr Chips kBeforeA2 = k910 | k310P | k310B;
inline constexpr Chips kBefore950 = kBeforeA2 | kA2 | kA3;
inline constexpr Chips kAllChips = kBefore950 | k950;

struct DTypesOnChips {
  Chips chips{};
  DTypeSet dtypes = kAllDTypes;
};
inline constexpr DTypesOnChips kEarlyBF16{kBeforeA2, DType::kBF16};

// How an entry of the C interface departs from the definition, as a set.
enum Quirks : uint16_t {
  kInPlace = 1,             // the first input is also the output
  kScalarOther = 2,         // the second input is an aclScalar
  kConstOutput = 4,         // the tensor that is written is declared const
  kOneDType = 8,            // all inputs must have the same dtype
  kPromotable = 16,         // the inputs must have a common dtype under the promotion table
  kRoundedTolerances = 32,  // tolerances are rounded to f32 before use
};
constexpr Quirks operator|(Quirks a, Quirks b) { return static_cast<Quirks>(static_cast<int>(a) | b); }

struct Entry {
  std::string_view name;
  std::string_view header;  // under include/aclnnop/; none for an entry that is called by name
  Quirks quirks{};
  DTypeSet dtypes = kAllDTypes;  // narrows those of the operator
};

struct OpDef {
  std::string_view name;
  std::string_view doc;
  Loop loop = Loop::kMap;
  FixedList<Param, kMaxParams> params;  // in the order of the C signature
  DTypeSet dtypes;
  Types (*types)(const Call&) = nullptr;
  OutDType out_dtype = OutDType::kCastable;
  Dims (*shape)(const Call&) = nullptr;
  bool out_may_be_one_element = false;  // shape [1] is accepted for a result of rank 0
  std::optional<double> when_empty;     // what counting or reducing no elements gives; otherwise that is an error

  FixedList<Entry, 4> c_entries;
  Entry by_name;
  FixedList<DTypesOnChips, 4> refused = {kEarlyBF16};
  FixedList<DTypesOnChips, 2> on_ai_cpu;  // where a chip leaves its AI Core for its much slower AI CPU
};

}  // namespace tolera::ops
