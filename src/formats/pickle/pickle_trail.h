// The nodes that lead to the one being walked. It ends cycles, and keeps a web of objects from unfolding.
#pragma once

#include <algorithm>
#include <climits>
#include <utility>
#include <vector>

#include "formats/pickle/pickle.h"

namespace tolera::formats {

// A shared node is walked once for each name. But objects that point back at their owners can be reached by
// exponentially many paths, so each of those is walked under its first name only.
class PickleTrail {
 public:
  explicit PickleTrail(size_t nodes) : depths_(nodes, kFree) {}

  bool is_spent(PickleValue node) const { return depths_[node.number] == kSpent; }

  // Calls `walk`, unless the node is on the trail or spent.
  template <class Walk>
  void enter(PickleValue node, const Walk& walk) {
    const int known = depths_[node.number];
    if (known != kFree) {
      highest_reached_ = std::min(highest_reached_, known == kSpent ? INT_MAX : known);
      return;
    }
    const int depth = depths_[node.number] = ++depth_;
    const int reached_before = std::exchange(highest_reached_, INT_MAX);
    walk();
    const bool points_back = highest_reached_ < depth;
    depths_[node.number] = points_back && node.kind == PickleValue::Kind::kObject ? kSpent : kFree;
    highest_reached_ = std::min(highest_reached_, reached_before);
    --depth_;
  }

 private:
  static constexpr int kFree = 0;
  static constexpr int kSpent = -1;

  std::vector<int> depths_;
  int depth_ = 0;
  int highest_reached_ = INT_MAX;  // the least depth that the walk has pointed back at
};

}  // namespace tolera::formats
