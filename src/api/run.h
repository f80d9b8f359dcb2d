// One synchronous call on the caller's thread. The generated functions only forward to it.
#pragma once

#include <initializer_list>
#include <optional>

#include "plan/binder.h"
#include "tolera/input.h"

namespace tolera::api {

// An unknown name is an error.
const ops::OpDef& op_named(std::string_view name);

// Phase one, with the call in the log.
plan::Plan plan_for(const plan::Binder& call, const plan::Backend& backend);

// Both phases, on the CPU.
void run(const plan::Binder& call);

// An argument of a generated function, which it borrows.
class Given {
 public:
  Given(const View& view) : tensor_(&view), data_(view.data) {}
  Given(const MutableView& view) : tensor_(&view), data_(view.data) {}
  Given(const Input& input) : Given(input.scalar ? Given(*input.scalar) : Given(static_cast<const View&>(input))) {}
  Given(const std::vector<View>& views) : list_(&views) {}
  Given(const Scalar& scalar) : value_(scalar) {}
  Given(double number) : value_(Scalar(number)) {}
  Given(int64_t integer) : value_(Scalar(integer)) {}
  Given(bool flag) : value_(Scalar(flag)) {}
  Given(DType dtype) : value_(dtype) {}
  Given(const Dims& ints) : value_(ints) {}
  Given(std::string_view text) : value_(text) {}
  template <class T>
  Given(const std::optional<T>& optional) : Given(optional ? Given(*optional) : Given()) {}

  void bind(plan::Binder& call, int position) const;

 private:
  Given() = default;

  ops::Argument value_;
  const Layout* tensor_ = nullptr;
  const void* data_ = nullptr;
  const std::vector<View>* list_ = nullptr;
};

// One for each parameter.
void run(const ops::OpDef& op, std::initializer_list<Given> given);

// Binds arguments that come in order and without outputs. `set_tensor(position, tensor)` binds each tensor.
template <class Tensor, class SetTensor>
void bind_in_order(plan::Binder& call, const std::vector<std::variant<Tensor, Scalar, DType, Dims>>& arguments,
                   const SetTensor& set_tensor) {
  const auto bind = [&]<class T>(const T& argument) {
    const int position = call.next_position(std::is_same_v<T, Tensor>, arguments.size());
    if constexpr (std::is_same_v<T, Tensor>) {
      set_tensor(position, argument);
    } else {
      call.set(position, argument);
    }
  };
  for (const auto& argument : arguments) std::visit(bind, argument);
}

}  // namespace tolera::api
