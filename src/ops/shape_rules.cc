#include "ops/shape_rules.h"

#include <algorithm>

#include "ops/call.h"

namespace tolera::ops {
namespace {

bool has_unknown_rank(const Dims& shape) { return shape.size() == 1 && shape[0] == kUnknownRank; }

void require_broadcast_to(const Call& call, std::string_view name, const Dims& shape) {
  for (const Call::Input& input : call.inputs()) {
    if (broadcast_pair(input.shape(), shape) == shape) continue;
    call.fail(ErrorKind::kValue, "{} {} does not broadcast to {} {}", input.name, input.shape(), name, shape);
  }
}

}  // namespace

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

Dims broadcast_strides(const Layout& layout, int rank) {
  Dims strides;
  for (int axis = layout.shape.size() - rank; axis < layout.shape.size(); ++axis) {
    strides.push_back(axis < 0 || layout.shape[axis] == 1 ? 0 : layout.strides[axis]);
  }
  return strides;
}

Dims broadcast_shape(const Call& call) {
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

Dims output_shape(const Call& call) {
  require_broadcast_to(call, call.output_name(), call.output()->shape);
  return call.output()->shape;
}

Dims listed_shape(const Call& call) {
  const Dims size = call.attributes<Ints>().get();
  const Dims& own = call.inputs()[0].shape();
  Dims shape = size;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int own_axis = axis - (shape.size() - own.size());
    if (shape[axis] == -1 && own_axis >= 0) {
      shape[axis] = own[own_axis];
    } else if (shape[axis] < 0) {
      call.fail(ErrorKind::kValue, "size {} has a negative dimension; -1 may only keep one of self {}", size, own);
    }
  }
  require_broadcast_to(call, "size", shape);
  return shape;
}

int checked_axis(const Call& call, int64_t axis) {
  const Call::Input& input = call.inputs()[0];
  return checked_axis(call, axis, input.label(), input.shape());
}

int checked_axis(const Call& call, int64_t axis, std::string_view name, const Dims& shape) {
  const int rank = std::max(shape.size(), 1);
  call.require(axis >= -rank && axis < rank, "axis {} is outside [{}, {}] for {} {}", axis, -rank, rank - 1, name,
               shape);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

int chosen_axis(const Call& call) { return checked_axis(call, call.attributes<int64_t>()); }

Dims first_shape(const Call& call) { return call.inputs()[0].shape(); }

Layout like_the_result(const Call& call, const Types& types) { return {types.result, call.op().shape(call)}; }

int64_t checked_sum(const Call& call, int64_t a, int64_t b) {
  int64_t sum = 0;
  call.require(!__builtin_add_overflow(a, b, &sum), "the result is too large");
  return sum;
}

int64_t checked_product(const Call& call, int64_t a, int64_t b) {
  int64_t product = 0;
  call.require(!__builtin_mul_overflow(a, b, &product), "the result is too large");
  return product;
}

int64_t checked_count(const Call& call, const Dims& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count = checked_product(call, count, size);
  return count;
}

void require_rank(const Call& call, std::string_view name, int least, int most) {
  const Dims& shape = call.shape_of(name);
  if (shape.size() >= least && shape.size() <= most) return;
  const std::string above = most == least ? "" : most == kMaxRank ? " or more" : fmt::format(" to {}", most);
  call.fail(ErrorKind::kValue, "{} is {}; it must have rank {}{}", name, shape, least, above);
}

Folding folding_of(const Call& call) {
  const auto attributes = call.attributes<ReductionAttributes>();
  const Dims listed = attributes.dim.get();
  Folding folding{listed.empty() ? ~uint64_t{0} : 0, attributes.keepdim};
  for (const int64_t given : listed) {
    const int axis = checked_axis(call, given);
    if (folding.folds(axis)) call.fail(ErrorKind::kValue, "the axes {} name axis {} twice", listed, given);
    folding.axes |= uint64_t{1} << axis;
  }
  return folding;
}

Dims reduced(const Call& call) {
  const Dims& own = call.inputs()[0].shape();
  if (has_unknown_rank(own)) return own;
  const Folding folding = folding_of(call);
  Dims shape;
  for (int axis = 0; axis < own.size(); ++axis) {
    if (!folding.folds(axis)) {
      shape.push_back(own[axis]);
    } else if (folding.keeps_axes) {
      shape.push_back(1);
    }
  }
  return shape;
}

}  // namespace tolera::ops
