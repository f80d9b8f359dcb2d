#include "ops/call.h"

#include "core/number.h"
#include "ops/type_rules.h"

namespace tolera::ops {
namespace {

using Kind = Param::Kind;

bool has(const Entry* entry, Quirks quirk) { return entry != nullptr && (entry->quirks & quirk) != 0; }

bool is_omitted(const Argument& argument) { return std::holds_alternative<std::monostate>(argument); }

}  // namespace

const Dims& Call::Input::shape() const {
  static const Dims kRankZero;
  return layout != nullptr ? layout->shape : kRankZero;
}

Call::Call(const OpDef& op, std::span<const Argument> arguments, const Entry* entry)
    : op_(op), name_(entry != nullptr ? entry->name : op.name) {
  if (std::ssize(arguments) != op.params.size()) {
    fail(ErrorKind::kType, "takes {} arguments, but got {}", op.params.size(), arguments.size());
  }
  int attribute_count = 0;
  for (int i = 0; i < op.params.size(); ++i) {
    const Param& param = op.params[i];
    const Argument& argument = arguments[i];
    if (param.is_operand()) {
      take_input(param, argument, entry);
    } else if (param.kind == Kind::kOutput) {
      take_output(param, argument, entry);
    } else if (param.kind == Kind::kDType || param.kind == Kind::kInts) {
      if (is_omitted(argument) && param.default_value) continue;
      if (param.kind == Kind::kDType) chosen_dtype_ = expect<DType>(param, argument, "a dtype");
      if (param.kind == Kind::kInts) ints_ = expect<Dims>(param, argument, "a list of integers");
    } else {
      const double value = attributes_.at(attribute_count++) = take_number(param, argument, entry);
      if (param.kind == Kind::kFlag) flag_ = value != 0;
    }
  }
  if (has(entry, kOneDType)) require_one_dtype(*this);
  if (has(entry, kPromotable)) promoted_dtype(*this, inputs_[0], inputs_[1]);
}

template <class T>
const T& Call::expect(const Param& param, const Argument& argument, std::string_view kind) const {
  if (is_omitted(argument)) fail(ErrorKind::kType, "{} is required", param.name);
  if (!std::holds_alternative<T>(argument)) fail(ErrorKind::kType, "{} must be {}", param.name, kind);
  return std::get<T>(argument);
}

void Call::take_input(const Param& param, const Argument& argument, const Entry* entry) {
  if (is_omitted(argument) && param.default_value) {
    // As a bool, a default of 0 or 1 suits every dtype.
    inputs_.push_back({param.name, DType::kBool, nullptr, static_cast<int64_t>(*param.default_value)});
  } else if (param.kind == Kind::kInput && !std::holds_alternative<Scalar>(argument)) {
    const Layout* layout = expect<const Layout*>(param, argument, "a tensor or a scalar");
    const DTypeSet own = param.dtypes.empty() ? op_.dtypes : param.dtypes;
    require_dtype(param.name, layout->dtype, entry != nullptr ? own & entry->dtypes : own);
    inputs_.push_back({param.name, layout->dtype, layout, {}});
  } else {
    const auto& scalar = expect<Scalar>(param, argument, "a scalar");
    // A scalar that stands beside a tensor matters only by its kind, so its width is free.
    const bool beside_tensor = !inputs_.empty() && inputs_[0].layout != nullptr && !is_complex(scalar.dtype);
    if (!beside_tensor) require_dtype(param.name, scalar.dtype, param.dtypes.empty() ? op_.dtypes : param.dtypes);
    inputs_.push_back({param.name, scalar.dtype, nullptr, scalar.value});
  }
}

void Call::take_output(const Param& param, const Argument& argument, const Entry* entry) {
  output_name_ = has(entry, kInPlace) ? op_.params[0].name : param.name;
  if (is_omitted(argument)) return;
  output_ = expect<const Layout*>(param, argument, "a tensor");
  if (!param.dtypes.empty()) require_dtype(output_name_, output_->dtype, param.dtypes);
}

double Call::take_number(const Param& param, const Argument& argument, const Entry* entry) const {
  const bool defaulted = is_omitted(argument) && param.default_value;
  if (!defaulted && is_complex(expect<Scalar>(param, argument, "a number").dtype)) {
    fail(ErrorKind::kType, "{} must be a real number", param.name);
  }
  const double value = defaulted ? *param.default_value : to_double(std::get<Scalar>(argument).value);
  if (param.kind != Kind::kTolerance) return value;
  if (!(value >= 0)) fail(ErrorKind::kValue, "{} is {}; a tolerance must be at least 0", param.name, value);
  return has(entry, kRoundedTolerances) ? static_cast<float>(value) : value;
}

void Call::require_dtype(std::string_view name, DType dtype, DTypeSet accepted) const {
  if (!accepted.contains(dtype)) fail(ErrorKind::kType, "{} is {}; accepted: {}", name, dtype, to_string(accepted));
}

}  // namespace tolera::ops
