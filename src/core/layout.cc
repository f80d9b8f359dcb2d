#include "core/layout.h"

#include <algorithm>
#include <cstdlib>

#include "core/text.h"

namespace tolera {

Dims dense_strides(const Dims& shape) {
  Dims strides = shape;
  // Unsigned, because the shape has not been checked yet and may overflow.
  uint64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = static_cast<int64_t>(stride);
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

int64_t element_count(const Dims& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

std::optional<int64_t> checked_byte_count(DType dtype, const Dims& shape) {
  // An axis of size 0 does not excuse the others: their product is still used for strides.
  int64_t bytes = size_of(dtype);
  for (const int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(bytes, std::max<int64_t>(size, 1), &bytes)) return std::nullopt;
  }
  return element_count(shape) == 0 ? 0 : bytes;
}

std::optional<ByteRange> checked_byte_range(const Layout& layout) {
  if (std::find(layout.shape.begin(), layout.shape.end(), 0) != layout.shape.end()) return ByteRange{};
  ByteRange range{0, size_of(layout.dtype)};
  for (int axis = 0; axis < layout.shape.size(); ++axis) {
    int64_t reach = 0;
    int64_t& bound = layout.strides[axis] < 0 ? range.begin : range.end;
    if (__builtin_mul_overflow(layout.shape[axis] - 1, layout.strides[axis], &reach) ||
        __builtin_mul_overflow(reach, size_of(layout.dtype), &reach) || __builtin_add_overflow(bound, reach, &bound)) {
      return std::nullopt;
    }
  }
  int64_t length = 0;
  if (__builtin_sub_overflow(range.end, range.begin, &length)) return std::nullopt;
  return range;
}

std::optional<std::string> layout_problem(const Layout& layout, int max_rank) {
  const Dims& shape = layout.shape;
  if (shape.size() > max_rank) return fmt::format("has rank {}; the limit is {}", shape.size(), max_rank);
  if (layout.strides.size() != shape.size()) return fmt::format("has shape {} but strides {}", shape, layout.strides);
  if (std::any_of(shape.begin(), shape.end(), [](int64_t size) { return size < 0; })) {
    return fmt::format("has a negative dimension: {}", shape);
  }
  if (!checked_byte_count(layout.dtype, shape)) {
    return fmt::format("has shape {}, whose size in {} overflows 64 bits", shape, layout.dtype);
  }
  if (!checked_byte_range(layout)) {
    return fmt::format("has shape {} and strides {}, whose reach overflows 64 bits", shape, layout.strides);
  }
  return std::nullopt;
}

bool is_dense(const Dims& shape, const Dims& strides) {
  int64_t expected = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (shape[axis] != 1 && strides[axis] != expected) return false;
    expected *= shape[axis];
  }
  return true;
}

Dims axes_by_stride(const Dims& strides) {
  const auto magnitude = [&](int64_t axis) {
    const auto stride = static_cast<uint64_t>(strides[axis]);
    return strides[axis] < 0 ? 0 - stride : stride;
  };
  Dims axes;
  for (int axis = 0; axis < strides.size(); ++axis) axes.push_back(axis);
  std::sort(axes.begin(), axes.end(),
            [&](int64_t a, int64_t b) { return magnitude(a) != magnitude(b) ? magnitude(a) > magnitude(b) : a < b; });
  return axes;
}

std::vector<int64_t> long_axes(const Dims& shape) {
  std::vector<int64_t> axes;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) axes.push_back(axis);
  }
  return axes;
}

Dims permute(const Dims& dims, const Dims& axes) {
  Dims result;
  for (const int64_t axis : axes) result.push_back(dims[axis]);
  return result;
}

Dims front_dims(const Dims& dims, int count) { return Dims(std::span(dims).first(count)); }

Dims back_dims(const Dims& dims, int count) { return Dims(std::span(dims).last(count)); }

Dims joined_dims(Dims outer, const Dims& inner) {
  for (const int64_t value : inner) outer.push_back(value);
  return outer;
}

int64_t offset_of(const Dims& index, const Dims& strides) {
  int64_t offset = 0;
  for (int axis = 0; axis < index.size(); ++axis) offset += index[axis] * strides[axis];
  return offset;
}

Dims unravel(int64_t position, const Dims& shape) {
  Dims index = shape;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    index[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return index;
}

}  // namespace tolera
