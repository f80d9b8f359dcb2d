#include "compare/budget/tile.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/layout.h"

namespace tolera {
namespace {

// Its four arrays of floats stay in the second-level cache.
constexpr int64_t kTileElements = 1 << 15;
// A shorter line says too little of its own noise. Those of a third axis must be longer, to be worth their cost.
constexpr int64_t kShortestLines[] = {1, 4, 16};
// Quantiles are counted in bins of a float's leading bits, 16 to each power of two.
constexpr int kBinShift = 19;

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

Lines Tile::zeros() const {
  Lines lines;
  for (int axis = first_line_axis; axis < 3; ++axis) lines[axis].resize(shape.line_count(axis));
  return lines;
}

void Tile::divide_by_counts(Lines& sums) const {
  for (int axis = first_line_axis; axis < 3; ++axis) {
    for (size_t line = 0; line < sums[axis].size(); ++line) sums[axis][line] /= std::max(counts[axis][line], 1.0F);
  }
}

void Tile::update_levels() {
  levels = zeros();
  cpu::tile_kernels().sum_squares(shape, own, {}, arrays_of(levels));
  divide_by_counts(levels);
}

double quantile(const std::vector<float>& figures, const std::vector<float>& sizes, double share) {
  std::array<uint16_t, 1 << (31 - kBinShift)> bins{};
  uint32_t bin = bins.size() - 1;
  int64_t count = 0;
  for (size_t line = 0; line < figures.size(); ++line) {
    if (sizes[line] == 0) continue;
    const uint32_t own = std::bit_cast<uint32_t>(figures[line]) >> kBinShift;
    ++bins[own];
    bin = std::min(bin, own);
    ++count;
  }
  if (count == 0) return 0;
  for (auto below = static_cast<int64_t>(share * static_cast<double>(count - 1)); below >= bins[bin]; ++bin) {
    below -= bins[bin];
  }
  return std::bit_cast<float>(bin << kBinShift | 1 << (kBinShift - 1));
}

double Tile::mean(const std::vector<float>& figures, int axis) const {
  float sum = 0, count = 0;
#pragma omp simd reduction(+ : sum, count)
  for (size_t line = 0; line < figures.size(); ++line) {
    const float holds_data = sizes[axis][line] > 0 ? 1 : 0;
    sum += holds_data * figures[line];
    count += holds_data;
  }
  return sum / std::max(count, 1.0F);
}

std::vector<float> Tile::mean_squares_of_pieces(const float* values, int64_t length) const {
  std::vector<float> means;
  for (int64_t row = 0; row < shape.rows(); ++row) {
    for (int64_t start = 0; start < shape.extent[2]; start += length) {
      const int64_t first = row * shape.pitch + std::min(start, shape.extent[2] - length);
      float sum = 0, count = 0;
#pragma omp simd reduction(+ : sum, count)
      for (int64_t i = first; i < first + length; ++i) {
        const float holds_data = truth[i] != 0 ? 1 : 0;
        sum += holds_data * values[i] * values[i];
        count += holds_data;
      }
      means.push_back(sum / std::max(count, 1.0F));
    }
  }
  return means;
}

int64_t Tile::offset_of(int axis, int64_t line, int64_t step) const {
  const int64_t stride = axis == 2 ? 1 : axis == 1 ? shape.pitch : shape.extent[1] * shape.pitch;
  const int64_t length = axis == 2 ? shape.pitch : shape.extent[axis];
  return (line / stride * length + step) * stride + line % stride;
}

}  // namespace tolera
