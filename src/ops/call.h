// The checked arguments of one call, as an operator's rules see them.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/fail.h"
#include "core/small_vector.h"
#include "ops/op_def.h"
#include "tolera/scalar.h"

namespace tolera::ops {

using TensorList = std::vector<const Layout*>;

// One per parameter. Numbers and flags are Scalars. std::monostate omits the argument; for an output that is required,
// it asks for inference alone. Layouts and text are only borrowed.
using Argument = std::variant<std::monostate, const Layout*, Scalar, DType, Dims, TensorList, std::string_view>;

// Shapes that are only inferred may hold these.
inline constexpr int64_t kUnknownSize = -1;
inline constexpr int64_t kUnknownRank = -2;  // as the only dimension

// Members of an attribute struct (see attributes.h) that point into the call's arguments, and so are not for kernels.
// Ints also reads an optional integer, as a list of at most one.
struct Ints {
  const Argument* argument;
  Dims get() const;
};
struct MaybeNumber {
  const Argument* argument;
  std::optional<double> get() const;
};
struct Text {
  const Argument* argument;
  std::string_view get() const;
};
struct ChosenDType {
  const Argument* argument;
  std::optional<DType> get() const;
};

// A reduction may lack the later ones.
struct ReductionAttributes {
  Ints dim;
  Flag keepdim;
  ChosenDType dtype;
};

class Call {
 public:
  // A tensor or a scalar of the call.
  struct Operand {
    std::string_view name;
    DType dtype;
    const Layout* layout;  // null for a scalar, and for an output that was omitted
    int position;          // of its parameter
    int slot;              // tensors are numbered in the order of the parameters
    int item = -1;         // within a list
    Number value;          // of a scalar

    const Dims& shape() const;
    std::string label() const;  // "self", "tensors[2]"
  };
  using Input = Operand;

  // Checks that each argument is of its parameter's kind and dtypes.
  Call(const OpDef& op, std::span<const Argument> arguments, const Entry* entry = nullptr);

  const OpDef& op() const { return op_; }
  std::string_view name() const { return entry_.name.empty() ? op_.name : entry_.name; }
  // The operator's dtypes, as far as the entry takes them.
  DTypeSet dtypes() const { return op_.dtypes & entry_.dtypes; }

  bool casts_result() const { return entry_.casts_result; }

  // Without the optional ones that were omitted.
  const SmallVector<Input, kMaxInputs>& inputs() const { return inputs_; }
  const SmallVector<Operand, 3>& outputs() const { return outputs_; }
  const Layout* output() const { return outputs_[0].layout; }  // null when only inferring
  std::string_view output_name() const { return outputs_[0].name; }
  // By the name in the definition; null if it was omitted.
  const Operand* find(std::string_view name) const;
  const Dims& shape_of(std::string_view name) const { return find(name)->shape(); }

  // Members past the operator's last attribute read as zero or omitted.
  template <class Struct>
  Struct attributes() const {
    static_assert(sizeof(Struct) % sizeof(uint64_t) == 0, "each member takes one word");
    Struct result{};
    std::memcpy(static_cast<void*>(&result), words_.data(), std::min(sizeof(Struct), words_.size() * sizeof(uint64_t)));
    return result;
  }

  template <class... Args>
  [[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) const {
    throw_error(kind, format, fmt::make_format_args(args...));
  }
  // Otherwise a value is wrong.
  template <class... Args>
  void require(bool holds, fmt::format_string<Args...> format, Args&&... args) const {
    if (!holds) throw_error(ErrorKind::kValue, format, fmt::make_format_args(args...));
  }

 private:
  // The argument at one position.
  struct Given {
    const Param& param;
    const Argument& argument;
    std::string_view name;
    int position;
  };

  [[noreturn]] void throw_error(ErrorKind kind, fmt::string_view format, fmt::format_args args) const;
  template <class T>
  const T& expect(const Given& given, std::string_view kind) const;
  void take(const Given& given);
  void take_tensor(const Given& given, const Layout* layout, int item = -1);
  void take_scalar(const Given& given);
  void take_output(const Given& given);
  void add_output(const Given& given, const Layout* layout, int item = -1);
  const TensorList& list_of(const Given& given) const;
  template <class T>
  void take_reference(const Given& given, std::string_view kind);
  double real_of(const Given& given) const;
  double tolerance_of(const Given& given) const;
  int64_t integer_of(const Given& given) const;
  int64_t choice_of(const Given& given) const;
  void require_dtype(const Operand& operand, DTypeSet accepted) const;

  const OpDef& op_;
  const Entry& entry_;
  SmallVector<Input, kMaxInputs> inputs_;
  SmallVector<Operand, 3> outputs_;
  SmallVector<uint64_t, 8> words_;
  int slot_count_ = 0;
};

// As type_rules.h promotes them; an error if they have no common dtype.
DType promoted_dtype(const Call& call, const Call::Input& a, const Call::Input& b);

// "self=f32[2, 3] strides [3, 1], rtol=1e-05"
std::string describe_arguments(const OpDef& op, std::span<const Argument> arguments);

}  // namespace tolera::ops
