#include "core/tiling.h"

#include <algorithm>
#include <vector>

#include "core/layout.h"

namespace tolera {
namespace {

// A tensor's run of neighbouring elements within a tile, and the axis along which it would grow.
struct Run {
  int64_t length = 1;
  int open_axis = -1;
};

Run run_within(const Dims& tile, const Dims& shape, const Dims& axis_order) {
  Run run;
  for (int k = axis_order.size() - 1; k >= 0 && run.open_axis < 0; --k) {
    const int axis = static_cast<int>(axis_order[k]);
    run.length *= tile[axis];
    if (tile[axis] < shape[axis]) run.open_axis = axis;
  }
  return run;
}

bool repeats_elements(const Dims& shape, const Dims& strides) {
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && strides[axis] == 0) return true;
  }
  return false;
}

}  // namespace

View subview(const View& view, const Box& box) {
  const int64_t offset = offset_of(box.origin, view.strides) * size_of(view.dtype);
  return {static_cast<const char*>(view.data) + offset, view.dtype, box.extent, view.strides};
}

Dims choose_tile(const Dims& shape, std::span<const Dims> strides, int64_t budget) {
  if (element_count(shape) <= budget) return shape;
  // A broadcast tensor is small and stays in cache, so it gets no say.
  std::vector<Dims> axis_orders;
  for (const Dims& own : strides) {
    if (!repeats_elements(shape, own)) axis_orders.push_back(axes_by_stride(own));
  }
  if (axis_orders.empty()) axis_orders.push_back(axes_by_stride(dense_strides(shape)));

  Dims tile = Dims::filled(shape.size(), 1);
  while (true) {
    Run shortest = run_within(tile, shape, axis_orders.front());
    for (const Dims& order : axis_orders) {
      const Run run = run_within(tile, shape, order);
      if (run.length < shortest.length) shortest = run;
    }
    int64_t& side = tile[shortest.open_axis];
    const int64_t room = budget / (element_count(tile) / side);
    const int64_t grown = std::min({2 * side, shape[shortest.open_axis], room});
    if (grown == side) return tile;
    side = grown;
  }
}

Dims box_of_tiles(const Dims& shape, Dims tile, int64_t budget) {
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    const int64_t wanted = ceil_div(shape[axis], tile[axis]);
    tile[axis] *= std::clamp<int64_t>(budget / element_count(tile), 1, std::max<int64_t>(wanted, 1));
  }
  return tile;
}

Tiling::Tiling(Dims shape, Dims tile) : shape_(std::move(shape)), tile_(std::move(tile)) {
  for (int axis = 0; axis < shape_.size(); ++axis) {
    counts_.push_back(shape_[axis] == 0 ? 0 : ceil_div(shape_[axis], tile_[axis]));
  }
  count_ = element_count(counts_);
}

Box Tiling::at(int64_t number) const {
  Box box{unravel(number, counts_), tile_};
  for (int axis = 0; axis < shape_.size(); ++axis) {
    box.origin[axis] *= tile_[axis];
    box.extent[axis] = std::min(tile_[axis], shape_[axis] - box.origin[axis]);
  }
  return box;
}

void Tiling::advance(Box& box) const {
  for (int axis = shape_.size() - 1; axis >= 0; --axis) {
    int64_t& origin = box.origin[axis];
    origin += box.extent[axis];
    if (origin >= shape_[axis]) origin = 0;
    box.extent[axis] = std::min(tile_[axis], shape_[axis] - origin);
    if (origin != 0) return;
  }
}

}  // namespace tolera
