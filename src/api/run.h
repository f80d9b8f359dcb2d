// One synchronous call on the caller's thread. The generated functions only forward to it.
#pragma once

#include <initializer_list>
#include <optional>

#include "ops/call.h"
#include "tolera/input.h"
#include "tolera/plan.h"

namespace tolera::api {

// An argument, with the data of a tensor. It borrows the view.
struct Given {
  ops::Argument argument;
  const void* data = nullptr;

  Given() = default;
  Given(const View& view) : argument(&view), data(view.data) {}
  Given(const MutableView& view) : argument(&view), data(view.data) {}
  Given(const Input& input) : Given(input.scalar ? Given(*input.scalar) : Given(static_cast<const View&>(input))) {}
  Given(const Scalar& scalar) : argument(scalar) {}
  Given(double number) : argument(Scalar(number)) {}
  Given(bool flag) : argument(Scalar(flag)) {}
  Given(DType dtype) : argument(dtype) {}
  Given(const Dims& ints) : argument(ints) {}
  template <class T>
  Given(const std::optional<T>& optional) : Given(optional ? Given(*optional) : Given()) {}
};

// An unknown name is an error.
const ops::OpDef& op_named(std::string_view name);

// Where each of `count` arguments that skip the output belongs among the operator's parameters.
FixedList<int, ops::kMaxParams> positions_without_output(const ops::OpDef& op, size_t count);
int output_position(const ops::OpDef& op);

// Refuses a tensor that has elements and no usable address. `op` and `name` are for the message.
void require_data(std::string_view op, std::string_view name, const Layout& layout, const void* data);

void run(const ops::OpDef& op, std::span<const Given> given);
inline void run(const ops::OpDef& op, std::initializer_list<Given> given) {
  run(op, std::span(given.begin(), given.size()));
}

}  // namespace tolera::api
