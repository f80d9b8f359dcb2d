// The checked arguments of one call, as the type and shape rules see them.
#pragma once

#include <array>
#include <span>
#include <variant>

#include "core/fail.h"
#include "ops/op_def.h"
#include "tolera/scalar.h"
#include "tolera/view.h"

namespace tolera::ops {

// One per parameter. Tolerances, floats and flags are Scalars; std::monostate asks for the default, or, in place of
// the output, for inference alone. A layout is only borrowed.
using Argument = std::variant<std::monostate, const Layout*, Scalar, DType, Dims>;

// Shapes that are only inferred may hold these.
inline constexpr int64_t kUnknownSize = -1;
inline constexpr int64_t kUnknownRank = -2;  // as the only dimension

class Call {
 public:
  struct Input {
    std::string_view name;
    DType dtype;
    const Layout* layout;  // null for a scalar
    Number value;          // of a scalar

    const Dims& shape() const;
  };

  // Checks that each argument is of its parameter's kind and dtypes. `entry` narrows the operator, and gives its name
  // to messages.
  Call(const OpDef& op, std::span<const Argument> arguments, const Entry* entry = nullptr);

  const OpDef& op() const { return op_; }
  const FixedList<Input, kMaxInputs>& inputs() const { return inputs_; }
  const Attributes& attributes() const { return attributes_; }
  const Layout* output() const { return output_; }  // null when only inferring
  std::string_view output_name() const { return output_name_; }
  // The value of the operator's kDType, kInts and kFlag parameter; no operator has two of a kind.
  std::optional<DType> chosen_dtype() const { return chosen_dtype_; }
  const Dims& ints() const { return ints_; }
  bool flag() const { return flag_; }

  template <class... Args>
  [[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) const {
    tolera::fail(kind, "{}: {}", name_, fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  template <class T>
  const T& expect(const Param& param, const Argument& argument, std::string_view kind) const;
  void take_input(const Param& param, const Argument& argument, const Entry* entry);
  void take_output(const Param& param, const Argument& argument, const Entry* entry);
  double take_number(const Param& param, const Argument& argument, const Entry* entry) const;
  void require_dtype(std::string_view name, DType dtype, DTypeSet accepted) const;

  const OpDef& op_;
  std::string_view name_;
  FixedList<Input, kMaxInputs> inputs_;
  Attributes attributes_{};
  const Layout* output_ = nullptr;
  std::string_view output_name_;
  std::optional<DType> chosen_dtype_;
  Dims ints_;
  bool flag_ = false;
};

// As type_rules.h promotes them; an error if they have no common dtype.
DType promoted_dtype(const Call& call, const Call::Input& a, const Call::Input& b);

}  // namespace tolera::ops
