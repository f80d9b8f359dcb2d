#pragma once

#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

#include "tolera/dims.h"
#include "tolera/dtype.h"
#include "tolera/export.h"

namespace tolera {

// Row-major strides, in elements.
TOLERA_API Dims dense_strides(const Dims& shape);

// How a tensor lies in memory. Element `i` is `sum(i[k] * strides[k])` elements from the first one; a stride may be
// zero or negative.
struct Layout {
  DType dtype = DType::kF32;
  Dims shape;
  Dims strides;

  Layout() = default;
  Layout(DType dtype, Dims shape) : dtype(dtype), shape(std::move(shape)), strides(dense_strides(this->shape)) {}
  Layout(DType dtype, Dims shape, Dims strides) : dtype(dtype), shape(std::move(shape)), strides(std::move(strides)) {}
};

// A tensor in memory that someone else owns. `data` points at the element whose index is all zeros.
template <class Void>
struct BasicView : Layout {
  Void* data = nullptr;

  BasicView() = default;
  BasicView(Void* data, Layout layout) : Layout(std::move(layout)), data(data) {}
  BasicView(Void* data, DType dtype, Dims shape) : Layout(dtype, std::move(shape)), data(data) {}
  BasicView(Void* data, DType dtype, Dims shape, Dims strides)
      : Layout(dtype, std::move(shape), std::move(strides)), data(data) {}

  template <class T>
  BasicView(T* data, Dims shape) : BasicView(data, dtype_of<std::remove_const_t<T>>(), std::move(shape)) {}
  template <class T>
  BasicView(T* data, Dims shape, Dims strides)
      : BasicView(data, dtype_of<std::remove_const_t<T>>(), std::move(shape), std::move(strides)) {}

  // A vector, array or span as a tensor of rank 1.
  template <class Range, class Pointer = decltype(std::data(std::declval<Range&>())),
            class = std::enable_if_t<std::is_convertible_v<Pointer, Void*>>>
  BasicView(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): a view is no range
      : BasicView(std::data(range), Dims{static_cast<int64_t>(std::size(range))}) {}

  template <class Other, class = std::enable_if_t<std::is_convertible_v<Other*, Void*>>>
  BasicView(const BasicView<Other>& other) : Layout(other), data(other.data) {}
};

using View = BasicView<const void>;
using MutableView = BasicView<void>;

}  // namespace tolera
