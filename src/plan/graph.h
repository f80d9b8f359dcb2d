// Chains calls into one plan, whose intermediate results live in the workspace until their last use.
#pragma once

#include <deque>

#include "plan/binder.h"

namespace tolera::plan {

// Tensors are numbered as they are added. The plan's slots are the inputs and then the outputs.
class Graph {
 public:
  int add_input(const Layout& layout);
  // The call lacks its output, and the tags of its tensors are their numbers here. It is checked at once.
  int add_call(Binder call);
  void add_output(int tensor, const Layout& layout);

  // It stays where it is, so a call may borrow it.
  const Layout& layout_of(int tensor) const { return nodes_[tensor].layout; }
  std::vector<Layout> input_layouts() const;
  std::vector<Layout> output_layouts() const;

  // Leaves out the calls that no output needs.
  Plan build(const Backend& backend) const;

 private:
  struct Node {
    Layout layout;
    std::optional<Binder> call;  // none for an input
  };

  std::vector<int> last_uses() const;

  std::deque<Node> nodes_;
  std::vector<int> outputs_;
};

// Whether the same elements lie in the same places.
bool same_layout(const Layout& a, const Layout& b);

}  // namespace tolera::plan
