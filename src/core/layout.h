// Arithmetic on shapes, strides and indices.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tolera/view.h"

namespace tolera {

// For shapes that are known to be valid.
int64_t element_count(const Dims& shape);

// The size of a dense tensor; none when a dimension is negative or the size does not fit in 63 bits.
std::optional<int64_t> checked_byte_count(DType dtype, const Dims& shape);

// The bytes that a layout touches, counted from its first element. Empty when it has no elements.
struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;
};
// None when the range does not fit in 64 bits.
std::optional<ByteRange> checked_byte_range(const Layout& layout);

// What makes a layout from outside unusable, worded to follow the tensor's name; none when it is sound.
std::optional<std::string> layout_problem(const Layout& layout, int max_rank = kMaxRank);

// Row-major without gaps. Strides of axes of size 1 do not matter.
bool is_dense(const Dims& shape, const Dims& strides);

// Axes from the largest stride, in absolute value, to the smallest. Ties keep their order.
Dims axes_by_stride(const Dims& strides);

// The axes whose size is over 1.
std::vector<int64_t> long_axes(const Dims& shape);

// result[k] = dims[axes[k]]
Dims permute(const Dims& dims, const Dims& axes);

// The first or last `count` entries, and those of `outer` followed by those of `inner`.
Dims front_dims(const Dims& dims, int count);
Dims back_dims(const Dims& dims, int count);
Dims joined_dims(Dims outer, const Dims& inner);

// sum(index[k] * strides[k])
int64_t offset_of(const Dims& index, const Dims& strides);

// The index of the element at a row-major position.
Dims unravel(int64_t position, const Dims& shape);

constexpr int64_t ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }

}  // namespace tolera
