#include "formats/torch/export_graph.h"

#include "core/words.h"
#include "formats/json_values.h"
#include "formats/limits.h"
#include "formats/settings/graph.h"
#include "formats/settings/values.h"

namespace tolera::formats {
namespace {

// "nodes": [{"target": OP, "inputs": [{"name": "eps", "arg": {"as_float": 1e-06}}], "outputs": [{"as_tensor": {"name":
// N}}]}] An argument may be a graph with nodes of its own.
class ExportGraph {
 public:
  ExportGraph(const std::string& prefix, GraphBudget& budget) : prefix_(prefix), budget_(budget) {}

  void visit(const JsonValue& value) {
    while (!open_.empty() && value.depth <= open_.back().depth) end_node();
    keys_.resize(value.depth);
    keys_.emplace_back(value.key.substr(0, kMaxSettingNameBytes));
    if (value.depth > 1 && keys_[value.depth - 1] == "nodes" && keys_[value.depth - 2] == "graph") {
      budget_.spend();
      open_.push_back({&nodes_.emplace_back(), value.depth});
    } else if (!open_.empty()) {
      visit_part(value, open_.back());
    }
  }

  std::deque<WiredNode> finish() && {
    while (!open_.empty()) end_node();
    return std::move(nodes_);
  }

 private:
  enum Level { kField = 1, kArgument, kArgumentField, kArgumentType };  // below a node
  static constexpr std::string_view kPlainTypes =
      "as_int as_ints as_float as_floats as_bool as_bools as_string as_strings as_sym_int as_sym_ints as_sym_float "
      "as_sym_floats as_sym_bool as_sym_bools as_int_lists as_float_lists as_complex";

  struct OpenNode {
    WiredNode* wired;
    int depth;
    std::string argument{};
    std::optional<OtherValue> scalar{};
    ListValue list{};
  };

  void visit_part(const JsonValue& value, OpenNode& open) {
    const int level = value.depth - open.depth;
    const std::string& field = keys_[open.depth + kField];
    const std::string_view text = value.text.substr(0, kMaxSettingNameBytes);
    GraphNode& node = open.wired->node;
    const bool names_value = value.kind == JsonValue::Kind::kString && is_among(value.key, "name as_name");
    if (level <= kArgument) end_argument(open);
    if (level == kField && field == "target") node.op = text;
    if (field == "outputs" && names_value) {
      if (node.name.empty()) node.name = prefix_ + std::string(text);
      open.wired->outputs.push_back(digest_of_text(text));
    }
    if (field != "inputs" || level < kArgumentField) return;
    if (level == kArgumentField) {
      if (names_value) open.argument = text;
    } else if (names_value) {
      open.wired->inputs.push_back(digest_of_text(text));
    } else if (is_among(keys_[open.depth + kArgumentType], kPlainTypes)) {
      add_plain_value(value, level == kArgumentType, open);
    }
  }

  void add_plain_value(const JsonValue& value, bool stands_alone, OpenNode& open) {
    if (!value.number && value.kind != JsonValue::Kind::kString) return;
    budget_.spend();
    if (stands_alone) {
      open.scalar = value.number ? number_value("", *value.number) : text_value("", value.text);
    } else if (value.number) {
      open.list.add(*value.number);
    } else {
      open.list.add(value.text);
    }
  }

  static void end_argument(OpenNode& open) {
    if (!open.list.empty()) open.scalar = std::exchange(open.list, {}).finish("");
    if (!open.scalar) return;
    open.scalar->name = open.argument;
    open.wired->node.attributes.push_back(*std::exchange(open.scalar, {}));
  }

  // PyTorch adds assertions on dtypes, which give nothing.
  void end_node() {
    end_argument(open_.back());
    if (open_.back().wired == &nodes_.back() && nodes_.back().outputs.empty()) nodes_.pop_back();
    open_.pop_back();
  }

  const std::string& prefix_;
  GraphBudget& budget_;
  std::vector<std::string> keys_;  // by depth
  std::vector<OpenNode> open_;
  std::deque<WiredNode> nodes_;
};

}  // namespace

void list_export_graph(std::string_view json, const std::string& prefix, GraphBudget& budget, Listing& listing) {
  ExportGraph graph(prefix, budget);
  std::deque<WiredNode> nodes;
  if (json.starts_with('{')) {
    for_each_json_value(json, "the exported program", [&](const JsonValue& value) { graph.visit(value); });
    nodes = std::move(graph).finish();
  } else {
    // The weights can be read all the same, and the program must then be equal as a whole.
    nodes.push_back({{prefix + "program", "unknown", {text_value("", json)}}});
  }
  add_graph(std::move(nodes), {.language = "exported", .has_counted_names = true}, listing);
}

}  // namespace tolera::formats
