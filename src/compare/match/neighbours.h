// Finds the fingerprints that may be near another, in time that is logarithmic in their number.
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace tolera {

// The fingerprints are halved again and again along random directions, until few are left together. Noise parts two
// like ones in some of these trees, but hardly in all.
class NeighbourIndex {
 public:
  using ValuesAt = std::function<std::span<const float>(size_t number)>;

  // All have the same length. With few fingerprints or few `queries`, trees do not pay and all are candidates.
  NeighbourIndex(size_t count, const ValuesAt& values_at, size_t queries, int seed = 0);

  // Their numbers, ascending.
  std::vector<size_t> candidates(std::span<const float> values) const;
  bool misses_none() const { return trees_.empty(); }

 private:
  struct Tree {
    std::vector<std::vector<float>> directions;   // by depth
    std::vector<std::pair<float, size_t>> items;  // a height and a number, leaf after leaf
    std::vector<float> cuts;                      // the height at which a range is halved, by its middle

    // `heights` has those of each fingerprint, by depth.
    void cut(size_t begin, size_t end, size_t depth, const std::vector<float>& heights);
  };

  size_t count_;
  std::vector<Tree> trees_;
};

}  // namespace tolera
