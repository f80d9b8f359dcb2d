#include "compare/match/arrangements.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compare/views/sample.h"
#include "core/layout.h"

namespace tolera {
namespace {

constexpr size_t kMostArrangements = 48;
constexpr size_t kMostMovedAxes = 6;
// All the orders of six equal axes.
constexpr double kMostOrdersTried = 720;
constexpr int64_t kSignatureTileElements = 16384;
constexpr double kLargestSummed = 1e280;

// Adds the orders that start with `axes` and give `from` the sizes of `to`, in which 0 stands for any size over 1.
void add_orders(const Dims& from, const Dims& to, const Dims& axes, std::vector<Dims>& orders) {
  if (axes.size() == to.size()) return orders.push_back(axes);
  const int64_t wanted = to[axes.size()];
  for (int axis = 0; axis < from.size() && std::ssize(orders) < kMostOrdersTried; ++axis) {
    if ((wanted == 0 ? from[axis] == 1 : from[axis] != wanted) || std::ranges::count(axes, axis) != 0) continue;
    add_orders(from, to, joined_dims(axes, {axis}), orders);
    if (wanted == 1) break;
  }
}

std::vector<Dims> orders_between(const Dims& from, const Dims& to) {
  std::vector<Dims> orders;
  if (std::ranges::is_permutation(from, to)) add_orders(from, to, {}, orders);
  return orders;
}

// Every other order of the axes. Those of size 1 keep their places.
std::vector<Dims> other_orders(const Dims& shape) {
  if (long_axes(shape).size() > kMostMovedAxes) return {};
  Dims any = shape;
  std::ranges::replace_if(
      any, [](int64_t size) { return size > 1; }, 0);
  std::vector<Dims> orders;
  add_orders(shape, any, {}, orders);
  orders.erase(orders.begin());
  return orders;
}

bool moves_values(const Dims& axes, const Dims& shape) {
  std::vector<int64_t> moved(axes.begin(), axes.end());
  std::erase_if(moved, [&](int64_t axis) { return shape[axis] == 1; });
  return !std::ranges::is_sorted(moved);
}

// Whether joining neighbouring axes of `fine` gives `coarse`, but for axes of size 1.
bool joins_into(const Dims& fine, const Dims& coarse) {
  int next = 0;
  for (const int64_t size : coarse) {
    int64_t joined = 1;
    while (joined < size && next < fine.size()) joined *= fine[next++];
    if (joined != size) return false;
  }
  return true;
}

// A signature is the sum of the values, each weighted by its index along one axis. Transposing only reorders these.
struct AxisSignature {
  int64_t size;
  double sum;
  int axis;
};

// Of the corner that has up to `extent` indices of each axis. By size, and then by sum.
std::vector<AxisSignature> ranked_axes(const TensorReader& reader, int64_t extent, const Progress& progress) {
  Dims corner = reader.layout().shape;
  std::vector<AxisSignature> axes;
  for (int axis = 0; axis < corner.size(); ++axis) {
    axes.push_back({corner[axis], 0, axis});
    corner[axis] = std::min(corner[axis], extent);
  }
  const Tiling tiles(corner, choose_tile(corner, {&reader.layout().strides, 1}, kSignatureTileElements));
  for (int64_t number = 0; number < tiles.count(); ++number) {
    const Box tile = tiles.at(number);
    std::vector<double> values = values_in(reader, tile);
    if (progress) progress(std::ssize(values));
    for (double& value : values) {
      if (!(std::abs(value) < kLargestSummed)) value = std::isnan(value) ? 2 : std::copysign(1, value);
    }
    // The rows are summed into the first, one axis after another.
    int64_t width = std::ssize(values);
    for (AxisSignature& own : axes) {
      width /= tile.extent[own.axis];
      for (int64_t row = 0; row < tile.extent[own.axis]; ++row) {
        const double* const first = &values[row * width];
        own.sum += std::sqrt(tile.origin[own.axis] + row) * std::accumulate(first, first + width, 0.0);
        if (row > 0) std::transform(first, first + width, values.begin(), values.begin(), std::plus());
      }
    }
  }
  std::ranges::stable_sort(axes, {}, [](const AxisSignature& own) { return std::pair(own.size, own.sum); });
  return axes;
}

}  // namespace

std::vector<int64_t> sorted_sizes_of(const Dims& shape) {
  std::vector<int64_t> sizes(shape.begin(), shape.end());
  std::erase(sizes, 1);
  std::ranges::sort(sizes);
  return sizes;
}

double count_axis_orders(const Dims& shape) {
  double orders = 1;
  for (const int64_t axis : long_axes(shape)) {
    orders *= static_cast<double>(std::count(shape.begin(), shape.begin() + axis + 1, shape[axis]));
  }
  return orders;
}

std::vector<Dims> likely_axis_orders(const TensorReader& from, const TensorReader& to, const Progress& progress) {
  const Dims& shape = to.layout().shape;
  if (!std::ranges::is_permutation(from.layout().shape, shape) || element_count(shape) == 0) return {};
  if (count_axis_orders(shape) <= kMostOrdersTried) return orders_between(from.layout().shape, shape);
  // In sparse data, it takes more than a small corner to tell the axes apart.
  const auto are_tied = [](const AxisSignature& a, const AxisSignature& b) {
    return a.size > 1 && a.size == b.size && a.sum == b.sum;
  };
  int64_t extent = 2;
  std::vector<AxisSignature> targets = ranked_axes(to, extent, progress);
  while (std::ranges::adjacent_find(targets, are_tied) != targets.end() && extent < std::ranges::max(shape)) {
    extent *= extent;
    targets = ranked_axes(to, extent, progress);
  }
  const std::vector<AxisSignature> sources = ranked_axes(from, extent, progress);
  std::vector<Dims> orders{shape};
  for (size_t rank = 0; rank < targets.size(); ++rank) orders.front()[targets[rank].axis] = sources[rank].axis;
  // Noise may have swapped two neighbours in rank.
  for (size_t rank = 1; rank < targets.size(); ++rank) {
    Dims axes = orders.front();
    std::swap(axes[targets[rank - 1].axis], axes[targets[rank].axis]);
    if (permute(from.layout().shape, axes) == shape) orders.push_back(axes);
  }
  return orders;
}

std::vector<Relayout> arrangements(const Dims& from, const Dims& to) {
  std::vector<Relayout> found{from == to ? Relayout() : Relayout{{LayoutStep::reshape(to)}}};
  if (element_count(to) == 0) return found;
  for (const Dims& axes : orders_between(from, to)) {
    if (moves_values(axes, from)) found.push_back({{LayoutStep::transpose(axes)}});
  }
  for (const Dims& axes : other_orders(from)) {
    const Dims moved = permute(from, axes);
    const bool joins = joins_into(moved, to);
    const bool splits = joins_into(to, moved);
    if (joins != splits || (joins && from.size() != to.size())) {
      found.push_back({{LayoutStep::transpose(axes), LayoutStep::reshape(to)}});
    }
  }
  for (const Dims& axes : other_orders(to)) {
    const Dims split = permute(to, axes);
    if (!joins_into(split, from) || joins_into(from, split)) continue;
    found.push_back(
        Relayout{{LayoutStep::reshape(split)}}.then(Relayout{{LayoutStep::transpose(axes)}}.undoing(to).steps.front()));
  }
  found.resize(std::min(found.size(), kMostArrangements));
  return found;
}

}  // namespace tolera
