#include "compare/pairing/layouts/arrangements.h"

#include <algorithm>
#include <numeric>

#include "core/layout.h"

namespace tolera::pairing {
namespace {

constexpr size_t kMostArrangements = 48;
constexpr size_t kMostMovedAxes = 6;

// Every other order of the axes. Those of size 1 keep their places.
std::vector<Dims> other_axis_orders(const Dims& shape) {
  const std::vector<int64_t> places = long_axes(shape);
  std::vector<Dims> orders;
  for (std::vector<int64_t> moved = places;
       places.size() <= kMostMovedAxes && std::ranges::next_permutation(moved).found;) {
    Dims axes = Dims::filled(shape.size(), 0);
    std::iota(axes.begin(), axes.end(), 0);
    for (size_t i = 0; i < places.size(); ++i) axes[places[i]] = moved[i];
    orders.push_back(axes);
  }
  return orders;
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

// The same order of the long axes, with those of size 1 moved to where `to` has them.
Dims with_ones_placed(const Dims& axes, const Dims& from, const Dims& to) {
  std::vector<int64_t> by_length[2];
  for (const int64_t axis : axes) by_length[from[axis] > 1].push_back(axis);
  size_t taken[2] = {};
  Dims placed;
  for (const int64_t size : to) placed.push_back(by_length[size > 1][taken[size > 1]++]);
  return placed;
}

}  // namespace

std::vector<Relayout> arrangements(const Dims& from, const Dims& to) {
  std::vector<Relayout> found{from == to ? Relayout() : Relayout{{Step::reshape(to)}}};
  if (element_count(to) == 0) return found;
  for (const Dims& axes : other_axis_orders(from)) {
    const Dims moved = permute(from, axes);
    const bool joins = joins_into(moved, to);
    const bool splits = joins_into(to, moved);
    if (joins && splits && from.size() == to.size()) {
      found.push_back({{Step::transpose(with_ones_placed(axes, from, to))}});
    } else if (joins || splits) {
      found.push_back({{Step::transpose(axes), Step::reshape(to)}});
    }
  }
  for (const Dims& axes : other_axis_orders(to)) {
    const Dims split = permute(to, axes);
    if (!joins_into(split, from) || joins_into(from, split)) continue;
    found.push_back(Relayout{{Step::reshape(split)}}.then(Relayout{{Step::transpose(axes)}}.undoing(to).steps.front()));
  }
  found.resize(std::min(found.size(), kMostArrangements));
  return found;
}

}  // namespace tolera::pairing
