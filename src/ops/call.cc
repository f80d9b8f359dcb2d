#include "ops/call.h"

#include <algorithm>
#include <bit>

#include "core/number.h"

namespace tolera::ops {
namespace {

using Kind = Param::Kind;

constexpr Entry kPlainEntry;

bool is_omitted(const Argument& argument) { return std::holds_alternative<std::monostate>(argument); }

uint64_t word_of(double number) { return std::bit_cast<uint64_t>(number); }

struct Describe {
  std::string operator()(std::monostate /*omitted*/) const { return "default"; }
  std::string operator()(const Layout* tensor) const {
    return fmt::format("{}{} strides {}", tensor->dtype, tensor->shape, tensor->strides);
  }
  std::string operator()(const Scalar& scalar) const { return to_string(scalar.value); }
  std::string operator()(DType dtype) const { return std::string(name_of(dtype)); }
  std::string operator()(const Dims& ints) const { return to_string(ints); }
  std::string operator()(std::string_view text) const { return fmt::format("'{}'", text); }
  std::string operator()(const TensorList& tensors) const {
    std::string text;
    for (const Layout* tensor : tensors) text.append(text.empty() ? "" : ", ").append((*this)(tensor));
    return "(" + text + ")";
  }
};

}  // namespace

Dims Ints::get() const {
  if (const auto* list = std::get_if<Dims>(argument)) return *list;
  const auto* single = std::get_if<Scalar>(argument);
  if (single == nullptr) return {};
  int64_t value = 0;
  store_number(single->value, DType::kI64, &value);
  return {value};
}

std::optional<double> MaybeNumber::get() const {
  const auto* number = std::get_if<Scalar>(argument);
  return number != nullptr ? std::optional(to_double(number->value)) : std::nullopt;
}

std::string_view Text::get() const {
  const auto* text = std::get_if<std::string_view>(argument);
  return text != nullptr ? *text : std::string_view();
}

std::optional<DType> ChosenDType::get() const {
  const auto* dtype = std::get_if<DType>(argument);
  return dtype != nullptr ? std::optional(*dtype) : std::nullopt;
}

const Dims& Call::Operand::shape() const {
  if (layout != nullptr) return layout->shape;
  static const Dims kRankZero;
  return kRankZero;
}

std::string Call::Operand::label() const { return item < 0 ? std::string(name) : fmt::format("{}[{}]", name, item); }

Call::Call(const OpDef& op, std::span<const Argument> arguments, const Entry* entry)
    : op_(op), entry_(entry != nullptr ? *entry : kPlainEntry) {
  if (std::ssize(arguments) != op.params.size()) {
    fail(ErrorKind::kType, "takes {} arguments, but got {}", op.params.size(), arguments.size());
  }
  for (int i = 0; i < op.params.size(); ++i) {
    const bool is_renamed = i < std::ssize(entry_.param_names) && !entry_.param_names[i].empty();
    take({op.params[i], arguments[i], is_renamed ? entry_.param_names[i] : op.params[i].name, i});
  }
  if (entry_.check != nullptr) entry_.check(*this);
}

const Call::Operand* Call::find(std::string_view name) const {
  for (const Operand& input : inputs_) {
    if (op_.params[input.position].name == name) return &input;
  }
  for (const Operand& output : outputs_) {
    if (output.layout != nullptr && op_.params[output.position].name == name) return &output;
  }
  return nullptr;
}

void Call::throw_error(ErrorKind kind, fmt::string_view format, fmt::format_args args) const {
  tolera::fail(kind, "{}: {}", name(), fmt::vformat(format, args));
}

template <class T>
const T& Call::expect(const Given& given, std::string_view kind) const {
  if (const T* value = std::get_if<T>(&given.argument)) return *value;
  if (is_omitted(given.argument)) fail(ErrorKind::kType, "{} is required", given.name);
  fail(ErrorKind::kType, "{} must be {}", given.name, kind);
}

template <class T>
void Call::take_reference(const Given& given, std::string_view kind) {
  if (!is_omitted(given.argument) || given.param.is_required()) expect<T>(given, kind);
  words_.push_back(reinterpret_cast<uintptr_t>(&given.argument));
}

void Call::take(const Given& given) {
  const bool is_absent = given.param.is_optional && is_omitted(given.argument);
  switch (given.param.kind) {
    case Kind::kInput:
      if (is_absent) return;
      if (std::holds_alternative<Scalar>(given.argument)) return take_scalar(given);
      return take_tensor(given, expect<const Layout*>(given, "a tensor or a scalar"));
    case Kind::kTensor:
      if (!is_absent) take_tensor(given, expect<const Layout*>(given, "a tensor"));
      return;
    case Kind::kTensorList: {
      const TensorList& list = list_of(given);
      for (int item = 0; item < std::ssize(list); ++item) take_tensor(given, list[item], item);
      return;
    }
    case Kind::kScalar:
      if (!is_absent) take_scalar(given);
      return;
    case Kind::kOutput:
      return take_output(given);
    case Kind::kTolerance:
      return words_.push_back(word_of(tolerance_of(given)));
    case Kind::kFloat:
      if (!given.param.is_optional) return words_.push_back(word_of(real_of(given)));
      if (!is_absent) real_of(given);
      return take_reference<Scalar>(given, "a number");
    case Kind::kFlag:
      return words_.push_back(word_of(real_of(given)));
    case Kind::kInteger:
      if (!given.param.is_optional) return words_.push_back(integer_of(given));
      if (!is_absent) integer_of(given);
      return take_reference<Scalar>(given, "an integer");
    case Kind::kInts:
      return take_reference<Dims>(given, "a list of integers");
    case Kind::kEnum:
      return words_.push_back(choice_of(given));
    case Kind::kString:
      return take_reference<std::string_view>(given, "a string");
    case Kind::kDType:
      return take_reference<DType>(given, "a dtype");
  }
}

void Call::take_tensor(const Given& given, const Layout* layout, int item) {
  inputs_.push_back({given.name, layout->dtype, layout, given.position, slot_count_++, item});
  require_dtype(inputs_.back(), (given.param.dtypes.empty() ? op_.dtypes : given.param.dtypes) & entry_.dtypes);
}

void Call::take_scalar(const Given& given) {
  const Param& param = given.param;
  if (is_omitted(given.argument) && param.default_value) {
    // As a bool, a default raises the kind of no dtype.
    const auto value = static_cast<int64_t>(*param.default_value);
    return inputs_.push_back({.name = given.name, .dtype = DType::kBool, .position = given.position, .value = value});
  }
  const auto& scalar = expect<Scalar>(given, "a scalar");
  // A scalar that stands beside a tensor matters only by its kind, so its width is free.
  const bool beside_tensor = !inputs_.empty() && inputs_[0].layout != nullptr && !is_complex(scalar.dtype);
  inputs_.push_back({.name = given.name, .dtype = scalar.dtype, .position = given.position, .value = scalar.value});
  if (!beside_tensor) require_dtype(inputs_.back(), param.dtypes.empty() ? op_.dtypes : param.dtypes);
}

void Call::take_output(const Given& given) {
  if (is_omitted(given.argument)) return outputs_.push_back({.name = given.name, .position = given.position});
  if (!given.param.is_output_list) return add_output(given, expect<const Layout*>(given, "a tensor"));
  const TensorList& list = list_of(given);
  for (int item = 0; item < std::ssize(list); ++item) add_output(given, list[item], item);
}

void Call::add_output(const Given& given, const Layout* layout, int item) {
  outputs_.push_back({given.name, layout->dtype, layout, given.position, slot_count_++, item});
  require_dtype(outputs_.back(), (given.param.dtypes.empty() ? kAllDTypes : given.param.dtypes) & entry_.out_dtypes);
}

const TensorList& Call::list_of(const Given& given) const {
  const auto& list = expect<TensorList>(given, "a list of tensors");
  require(!list.empty(), "{} is empty; it needs at least one tensor", given.name);
  return list;
}

double Call::real_of(const Given& given) const {
  if (is_omitted(given.argument) && given.param.default_value) return *given.param.default_value;
  const auto& scalar = expect<Scalar>(given, "a number");
  if (is_complex(scalar.dtype)) fail(ErrorKind::kType, "{} must be a real number", given.name);
  return to_double(scalar.value);
}

double Call::tolerance_of(const Given& given) const {
  const double value = real_of(given);
  if (!(value >= 0)) fail(ErrorKind::kValue, "{} is {}; a tolerance must be at least 0", given.name, value);
  return entry_.rounds_tolerances ? static_cast<float>(value) : value;
}

int64_t Call::integer_of(const Given& given) const {
  if (is_omitted(given.argument) && given.param.default_value) return static_cast<int64_t>(*given.param.default_value);
  const auto& scalar = expect<Scalar>(given, "an integer");
  if (const auto* value = std::get_if<int64_t>(&scalar.value)) return *value;
  const auto* value = std::get_if<uint64_t>(&scalar.value);
  if (value == nullptr) fail(ErrorKind::kType, "{} must be an integer", given.name);
  if (*value > INT64_MAX) fail(ErrorKind::kValue, "{} does not fit in a signed 64-bit integer", given.name);
  return static_cast<int64_t>(*value);
}

int64_t Call::choice_of(const Given& given) const {
  const std::span<const std::string_view> choices = given.param.choices;
  const auto* name = std::get_if<std::string_view>(&given.argument);
  const int64_t number =
      name != nullptr ? std::find(choices.begin(), choices.end(), *name) - choices.begin() : integer_of(given);
  if (number >= 0 && number < std::ssize(choices)) return number;
  std::string known;
  for (size_t i = 0; i < choices.size(); ++i) known += fmt::format("{}'{}' ({})", i == 0 ? "" : ", ", choices[i], i);
  fail(ErrorKind::kValue, "{} is {}; known values: {}", given.name, std::visit(Describe(), given.argument), known);
}

void Call::require_dtype(const Operand& operand, DTypeSet accepted) const {
  if (accepted.contains(operand.dtype)) return;
  fail(ErrorKind::kType, "{} is {}; accepted: {}", operand.label(), operand.dtype, to_string(accepted));
}

std::string describe_arguments(const OpDef& op, std::span<const Argument> arguments) {
  std::string text;
  for (int i = 0; i < op.params.size(); ++i) {
    text += fmt::format("{}{}={}", i == 0 ? "" : ", ", op.params[i].name, std::visit(Describe(), arguments[i]));
  }
  return text;
}

}  // namespace tolera::ops
