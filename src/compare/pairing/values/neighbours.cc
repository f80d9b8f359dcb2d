// Prints are halved again and again along random directions, until few enough are left together to try every pair.
// Noise parts two like prints in some of these trees, but hardly in all.
#include "compare/pairing/values/neighbours.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <span>

#include "core/interruption.h"

namespace tolera::pairing {
namespace {

constexpr size_t kMostNeighbours = 8;
constexpr size_t kMostPairsOfLeaf = 256;
// Trying this many pairs costs no more than the trees.
constexpr size_t kMostPairsOfAll = 128 * 128;
// At two bits a value, a cut parts one pair in ten. Among 10,000, eight trees then miss 2% of them.
constexpr int kTrees = 8;
// Those that are still alone are fewer, and so are cut less often when they are searched again.
constexpr int kMostSearches = 4;

class NeighbourSearch {
 public:
  explicit NeighbourSearch(const std::array<std::vector<const Print*>, 2>& prints)
      : prints_(prints), found_{std::vector<Neighbours>(prints[0].size()), std::vector<Neighbours>(prints[1].size())} {}

  std::array<std::vector<Neighbours>, 2> run() {
    for (int search = 0; search < kMostSearches; ++search) {
      std::vector<Item> items = lonely_items();
      if (pairs_among(items) <= kMostPairsOfAll) {
        try_all_pairs(items);
        break;
      }
      for (int tree = 0; tree < kTrees; ++tree) {
        directions_.clear();
        cut(items, 0);
      }
    }
    return std::move(found_);
  }

 private:
  struct Item {
    int side;
    size_t number;
    float height = 0;  // along the direction of the cut
  };

  static size_t pairs_among(std::span<const Item> items) {
    const auto second = static_cast<size_t>(std::ranges::count(items, 1, &Item::side));
    return second * (items.size() - second);
  }

  std::vector<Item> lonely_items() const {
    std::vector<Item> items;
    for (const int side : {0, 1}) {
      for (size_t number = 0; number < found_[side].size(); ++number) {
        if (found_[side][number].empty()) items.push_back({side, number});
      }
    }
    return items;
  }

  const std::vector<float>& direction_at(size_t depth) {
    if (depth == directions_.size()) {
      std::vector<float>& direction = directions_.emplace_back(prints_[0].front()->values.size());
      for (float& weight : direction) weight = std::uniform_real_distribution<float>(-1, 1)(random_);
    }
    return directions_[depth];
  }

  static float height_along(const std::vector<float>& direction, const std::vector<float>& values) {
    constexpr size_t kLanes = 8;
    std::array<float, kLanes> sums{};
    size_t done = 0;
    for (; done + kLanes <= values.size(); done += kLanes) {
      for (size_t lane = 0; lane < kLanes; ++lane) sums[lane] += direction[done + lane] * values[done + lane];
    }
    for (; done < values.size(); ++done) sums[0] += direction[done] * values[done];
    return std::accumulate(sums.begin(), sums.end(), 0.0F);
  }

  void cut(std::span<Item> items, size_t depth) {
    if (pairs_among(items) <= kMostPairsOfLeaf) return try_all_pairs(items);
    allow_interruption();
    const std::vector<float>& direction = direction_at(depth);
    for (Item& item : items) item.height = height_along(direction, prints_[item.side][item.number]->values);
    const size_t half = items.size() / 2;
    std::ranges::nth_element(items, items.begin() + static_cast<ptrdiff_t>(half), {}, &Item::height);
    cut(items.first(half), depth + 1);
    cut(items.subspan(half), depth + 1);
  }

  void try_all_pairs(std::span<Item> items) {
    const auto second = std::partition(items.begin(), items.end(), [](const Item& item) { return item.side == 0; });
    for (const Item& one : std::span(items.begin(), second)) {
      for (const Item& other : std::span(second, items.end())) try_pair(one.number, other.number);
    }
  }

  void try_pair(size_t first, size_t second) {
    const Print& a = *prints_[0][first];
    const Print& b = *prints_[1][second];
    const double reach = reach_between(a, b);
    const auto bound = static_cast<float>(reach * reach);
    const float squares = squared_distance(a.values.data(), b.values.data(), a.values.size(), bound);
    if (squares > bound) return;
    keep({std::sqrt(squares), second}, found_[0][first]);
    keep({std::sqrt(squares), first}, found_[1][second]);
  }

  static void keep(const Neighbour& neighbour, Neighbours& kept) {
    const auto place = std::ranges::lower_bound(kept, neighbour);
    if (place != kept.end() && *place == neighbour) return;
    kept.insert(place, neighbour);
    if (kept.size() > kMostNeighbours) kept.pop_back();
  }

  const std::array<std::vector<const Print*>, 2>& prints_;
  std::array<std::vector<Neighbours>, 2> found_;
  std::vector<std::vector<float>> directions_;  // of this tree, by depth
  std::minstd_rand random_;
};

}  // namespace

std::array<std::vector<Neighbours>, 2> find_neighbours(const std::array<std::vector<const Print*>, 2>& prints) {
  return NeighbourSearch(prints).run();
}

}  // namespace tolera::pairing
