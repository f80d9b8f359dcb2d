// Einstein summation, as products of matrices from left to right. Every tensor here has one axis for each label, which
// is of size 1 if it lacks the label.
#pragma once

#include "ops/einsum_equation.h"
#include "ops/products.h"
#include "ops/reduce.h"

namespace tolera::ops {

// A label that is repeated runs along the diagonal.
inline TensorRef by_label(const TensorRef& tensor, const Dims& labels, int label_count) {
  TensorRef result = tensor;
  result.shape = Dims::filled(label_count, 1);
  result.strides = Dims::filled(label_count, 0);
  for (int axis = 0; axis < labels.size(); ++axis) {
    result.shape[labels[axis]] = tensor.shape[axis];
    result.strides[labels[axis]] += tensor.strides[axis];
  }
  return result;
}

// Sums over the labels that have size 1 in `needed`.
inline TensorRef summed_to(const TensorRef& tensor, const Dims& needed, DType compute, Lowering& steps) {
  Dims axes;
  Dims shape = tensor.shape;
  for (int label = 0; label < shape.size(); ++label) {
    if (needed[label] != 1 || std::exchange(shape[label], 1) == 1) continue;
    axes.push_back(label);
  }
  if (axes.empty()) return tensor;
  TensorRef sums = steps.temporary(compute, shape);
  steps.apply(kReduceSum, {tensor, axes, Scalar(true), compute, sums});
  return sums;
}

// The product, summed over the labels that have size 1 in `needed`.
inline TensorRef contracted(const TensorRef& left, const TensorRef& right, const Dims& needed, DType compute,
                            Lowering& steps) {
  const TensorRef a = summed_to(left, *broadcast_pair(needed, right.shape), compute, steps);
  const TensorRef b = summed_to(right, *broadcast_pair(needed, left.shape), compute, steps);
  Dims batch;
  Dims rows;
  Dims columns;
  Dims depth;
  for (int label = 0; label < needed.size(); ++label) {
    Dims& shared = needed[label] == 1 ? depth : batch;
    Dims& own = a.shape[label] == 1 ? columns : rows;
    Dims& role = a.shape[label] == b.shape[label] ? shared : own;
    role.push_back(label);
  }
  const Dims sizes = *broadcast_pair(a.shape, b.shape);
  const auto count = [&](const Dims& labels) { return element_count(permute(sizes, labels)); };
  const auto matrices = [&](const TensorRef& tensor, const Dims& down, const Dims& across) {
    return dense(tensor.permuted(joined_dims(joined_dims(batch, down), across)), steps)
        .viewed_as({count(batch), count(down), count(across)});
  };
  const Dims labels = joined_dims(joined_dims(batch, rows), columns);
  const TensorRef product = steps.temporary(compute, permute(sizes, labels));
  steps.apply(kMatmul, {matrices(a, rows, depth), matrices(b, depth, columns),
                        product.viewed_as({count(batch), count(rows), count(columns)})});
  return by_label(product, labels, needed.size());
}

inline void lower_einsum(const Call& call, const Types& types, Lowering& steps) {
  const Equation equation(call);
  const int label_count = equation.sizes.size();
  const DType compute = is_integral(types.result) ? types.result : at_least_f32(types.result);
  const TensorRef out = by_label(tensor_named(call, "out"), equation.result, label_count);
  std::vector<TensorRef> operands;
  for (const Call::Input& input : call.inputs()) {
    operands.push_back(by_label(TensorRef::of(input), equation.operands[operands.size()], label_count));
    if (input.dtype == types.result) continue;
    const TensorRef converted = steps.temporary(types.result, operands.back().shape);
    steps.copy(std::exchange(operands.back(), converted), converted);
  }
  TensorRef total = operands[0];
  for (size_t next = 1; next < operands.size(); ++next) {
    Dims needed = out.shape;
    for (size_t later = next + 1; later < operands.size(); ++later)
      needed = *broadcast_pair(needed, operands[later].shape);
    total = contracted(total, operands[next], needed, compute, steps);
  }
  steps.copy(summed_to(total, out.shape, compute, steps), out);
}

inline Dims summation_shape(const Call& call) {
  const Equation equation(call);
  return permute(equation.sizes, equation.result);
}

inline constexpr OpDef kEinsum{
    .name = "einsum",
    .doc =
        "Einstein summation, with \"...\", repeated labels, broadcasting and an implicit result as in NumPy. The "
        "operands are multiplied from left to right.",
    .loop = Loop::kProduct,
    .params = {text("equation"), tensor_list("operands"), output("out")},
    .dtypes = kNumbers - kBool,
    .types = all_promoted,
    .shape = summation_shape,
    .lower = lower_einsum,
};

inline constexpr const OpDef* kEinsumOps[] = {&kEinsum};

}  // namespace tolera::ops
