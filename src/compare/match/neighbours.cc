#include "compare/match/neighbours.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "core/interruption.h"

namespace tolera {
namespace {

constexpr size_t kMostInLeaf = 16;
// At two bits a value, a cut parts one pair in ten. Among 10,000, eight trees then miss 2% of them.
constexpr size_t kTrees = 8;

float height_along(std::span<const float> direction, std::span<const float> values) {
  constexpr size_t kLanes = 8;
  std::array<float, kLanes> sums{};
  size_t done = 0;
  for (; done + kLanes <= values.size(); done += kLanes) {
    for (size_t lane = 0; lane < kLanes; ++lane) sums[lane] += direction[done + lane] * values[done + lane];
  }
  for (; done < values.size(); ++done) sums[0] += direction[done] * values[done];
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

}  // namespace

NeighbourIndex::NeighbourIndex(size_t count, const ValuesAt& values_at, size_t queries, int seed) : count_(count) {
  if (std::min(count, queries) <= kTrees * kMostInLeaf) return;
  std::mt19937 random(seed);
  trees_.resize(kTrees);
  for (Tree& tree : trees_) {
    allow_interruption();
    for (size_t held = kMostInLeaf; held < count; held *= 2) {
      std::vector<float>& direction = tree.directions.emplace_back(values_at(0).size());
      for (float& weight : direction) weight = std::uniform_real_distribution<float>(-1, 1)(random);
    }
    // Many fingerprints do not fit the cache, so each is read once for all depths.
    std::vector<float> heights;
    heights.reserve(count * tree.directions.size());
    for (size_t number = 0; number < count; ++number) {
      tree.items.emplace_back(0.0F, number);
      const std::span<const float> values = values_at(number);
      for (const std::vector<float>& direction : tree.directions) heights.push_back(height_along(direction, values));
    }
    tree.cuts.resize(count);
    tree.cut(0, count, 0, heights);
  }
}

void NeighbourIndex::Tree::cut(size_t begin, size_t end, size_t depth, const std::vector<float>& heights) {
  if (depth == directions.size()) return;
  for (size_t i = begin; i < end; ++i) items[i].first = heights[items[i].second * directions.size() + depth];
  const size_t middle = std::midpoint(begin, end);
  std::nth_element(items.data() + begin, items.data() + middle, items.data() + end);
  cuts[middle] = items[middle].first;
  cut(begin, middle, depth + 1, heights);
  cut(middle, end, depth + 1, heights);
}

std::vector<size_t> NeighbourIndex::candidates(std::span<const float> values) const {
  allow_interruption();
  std::vector<size_t> numbers(misses_none() ? count_ : 0);
  std::iota(numbers.begin(), numbers.end(), 0);
  if (misses_none()) return numbers;
  for (const Tree& tree : trees_) {
    size_t begin = 0;
    size_t end = count_;
    for (const std::vector<float>& direction : tree.directions) {
      const size_t middle = std::midpoint(begin, end);
      (height_along(direction, values) < tree.cuts[middle] ? end : begin) = middle;
    }
    for (size_t i = begin; i < end; ++i) numbers.push_back(tree.items[i].second);
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

}  // namespace tolera
