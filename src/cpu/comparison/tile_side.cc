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
  const bool is_padded = shape.extent[2] < shape.pitch;
  if (!is_padded && is_dense(permute(values.shape, order), permute(values.strides, order))) return view_;

  int64_t stride = 1;
  for (int i = order.size() - 1; i >= 0; --i) {
    view_.strides[order[i]] = stride;
    stride *= i == order.size() - 1 ? shape.pitch : values.shape[order[i]];
  }
  // Narrow values lie at the end of the room for the floats that replace them, which keeps the tile in the cache.
  const int size = size_of(values.dtype);
  const int64_t bytes = shape.size() * size, room = std::max(bytes, shape.size() * size_of(DType::kF32));
  own_ = stored_.reserve(room);
  std::byte* const copy = own_ + room - bytes;
  if (is_padded) std::memset(copy, 0, bytes);
  copy_strided(values.shape, size, values.data, values.strides, copy, view_.strides);
  view_.data = copy;
  return view_;
}

bool TileSide::is_array_of(DType dtype) const {
  return view_.dtype == dtype && reinterpret_cast<uintptr_t>(view_.data) % size_of(dtype) == 0;
}

std::byte* TileSide::as(DType dtype) {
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

void TileSide::narrow_if_it_fits() {
  if (!is_array_of(DType::kF64)) return;
  float* const floats = floats_in(converted_, shape_.size());
  if (!tile_kernels().narrow(static_cast<const double*>(view_.data), floats, shape_.size())) return;
  view_.data = own_ = reinterpret_cast<std::byte*>(floats);
  view_.dtype = DType::kF32;
}

}  // namespace tolera::cpu
