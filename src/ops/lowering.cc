#include "ops/lowering.h"

#include "core/layout.h"
#include "ops/copy.h"

namespace tolera::ops {

TensorRef TensorRef::of(const Call::Operand& operand) {
  if (operand.layout == nullptr) return constant({operand.value, operand.dtype});
  return {*operand.layout, Place::kArgument, operand.slot, 0, {}, operand.name};
}

TensorRef TensorRef::constant(const Scalar& scalar) {
  return {Layout(scalar.dtype, {}), Place::kConstant, 0, 0, scalar.value};
}

TensorRef TensorRef::positions(const Dims& shape, const Dims& strides) {
  return {Layout(DType::kI64, shape, strides), Place::kPosition};
}

TensorRef TensorRef::slice(int axis, int64_t start, int64_t length, int64_t step) const {
  TensorRef part = *this;
  part.shape[axis] = length;
  // The strides of an empty tensor, and of an axis of size 1, may be anything.
  if (element_count(part.shape) == 0) return part;
  part.offset += start * strides[axis] * size_of(dtype);
  if (length > 1) part.strides[axis] *= step;
  return part;
}

TensorRef TensorRef::permuted(const Dims& axes) const {
  TensorRef result = *this;
  result.shape = permute(shape, axes);
  result.strides = permute(strides, axes);
  return result;
}

TensorRef TensorRef::broadcast_to(const Dims& target) const {
  TensorRef result = *this;
  result.strides = broadcast_strides(*this, target.size());
  result.shape = target;
  return result;
}

TensorRef TensorRef::with_new_axis(int axis) const {
  Dims target = shape;
  target.push_back(1);
  std::rotate(target.begin() + axis, target.end() - 1, target.end());
  return reshaped(target);
}

TensorRef TensorRef::reshaped(const Dims& target) const {
  if (place == Place::kNowhere) return *this;
  TensorRef result = *this;
  result.shape = target;
  result.strides = Dims::filled(target.size(), 0);
  for (int axis = 0, own = 0; axis < target.size(); ++axis) {
    if (target[axis] == 1) continue;
    while (shape[own] == 1) ++own;
    result.strides[axis] = strides[own++];
  }
  return result;
}

void Lowering::copy(const TensorRef& from, const TensorRef& to) {
  if (to.place != Place::kNowhere) apply(kCopy, {to, from});
}

TensorRef tensor_named(const Call& call, std::string_view name, const std::optional<Scalar>& otherwise) {
  if (const Call::Operand* operand = call.find(name)) return TensorRef::of(*operand);
  return otherwise ? TensorRef::constant(*otherwise) : TensorRef();
}

}  // namespace tolera::ops
