// The orders along an axis that code produces.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace tolera {

// It repeats along the axis.
struct OrderRule {
  enum class Form {
    kXor,     // i ^ outer
    kFlip,    // reshape(-1, outer, block)[:, ::-1]
    kSwap,    // reshape(-1, outer, inner, block).swapaxes(1, 2)
    kThirds,  // three parts of `block` each, which start with the parts `outer` and `inner`
  };
  Form form;
  int64_t outer;
  int64_t inner = 1;
  int64_t block = 1;

  int64_t period() const;
  int64_t source_of(int64_t index) const;
  // The sources of the first `count` indices.
  std::vector<int64_t> order(int64_t count) const;
  // The sizes into which kFlip and kSwap cut an axis, without those of 1, and the position of `outer` among them.
  std::pair<std::vector<int64_t>, int> split(int64_t axis_size) const;
};

// Those whose period divides `size`, and any exclusive or. The most familiar come first.
std::vector<OrderRule> rules_for(int64_t size, int64_t axis_size);

}  // namespace tolera
