#include "compare/budget/tile.h"

#include <algorithm>
#include <numeric>

#include "core/layout.h"

namespace tolera {
namespace {

// Its four arrays of floats stay in the second-level cache.
constexpr int64_t kTileElements = 1 << 15;
// A shorter line says too little of its own noise. Those of a third axis must be longer, to be worth their cost.
constexpr int64_t kShortestLines[] = {1, 4, 16};

Dims axes_in_order(int rank) {
  Dims axes = Dims::filled(rank, 0);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

// About `side`, and such that the last tile is no sliver.
int64_t even_side(int64_t size, int64_t side) {
  while (side < size && size % side > 0 && 4 * (size % side) < side) ++side;
  return std::min(side, size);
}

// Gives what room is left to the first `count` axes of the order, from the last of them on.
void fill_up(TilePlan& plan, const Dims& shape, int count) {
  for (int i = count - 1; i >= 0; --i) {
    const int64_t axis = plan.order[i];
    plan.extent[axis] = std::clamp<int64_t>(kTileElements / element_count(plan.extent), 1, shape[axis]);
  }
}

}  // namespace

TilePlan TilePlan::symmetric(const Dims& shape) {
  const int rank = shape.size();
  TilePlan plan{Dims::filled(rank, 1), axes_in_order(rank), std::min(rank, 1)};
  std::stable_sort(plan.order.begin(), plan.order.end(), [&](int64_t a, int64_t b) { return shape[a] < shape[b]; });
  while (plan.line_axes < std::min(rank, 3) &&
         shape[plan.order[rank - 1 - plan.line_axes]] >= kShortestLines[plan.line_axes]) {
    ++plan.line_axes;
  }
  const std::span lines(plan.order.end() - plan.line_axes, plan.order.end());
  const auto volume_at = [&](int64_t side) {
    const auto times = [&](int64_t volume, int64_t axis) { return volume * std::min(shape[axis], side); };
    return std::accumulate(lines.begin(), lines.end(), int64_t{1}, times);
  };
  int64_t side = kTileElements;
  while (volume_at(side) > kTileElements) side /= 2;
  for (const int64_t axis : lines) plan.extent[axis] = even_side(shape[axis], side);
  // The tensor's own order is the quickest to read, if its rows fill a vector.
  if (rank > 0 && plan.extent[*std::ranges::max_element(lines)] >= cpu::kTileGranule) std::ranges::sort(lines);
  fill_up(plan, shape, rank - plan.line_axes);
  return plan;
}

TilePlan TilePlan::in_rows(const Dims& shape, int64_t block) {
  const int rank = shape.size();
  TilePlan plan{Dims::filled(rank, 1), axes_in_order(rank), std::min(rank, 1)};
  if (rank == 0) return plan;
  plan.extent.back() = block * even_side(shape.back() / block, kTileElements / block);
  fill_up(plan, shape, rank - 1);
  return plan;
}

void divide(std::vector<float>& sums, const std::vector<float>& counts) {
  for (size_t i = 0; i < sums.size(); ++i) sums[i] /= at_least(counts[i], 1);
}

Lines Tile::zeros() const {
  Lines lines;
  clear(lines);
  return lines;
}

void Tile::clear(Lines& lines) const {
  for (int axis = first_line_axis; axis < 3; ++axis) {
    lines[axis].clear();
    lines[axis].resize(shape.line_count(axis));
  }
}

void Tile::divide_by_counts(Lines& sums) const {
  for (int axis = first_line_axis; axis < 3; ++axis) divide(sums[axis], counts[axis]);
}

void Tile::update_levels() {
  clear(levels);
  cpu::tile_kernels().sum_squares(shape, own, {}, arrays_of(levels));
  divide_by_counts(levels);
}

double quantile(const std::vector<float>& figures, const std::vector<float>& sizes, double share) {
  return cpu::tile_kernels().quantile(figures.data(), sizes.data(), std::ssize(figures), share);
}

double Tile::mean(const std::vector<float>& figures, int axis) const {
  return cpu::tile_kernels().mean(figures.data(), sizes[axis].data(), std::ssize(figures));
}

Pieces Tile::pieces(int64_t length) const {
  const int64_t per_row = ceil_div(shape.extent[2], length), count = shape.rows() * per_row;
  std::vector<float> terms(count + cpu::kTileBatch);
  Pieces pieces{terms, terms};
  for (int64_t row = 0, at = 0; row < shape.rows(); ++row, at += per_row) {
    cpu::tile_kernels().sum_pieces(truth + row * shape.pitch, own + row * shape.pitch, shape.extent[2], length,
                                   {&terms[at], &pieces.sizes[at], &pieces.levels[at]});
  }
  for (std::vector<float>* const sums : {&pieces.sizes, &pieces.levels}) {
    sums->resize(count);
    divide(*sums, terms);
  }
  return pieces;
}

int64_t Tile::offset_of(int axis, int64_t line, int64_t step) const {
  const int64_t stride = axis == 2 ? 1 : axis == 1 ? shape.pitch : shape.extent[1] * shape.pitch;
  const int64_t length = axis == 2 ? shape.pitch : shape.extent[axis];
  return (line / stride * length + step) * stride + line % stride;
}

}  // namespace tolera
