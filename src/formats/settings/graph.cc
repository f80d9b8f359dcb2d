#include "formats/settings/graph.h"

#include <unordered_map>

#include "core/graph_ops.h"
#include "core/words.h"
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

// PyTorch's names in ONNX, such as "/block/Cast_2_output_0", count an operation's nodes within a module.
std::optional<uint64_t> counter_of(const GraphNode& node, const GraphTraits& traits) {
  if (traits.has_counted_names) return digest_of_text(node.op);
  if (!node.name.starts_with('/')) return std::nullopt;
  return combine_digests(digest_of_text(node.op), digest_of_text(node.name.substr(0, node.name.rfind('/'))));
}

void assign_roles(std::deque<WiredNode>& nodes, const GraphTraits& traits) {
  std::unordered_map<std::optional<uint64_t>, uint64_t> counts;
  for (const WiredNode& wired : nodes) ++counts[counter_of(wired.node, traits)];
  counts[std::nullopt] = 0;
  std::unordered_map<uint64_t, uint64_t> first_uses;
  for (WiredNode& wired : nodes) {
    GraphNode& node = wired.node;
    // Between versions of an operation, an attribute may become an input.
    node.role = combine_digests(digest_of_text(node.op) + wired.inputs.size(), counts[counter_of(node, traits)]);
    uint64_t use = combine_digests(digest_of_text(node.name), node.role);
    for (const uint64_t input : wired.inputs) first_uses.emplace(input, ++use);
  }
  // A constant is what it is used for.
  for (WiredNode& wired : nodes) {
    if (!wired.inputs.empty() || wired.outputs.empty()) continue;
    wired.node.role = combine_digests(digest_of_text(wired.node.op), first_uses[wired.outputs[0]]);
  }
}

// Gives each node that works on data the attribute that inputs_of() finds.
void describe_inputs(std::deque<WiredNode>& nodes) {
  constexpr size_t kMostNamed = 4;
  struct Value {
    std::string_view source = "an input or a weight";
    uint64_t history = 0;
    bool is_data = true;
  };
  std::unordered_map<uint64_t, Value> values;
  for (WiredNode& wired : nodes) {
    const std::string op = plain_op(wired.node.op);
    const bool commutes = is_among(op, "add mul sum mean max min and or equal");
    ListValue sources;
    uint64_t history = digest_of_text(op);
    bool is_data = false;
    for (size_t i = 0; i < wired.inputs.size(); ++i) {
      const auto known = values.find(wired.inputs[i]);
      const Value input = known == values.end() ? Value{} : known->second;
      if (i < kMostNamed) sources.add(input.source);
      history += combine_digests(input.history, commutes ? 0 : i);
      is_data |= input.is_data;
    }
    is_data &= !is_among(op, "shape size symsize symnumel");
    uint64_t position = 0;
    for (const uint64_t output : wired.outputs) {
      values[output] = {wired.node.name, combine_digests(history, position++), is_data};
    }
    if (is_data)
      wired.node.attributes.push_back(
          {"(inputs)", OtherValue::Type::kRemark, std::move(sources).finish("").json, history});
  }
}

}  // namespace

void add_graph(std::deque<WiredNode> nodes, const GraphTraits& traits, Listing& listing) {
  if (!traits.is_definition) describe_inputs(nodes);
  uint64_t place = digest_of_wiring(nodes);
  assign_roles(nodes, traits);
  for (WiredNode& wired : nodes) {
    wired.node.language = traits.language;
    wired.node.place = ++place;
    listing.add_node(std::move(wired.node));
  }
}

GraphBudget::GraphBudget(int64_t file_bytes) : limit_(max_graph_parts(file_bytes)) {}

void GraphBudget::spend() {
  if (++spent_ > limit_)
    refuse("its graph has more than {} nodes and values, the limit for a file of this size", limit_);
}

}  // namespace tolera::formats
