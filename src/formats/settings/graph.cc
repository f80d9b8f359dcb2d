#include "formats/settings/graph.h"

#include <unordered_map>

#include "formats/limits.h"
#include "formats/refuse.h"
#include "formats/settings/values.h"

namespace tolera::formats {
namespace {

// It leaves out the operations, and the names that exporters make up for what lies between them.
uint64_t digest_of_wiring(const std::deque<WiredNode>& nodes) {
  std::unordered_map<uint64_t, uint64_t> numbers;
  uint64_t wiring = 0;
  for (const WiredNode& wired : nodes) {
    wiring = combine_digests(wiring, wired.inputs.size());
    for (const uint64_t input : wired.inputs) {
      const auto known = numbers.find(input);
      wiring = combine_digests(wiring, known == numbers.end() ? input : known->second);
    }
    for (const uint64_t output : wired.outputs) numbers.emplace(output, numbers.size());
  }
  return wiring;
}

// For each value, the first node that takes it, and as which input.
std::unordered_map<uint64_t, uint64_t> first_uses(const std::deque<WiredNode>& nodes) {
  std::unordered_map<uint64_t, uint64_t> uses;
  for (const WiredNode& wired : nodes) {
    uint64_t use = combine_digests(digest_of_text(wired.node.name), digest_of_text(wired.node.op));
    for (const uint64_t input : wired.inputs) uses.emplace(input, ++use);
  }
  return uses;
}

}  // namespace

void add_graph(std::deque<WiredNode> nodes, const GraphTraits& traits, Listing& listing) {
  uint64_t place = digest_of_wiring(nodes);
  std::unordered_map<uint64_t, uint64_t> uses = first_uses(nodes);
  std::unordered_map<std::string, uint64_t> nodes_of_op;
  for (const WiredNode& wired : nodes) ++nodes_of_op[wired.node.op];

  for (WiredNode& wired : nodes) {
    GraphNode& node = wired.node;
    node.language = traits.language;
    node.place = ++place;
    // Between versions of an operation, an attribute may become an input. And a constant is what it is used for.
    const bool is_constant = wired.inputs.empty() && !wired.outputs.empty();
    node.role = combine_digests(digest_of_text(node.op), is_constant ? uses[wired.outputs[0]] : wired.inputs.size());
    if (traits.has_counted_names) node.role = combine_digests(node.role, nodes_of_op[node.op]);
    listing.add_node(std::move(node));
  }
}

GraphBudget::GraphBudget(int64_t file_bytes) : limit_(max_graph_parts(file_bytes)) {}

void GraphBudget::spend() {
  if (++spent_ > limit_)
    refuse("its graph has more than {} nodes and values, the limit for a file of this size", limit_);
}

}  // namespace tolera::formats
