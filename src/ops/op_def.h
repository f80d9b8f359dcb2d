// An operator is described once, as constant data. Checks, inference, every front end and the reference page follow.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/dtypes.h"
#include "ops/attributes.h"
#include "tolera/view.h"

namespace tolera::ops {

class Call;
class Lowering;

// It sizes only the definitions, and may be raised at no cost to a call.
inline constexpr int kMaxParams = 16;

// What a type rule decides. Inputs convert to `compute`, one dtype each; the answer rounds to `result`. An operator
// that lowers itself may leave `compute` empty.
struct Types {
  DTypeList compute;
  DType result = DType::kBool;
};

struct Param {
  // tools/generate/spellings.cc spells each kind in C, C++ and Python.
  enum class Kind : uint8_t {
    kInput,       // a tensor, or a scalar in its place
    kTensor,      // an input that is always a tensor
    kTensorList,  // any number of them
    kScalar,      // an input that is always a scalar
    kOutput,
    kTolerance,  // a float that is at least 0
    kFloat,
    kInteger,
    kInts,
    kFlag,
    kEnum,  // one of `choices`, by name or by number
    kString,
    kDType,
  };
  std::string_view name;
  Kind kind = Kind::kInput;
  DTypeSet dtypes;  // of a tensor; when empty, an input takes the operator's dtypes and an output takes any
  std::optional<double> default_value;  // stands in for an omitted argument
  bool is_optional = false;             // the argument may be omitted, and nothing stands in
  std::span<const std::string_view> choices;
  Layout (*result)(const Call&, const Types&) = nullptr;  // of an output after the first
  bool is_output_list = false;                            // only the C interface passes one

  constexpr bool is_required() const { return !default_value && !is_optional; }
  constexpr bool is_operand() const { return kind < Kind::kOutput; }
  constexpr bool is_output() const { return kind == Kind::kOutput; }
  constexpr bool is_attribute() const { return kind > Kind::kOutput; }
  constexpr bool reads_tensors() const { return kind < Kind::kScalar; }
  constexpr bool is_list() const { return kind == Kind::kTensorList || is_output_list; }
};

constexpr Param input(std::string_view name, DTypeSet dtypes = {}) { return {name, Param::Kind::kInput, dtypes}; }
constexpr Param tensor(std::string_view name, DTypeSet dtypes = {}) { return {name, Param::Kind::kTensor, dtypes}; }
constexpr Param tensor_list(std::string_view name) { return {name, Param::Kind::kTensorList}; }
constexpr Param scalar(std::string_view name) { return {name, Param::Kind::kScalar, kAllDTypes}; }
constexpr Param output(std::string_view name, DTypeSet dtypes = {}) { return {name, Param::Kind::kOutput, dtypes}; }
constexpr Param further_output(std::string_view name, decltype(Param::result) result, DTypeSet dtypes = {}) {
  return {.name = name, .kind = Param::Kind::kOutput, .dtypes = dtypes, .result = result};
}
constexpr Param output_list(std::string_view name) {
  return {.name = name, .kind = Param::Kind::kOutput, .is_output_list = true};
}
constexpr Param tolerance(std::string_view name) { return {name, Param::Kind::kTolerance}; }
constexpr Param number(std::string_view name) { return {name, Param::Kind::kFloat}; }
constexpr Param integer(std::string_view name) { return {name, Param::Kind::kInteger}; }
constexpr Param ints(std::string_view name) { return {name, Param::Kind::kInts}; }
constexpr Param flag(std::string_view name) { return {name, Param::Kind::kFlag, {}, 0}; }
constexpr Param choice(std::string_view name, std::span<const std::string_view> choices) {
  return {.name = name, .kind = Param::Kind::kEnum, .choices = choices};
}
constexpr Param text(std::string_view name) { return {name, Param::Kind::kString}; }
constexpr Param dtype_choice(std::string_view name) { return {name, Param::Kind::kDType}; }

// For a scalar, a number, a flag or an enum.
constexpr Param with_default(const Param& param, double value) {
  return {param.name, param.kind, param.dtypes, value, false, param.choices};
}
// For anything but a list, the first output, a tolerance, a flag or an enum.
constexpr Param optional(Param param) {
  param.is_optional = true;
  return param;
}

enum class OutDType : uint8_t {
  kCastable,  // any that the result converts to without leaving its kind: bool, integer, float, complex
  kResult,
};

struct ShapeRule {
  // What the inputs broadcast to.
  enum class Stretch : uint8_t { kNothing, kEachOther, kOutput, kListedShape };

  Dims (*infer)(const Call&) = nullptr;
  Stretch stretch = Stretch::kNothing;

  constexpr ShapeRule() = default;
  constexpr ShapeRule(Dims (*infer)(const Call&), Stretch stretch = Stretch::kNothing)
      : infer(infer), stretch(stretch) {}
  Dims operator()(const Call& call) const { return infer(call); }
};

// A front end's own way into an operator: under other names, and perhaps taking less.
struct Entry {
  std::string_view name;
  std::span<const std::string_view> param_names;  // of the first parameters; an empty one changes nothing
  DTypeSet dtypes = kAllDTypes;                   // of the inputs, and those that a parameter may choose
  DTypeSet out_dtypes = kAllDTypes;
  bool rounds_tolerances = false;  // to f32
  bool casts_result = false;       // even to a lower kind of dtype
  void (*check)(const Call&) = nullptr;
};

struct OpDef {
  std::string_view name;
  std::string_view doc;
  Loop loop = Loop::kMap;
  FixedList<Param, kMaxParams> params;
  DTypeSet dtypes;
  // An operator that only passes its arguments on may leave both rules to the operators that it applies.
  Types (*types)(const Call&) = nullptr;
  OutDType out_dtype = OutDType::kCastable;
  ShapeRule shape;                   // like `types`, it is about the first output
  std::optional<double> when_empty;  // what counting or reducing no elements gives; otherwise that is an error
  // The functor gets an i64 after its inputs: the element's row-major position, in the output or among those folded.
  bool takes_position = false;
  bool takes_exact_values = false;      // no input is rounded, so a scalar may come in any dtype that holds it
  bool takes_negative_indices = false;  // they count from the end
  std::string_view kernels_of;          // the operator whose functor it uses, if not its own
  // Lists the steps, for an operator that is more than `loop` over its arguments as they are.
  void (*lower)(const Call&, const Types&, Lowering&) = nullptr;

  constexpr std::string_view kernel_name() const { return kernels_of.empty() ? name : kernels_of; }
  // A reduction or a count may write a result of rank 0 to shape [1].
  bool takes_as_one_element(const Dims& result, const Dims& out) const {
    return (loop == Loop::kReduce || loop == Loop::kCount) && result.empty() && out == Dims{1};
  }
  // The position of the first output among the parameters.
  constexpr int output_position() const {
    int position = 0;
    while (!params[position].is_output()) ++position;
    return position;
  }
};

}  // namespace tolera::ops
