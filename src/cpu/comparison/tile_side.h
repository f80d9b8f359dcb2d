// Brings one tensor's part of a tile, of any dtype and strides, into a form that the tile's kernels read.
#pragma once

#include <optional>

#include "core/dtypes.h"
#include "core/elements.h"
#include "core/scratch.h"
#include "core/tiling.h"
#include "cpu/comparison/tile_kernels.h"
#include "tolera/view.h"

namespace tolera::cpu {

// Where a view has the tile that starts at `origin`, which may lie beyond it. A tile holds the axes in this `order`.
NextTile next_tile(const View& view, const Dims& origin, const Dims& extent, const Dims& order);

inline float* floats_in(Scratch& scratch, int64_t count) {
  return reinterpret_cast<float*>(scratch.reserve(count * size_of(DType::kF32)));
}

// It copies only when it must. All that it gives is valid until the next tile is gathered.
class TileSide {
 public:
  // Makes the values dense in the tile's shape, with the axes in this order, and keeps their dtype.
  const View& gather(const View& values, const TileShape& shape, const Dims& order);

  const View& view() const { return view_; }
  // Whether it has this dtype, and is aligned for it.
  bool is_array_of(DType dtype) const;

  // Converts the values, and lets the caller change them.
  template <class T>
  T* as() {
    return reinterpret_cast<T*>(as(kDTypeOf<T>));
  }
  // After the caller has put values of a narrower dtype in their place.
  void now_holds(DType dtype) { view_.dtype = dtype; }
  // Values that the kernels cannot read are first converted to `wide`.
  TileRange range(DType wide);
  // Room for a float for each element, which may be written once that element has been read.
  float* floats(int64_t count) {
    return own_ != nullptr && view_.dtype == DType::kF32 ? reinterpret_cast<float*>(own_) : floats_in(floats_, count);
  }

 private:
  bool is_readable() const { return kFloats.contains(view_.dtype) && is_array_of(view_.dtype); }
  std::byte* as(DType dtype);

  TileShape shape_;
  View view_;
  std::optional<TileRange> range_;  // if gathering has found it
  Scratch stored_, converted_, floats_;
  std::byte* own_ = nullptr;  // whichever of the first two holds the values, if one does
};

}  // namespace tolera::cpu
