#include "ops/lowering.h"

#include "core/layout.h"
#include "ops/copy.h"

namespace tolera::ops {

TensorRef TensorRef::of(const Call::Operand& operand) {
  if (operand.layout == nullptr) return constant({operand.value, operand.dtype});
  TensorRef tensor{*operand.layout, Place::kArgument, operand.slot, 0, {}, operand.name};
  // The strides of an empty tensor, and of an axis of size 1, may be anything: no view must compute with them.
  tensor.strides =
      tensor.is_empty() ? Dims::filled(tensor.shape.size(), 0) : broadcast_strides(tensor, tensor.shape.size());
  return tensor;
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
  if (part.is_empty()) return part;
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

TensorRef TensorRef::viewed_as(const Dims& target) const {
  TensorRef result = *this;
  result.shape = target;
  result.strides = dense_strides(target);
  return result;
}

TensorRef TensorRef::split(int axis, const Dims& sizes) const {
  Dims steps = dense_strides(sizes);
  for (int k = 0; k < sizes.size(); ++k) steps[k] = sizes[k] > 1 ? steps[k] * strides[axis] : 0;
  const auto replaced = [&](const Dims& dims, const Dims& by) {
    return joined_dims(joined_dims(front_dims(dims, axis), by), back_dims(dims, dims.size() - axis - 1));
  };
  TensorRef result = *this;
  result.shape = replaced(shape, sizes);
  result.strides = replaced(strides, steps);
  return result;
}

TensorRef TensorRef::swapped(int axis, int other) const {
  TensorRef result = *this;
  std::swap(result.shape[axis], result.shape[other]);
  std::swap(result.strides[axis], result.strides[other]);
  return result;
}

TensorRef TensorRef::with_axis_last(int axis) const {
  if (shape.empty()) return with_new_axis(0);
  TensorRef result = *this;
  for (Dims* dims : {&result.shape, &result.strides})
    std::rotate(dims->begin() + axis, dims->begin() + axis + 1, dims->end());
  return result;
}

TensorRef TensorRef::windows(int axis, int64_t count, int64_t step, int64_t length, int64_t dilation) const {
  TensorRef result = slice(axis, 0, count, step);
  result.shape.push_back(length);
  result.strides.push_back(length > 1 ? strides[axis] * dilation : 0);
  return result;
}

bool TensorRef::is_empty() const { return std::find(shape.begin(), shape.end(), 0) != shape.end(); }

void Lowering::copy(const TensorRef& from, const TensorRef& to) {
  if (to.is_given()) apply(kCopy, {to, from});
}

TensorRef dense(const TensorRef& tensor, Lowering& steps) {
  TensorRef result = tensor;
  if (!checked_byte_count(tensor.dtype, tensor.shape) || !is_dense(tensor.shape, tensor.strides)) {
    result = steps.temporary(tensor.dtype, tensor.shape);
    steps.copy(tensor, result);
  }
  return result;
}

TensorRef tensor_named(const Call& call, std::string_view name, const std::optional<Scalar>& otherwise) {
  if (const Call::Operand* operand = call.find(name)) return TensorRef::of(*operand);
  return otherwise ? TensorRef::constant(*otherwise) : TensorRef();
}

}  // namespace tolera::ops
