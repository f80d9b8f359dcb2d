#include "compare/budget/scale_groups.h"

#include <algorithm>
#include <numeric>

#include "compare/views/sample.h"
#include "core/layout.h"

namespace tolera {
namespace {

constexpr int64_t kUsualTile = 1 << 15;
// A thread needs about 30 bytes for each element of its tile.
constexpr int64_t kLargestTile = 1 << 17;

Dims common_box(Dims a, const Dims& b, const Dims& shape) {
  for (int axis = 0; axis < shape.size(); ++axis) {
    a[axis] = a[axis] == shape[axis] || b[axis] == shape[axis] ? shape[axis]
                                                               : std::min(std::lcm(a[axis], b[axis]), shape[axis]);
  }
  return a;
}

}  // namespace

float* GroupsInTile::arranged(float* values, const cpu::TileShape& shape, std::vector<float>& buffer) const {
  if (columns.empty()) return values;
  buffer.resize(shape.size());
  for (int64_t row = 0; row < shape.size(); row += shape.pitch) {
    for (size_t i = 0; i < columns.size(); ++i) buffer[row + i] = values[row + columns[i]];
  }
  return buffer.data();
}

void GroupsInTile::put_back(const float* arranged, const cpu::TileShape& shape, float* values) const {
  for (int64_t row = 0; row < shape.size(); row += shape.pitch) {
    for (size_t i = 0; i < columns.size(); ++i) values[row + columns[i]] = arranged[row + i];
  }
}

ScaleGroups::ScaleGroups(Groups groups, const Dims& shape, TensorSource truth)
    : groups_(std::move(groups)), shape_(shape), truth_(std::move(truth)) {
  const int rank = shape.size();
  Dims extent = Dims::filled(rank, 1);
  for (int i = 1; i <= std::min(rank, groups_.extent.size()); ++i) {
    const int64_t size = std::max<int64_t>(groups_.extent.end()[-i], 1);
    extent.end()[-i] = groups_.is_flat ? size : std::min(size, shape.end()[-i]);
  }
  groups_.extent = extent;
}

Dims ScaleGroups::least_box() const {
  Dims box = groups_.extent;
  if (groups_.index) box.end()[groups_.indexed_axis] = shape_.end()[groups_.indexed_axis];
  if (!groups_.is_flat) return box;
  const int64_t size = std::exchange(box.back(), shape_.back());
  if (box.size() > 1) box.end()[-2] = std::min(size / std::gcd(size, shape_.back()), shape_.end()[-2]);
  return box;
}

TilePlan ScaleGroups::plan_for(std::span<ScaleGroups* const> all, const Dims& shape, int64_t width) {
  const int rank = shape.size();
  TilePlan plan{Dims::filled(rank, 1), Dims::filled(rank, 0), std::min(rank, 2)};
  std::iota(plan.order.begin(), plan.order.end(), 0);
  std::vector<Dims> boxes;
  for (const ScaleGroups* groups : all) boxes.push_back(groups->least_box());
  // The groups that are left out are then the large ones, of which there are few to survey.
  std::ranges::sort(boxes, {}, [](const Dims& box) { return element_count(box); });
  for (const Dims& box : boxes) {
    const Dims both = common_box(plan.extent, box, shape);
    if (element_count(both) <= kLargestTile) plan.extent = both;
  }
  if (rank > 1 && plan.extent.back() == 1 && element_count(plan.extent) > 1) {
    const auto grouped = plan.order.begin() + (std::ranges::max_element(plan.extent) - plan.extent.begin());
    std::rotate(grouped, grouped + 1, plan.order.end());
  }
  for (int i = rank - 1; i >= 0; --i) {
    int64_t& side = plan.extent[plan.order[i]];
    const int64_t room = kUsualTile / element_count(plan.extent);
    const int64_t times = i == rank - 1 && rank > 1 ? std::min(room, ceil_div(width, side)) : room;
    side = std::min(side * std::max<int64_t>(times, 1), shape[plan.order[i]]);
  }
  for (ScaleGroups* groups : all) groups->follow(plan);
  return plan;
}

void ScaleGroups::follow(const TilePlan& plan) {
  order_ = plan.order;
  const Dims box = least_box();
  fits_tiles_ = common_box(plan.extent, box, shape_) == plan.extent;
  const int own_axis = shape_.size() + (groups_.index ? groups_.indexed_axis : -1);
  // A box that holds several groups has at least their range.
  if ((groups_.index || groups_.is_flat) && (!fits_tiles_ || order_.back() != own_axis)) groups_ = {.extent = box};
}

void ScaleGroups::sort_columns() const {
  std::vector<int64_t> index = groups_.index();
  index.resize(shape_[order_.back()]);
  columns_.resize(index.size());
  std::iota(columns_.begin(), columns_.end(), 0);
  std::ranges::stable_sort(columns_, {}, [&](int64_t column) { return index[column]; });
  for (size_t i = 1; i <= columns_.size(); ++i) {
    if (i == columns_.size() || index[columns_[i]] != index[columns_[i - 1]]) group_ends_.push_back(i);
  }
}

// The groups that a tile touches, as a box of all groups, in the tile's order of axes.
Box ScaleGroups::grid_of(const Tile& tile) const {
  Box grid{permute(tile.box.origin, order_), permute(tile.box.extent, order_)};
  for (int i = 0; i < order_.size(); ++i) {
    const int64_t size = groups_.extent[order_[i]], end = ceil_div(grid.origin[i] + grid.extent[i], size);
    grid.origin[i] /= size;
    grid.extent[i] = end - grid.origin[i];
  }
  return grid;
}

GroupsInTile ScaleGroups::in(const Tile& tile) const {
  if (shape_.empty()) return {1, {{0, 0, 0, 1}}};
  const int last = order_.size() - 1;
  const int64_t width = tile.shape.extent[2], size = groups_.extent[order_.back()];
  GroupsInTile found;
  const auto add_row = [&](int64_t row, int64_t first_group, int64_t skipped) {
    for (int64_t first = 0, group = first_group; first < width; ++group, skipped = 0) {
      found.runs.push_back({group, row * tile.shape.pitch, first, std::min(size - skipped, width - first)});
      first += size - skipped;
    }
  };
  if (groups_.is_flat) {
    int64_t position = offset_of(tile.box.origin, dense_strides(shape_)) % size;
    for (int64_t row = 0; row < tile.shape.rows(); ++row, position += width)
      add_row(row, position / size, position % size);
    found.count = ceil_div(position, size);
    return found;
  }

  Box grid = grid_of(tile);
  if (groups_.index) {
    std::call_once(is_sorted_, [&] { sort_columns(); });
    found.columns = columns_;
    grid.extent.back() = std::ssize(group_ends_);
  }
  found.count = element_count(grid.extent);
  found.runs.reserve(tile.shape.rows() * grid.extent.back());
  const Dims strides = dense_strides(grid.extent);
  for (int64_t row = 0; row < tile.shape.rows(); ++row) {
    int64_t group = 0;
    for (int64_t i = last - 1, rest = row; i >= 0; rest /= tile.box.extent[order_[i--]]) {
      const int64_t axis = order_[i], at = tile.box.origin[axis] + rest % tile.box.extent[axis];
      group += (at / groups_.extent[axis] - grid.origin[i]) * strides[i];
    }
    if (!groups_.index) add_row(row, group, tile.box.origin[order_.back()] % size);
    for (int64_t first = 0; const int64_t end : group_ends_) {
      found.runs.push_back({group++, row * tile.shape.pitch, first, end - first});
      first = end;
    }
  }
  return found;
}

std::vector<ValueRange> ScaleGroups::ranges_in(const Tile& tile, const GroupsInTile& groups) const {
  std::vector<ValueRange> ranges(groups.count);
  if (fits_tiles_) {
    std::vector<float> buffer;
    cpu::group_kernels().widen_ranges(groups.runs, groups.arranged(tile.truth, tile.shape, buffer), ranges.data());
    return ranges;
  }
  const std::vector<ValueRange>& all = survey().ranges;
  Dims counts = shape_;
  for (int axis = 0; axis < counts.size(); ++axis) counts[axis] = ceil_div(shape_[axis], groups_.extent[axis]);
  const Dims strides = permute(dense_strides(counts), order_);
  const Box grid = grid_of(tile);
  const auto in_tile = [&](double value) {
    return static_cast<float>(std::clamp(value * tile.scale, -cpu::kLargestTileError, cpu::kLargestTileError));
  };
  for (int64_t group = 0; group < groups.count; ++group) {
    const int64_t number = offset_of(grid.origin, strides) + offset_of(unravel(group, grid.extent), strides);
    const ValueRange& range = all[all.size() == 1 ? 0 : number];
    ranges[group] = {in_tile(range.lowest), in_tile(range.highest)};
  }
  return ranges;
}

const ScaleGroups::Survey& ScaleGroups::survey() const {
  std::call_once(is_surveyed_, [&] {
    // In another layout, the range of the whole truth stands for that of each group.
    const Tiling groups(truth_.shape, !fits_tiles_ && truth_.shape == shape_ ? groups_.extent : truth_.shape);
    const std::unique_ptr<TensorReader> reader = truth_.open(truth_.shape);
    Survey found{.ranges = std::vector<ValueRange>(groups.count())};
    double squares = 0;
    for (int64_t group = 0; group < groups.count(); ++group) {
      const Box whole = groups.at(group);
      const Tiling parts(whole.extent, choose_tile(whole.extent, {&reader->layout().strides, 1}, kUsualTile));
      double lowest = 0, highest = 0;
      for (int64_t number = 0; number < parts.count(); ++number) {
        Box part = parts.at(number);
        std::ranges::transform(part.origin, whole.origin, part.origin.begin(), std::plus());
        const std::vector<double> values = values_in(*reader, part);
        const int64_t count = std::ssize(values);
#pragma omp simd reduction(min : lowest) reduction(max : highest) reduction(+ : squares)
        for (int64_t i = 0; i < count; ++i) {
          const double value = std::fabs(values[i]) <= std::numeric_limits<float>::max() ? values[i] : 0;
          lowest = value < lowest ? value : lowest;
          highest = value > highest ? value : highest;
          squares += value * value;
        }
      }
      found.ranges[group] = {static_cast<float>(lowest), static_cast<float>(highest)};
      found.peak = std::max({found.peak, -lowest, highest});
    }
    found.rms = std::sqrt(squares / static_cast<double>(element_count(shape_)));
    survey_ = std::move(found);
  });
  return survey_;
}

}  // namespace tolera
