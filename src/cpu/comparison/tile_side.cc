#include "cpu/comparison/tile_side.h"

#include <cstring>

#include "core/layout.h"
#include "cpu/kernels.h"
#include "cpu/strided_copy.h"

namespace tolera::cpu {

NextTile next_tile(const View& view, const Dims& origin, const Dims& extent, const Dims& order) {
  // A dense box may be fetched in any order.
  const Dims strides =
      is_dense(extent, view.strides) ? dense_strides(permute(extent, order)) : permute(view.strides, order);
  if (strides.empty() || strides.back() != 1) return {};
  const int size = size_of(view.dtype);
  NextTile next{reinterpret_cast<uintptr_t>(view.data) + offset_of(origin, view.strides) * size};
  for (int i = 1; i <= std::min(strides.size(), 3); ++i) next.strides[3 - i] = strides.end()[-i] * size;
  return next;
}

const View& TileSide::gather(const View& values, const TileShape& shape, const Dims& order) {
  shape_ = shape;
  view_ = values;
  own_ = nullptr;
  range_.reset();
  const bool is_padded = shape.extent[2] < shape.pitch;
  if (!is_padded && is_dense(permute(values.shape, order), permute(values.strides, order))) return view_;

  int64_t stride = 1;
  for (int i = order.size() - 1; i >= 0; --i) {
    view_.strides[order[i]] = stride;
    stride *= i == order.size() - 1 ? shape.pitch : values.shape[order[i]];
  }
  const int size = size_of(values.dtype);
  own_ = stored_.reserve(shape.size() * size);
  const Dims strides = permute(values.strides, order);
  if (!is_padded && shape.boxes == 1 && strides.back() == 1 && is_readable()) {
    // The copy waits for memory, so the range costs nothing here.
    const auto stride_of = [&](int axis) { return axis + strides.size() >= 3 ? strides.end()[axis - 3] : 0; };
    range_ = tile_kernels().range(shape, {values.data, values.dtype, {stride_of(0), stride_of(1)}}, own_);
  } else {
    if (is_padded) std::memset(own_, 0, shape.size() * size);
    copy_strided(values.shape, size, values.data, values.strides, own_, view_.strides);
  }
  view_.data = own_;
  return view_;
}

TileRange TileSide::range(DType wide) {
  if (range_) return *range_;
  if (!is_readable()) as(wide);
  return tile_kernels().range({.pitch = shape_.size()}, {view_.data, view_.dtype}, nullptr);
}

bool TileSide::is_array_of(DType dtype) const {
  return view_.dtype == dtype && reinterpret_cast<uintptr_t>(view_.data) % size_of(dtype) == 0;
}

std::byte* TileSide::as(DType dtype) {
  range_.reset();
  if (view_.dtype == dtype && view_.data == own_) return own_;
  const int64_t size = size_of(dtype);
  own_ = converted_.reserve(shape_.size() * size);
  if (view_.dtype == dtype) {
    std::memcpy(own_, view_.data, shape_.size() * size);
  } else {
    find_conversion(view_.dtype, dtype).run_map(&view_.data, own_, shape_.size(), {});
  }
  // This dtype has no zero to pad with.
  for (int64_t row = 0; view_.dtype == DType::kF8E8M0 && row < shape_.rows(); ++row) {
    std::memset(own_ + (row * shape_.pitch + shape_.extent[2]) * size, 0, (shape_.pitch - shape_.extent[2]) * size);
  }
  view_.data = own_;
  view_.dtype = dtype;
  return own_;
}

}  // namespace tolera::cpu
