#include "ops/shape_rules.h"

#include <algorithm>

#include "ops/call.h"

namespace tolera::ops {
namespace {

bool has_unknown_rank(const Dims& shape) { return shape.size() == 1 && shape[0] == kUnknownRank; }

std::optional<Dims> broadcast_pair(const Dims& a, const Dims& b) {
  if (has_unknown_rank(a) || has_unknown_rank(b)) return Dims{kUnknownRank};
  const Dims& shorter = a.size() < b.size() ? a : b;
  Dims result = a.size() < b.size() ? b : a;
  for (int axis = 0; axis < shorter.size(); ++axis) {
    int64_t& size = result[result.size() - shorter.size() + axis];
    const int64_t other = shorter[axis];
    if (size == 1 || (size == kUnknownSize && other != 1)) {
      size = other;
    } else if (other != size && other != 1 && other != kUnknownSize) {
      return std::nullopt;
    }
  }
  return result;
}

void require_broadcast_to(const Call& call, std::string_view name, const Dims& shape) {
  for (const Call::Input& input : call.inputs()) {
    if (broadcast_pair(input.shape(), shape) == shape) continue;
    call.fail(ErrorKind::kValue, "{} {} does not broadcast to {} {}", input.name, input.shape(), name, shape);
  }
}

}  // namespace

Dims broadcast(const Call& call) {
  const auto& inputs = call.inputs();
  Dims result = inputs[0].shape();
  for (int i = 1; i < inputs.size(); ++i) {
    if (inputs[i].shape() == result) continue;
    for (int earlier = 0; earlier < i; ++earlier) {
      if (broadcast_pair(inputs[earlier].shape(), inputs[i].shape())) continue;
      call.fail(ErrorKind::kValue, "{} {} and {} {} do not broadcast", inputs[earlier].name, inputs[earlier].shape(),
                inputs[i].name, inputs[i].shape());
    }
    result = *broadcast_pair(result, inputs[i].shape());
  }
  return result;
}

Dims same_shape(const Call& call) {
  const Call::Input& first = call.inputs()[0];
  for (const Call::Input& other : call.inputs()) {
    if (other.shape() == first.shape()) continue;
    call.fail(ErrorKind::kValue, "{} {} and {} {} must have the same shape", first.name, first.shape(), other.name,
              other.shape());
  }
  return first.shape();
}

Dims same_shape_to_rank_zero(const Call& call) {
  same_shape(call);
  return {};
}

Dims one_element(const Call& /*call*/) { return {1}; }

Dims shape_of_output(const Call& call) {
  require_broadcast_to(call, call.output_name(), call.output()->shape);
  return call.output()->shape;
}

Dims expanded(const Call& call) {
  const Dims& own = call.inputs()[0].shape();
  Dims shape = call.ints();
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int own_axis = axis - (shape.size() - own.size());
    if (shape[axis] == -1 && own_axis >= 0) {
      shape[axis] = own[own_axis];
    } else if (shape[axis] < 0) {
      call.fail(ErrorKind::kValue, "size {} has a negative dimension; -1 may only keep one of self {}", call.ints(),
                own);
    }
  }
  require_broadcast_to(call, "size", shape);
  return shape;
}

uint64_t reduced_axes(const Call& call) {
  if (call.ints().empty()) return ~uint64_t{0};
  const Call::Input& input = call.inputs()[0];
  // As in PyTorch, a tensor of rank 0 answers to the axes 0 and -1.
  const int rank = std::max(input.shape().size(), 1);
  uint64_t axes = 0;
  for (const int64_t axis : call.ints()) {
    if (axis < -rank || axis >= rank) {
      call.fail(ErrorKind::kValue, "axis {} is outside [{}, {}] for {} {}", axis, -rank, rank - 1, input.name,
                input.shape());
    }
    const uint64_t bit = uint64_t{1} << (axis < 0 ? axis + rank : axis);
    if ((axes & bit) != 0) call.fail(ErrorKind::kValue, "the axes {} name axis {} twice", call.ints(), axis);
    axes |= bit;
  }
  return axes;
}

Dims reduced(const Call& call) {
  const Dims& own = call.inputs()[0].shape();
  if (has_unknown_rank(own)) return own;
  const uint64_t axes = reduced_axes(call);
  Dims shape;
  for (int axis = 0; axis < own.size(); ++axis) {
    const bool is_reduced = (axes >> axis & 1) != 0;
    if (!is_reduced || call.flag()) shape.push_back(is_reduced ? 1 : own[axis]);
  }
  return shape;
}

}  // namespace tolera::ops
