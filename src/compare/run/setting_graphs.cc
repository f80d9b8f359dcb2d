#include "compare/run/setting_graphs.h"

#include <fmt/format.h>

#include <map>
#include <unordered_set>

#include "compare/run/setting_names.h"
#include "core/graph_ops.h"
#include "core/words.h"

namespace tolera {
namespace {

// Exporters and optimisers add and drop these freely.
constexpr std::string_view kOpsWithoutArithmetic =
    "identity cast castlike to tocopy contiguous clone detach alias dropout reshape view flatten squeeze unsqueeze "
    "expand transpose permute t forward getitem int size numtotensor";
// No exporter writes one of these in terms of other operations of these two lists.
constexpr std::string_view kActivations =
    "relu leakyrelu prelu elu selu celu sigmoid hardsigmoid tanh erf softplus clip";
constexpr std::string_view kOtherKnownOps =
    "add sub mul div neg pow sqrt rsqrt reciprocal reducemean mean reducesum sum matmul gemm linear addmm mm bmm conv "
    "softmax layernormalization layernorm instancenormalization groupnormalization groupnorm rmsnormalization rmsnorm "
    "gelu";
// What an operation becomes where the exporter does not have it. GELU's arithmetic has no one form, so it keeps a name.
constexpr std::pair<std::string_view, std::array<const char*, 3>> kCompoundOps[] = {
    {"silu swish", {"sigmoid", "mul"}},
    {"hardswish", {"hardsigmoid", "mul"}},
    {"mish", {"softplus", "tanh", "mul"}},
    {"relu6 hardtanh", {"clip"}},
};

std::vector<std::string> basic_ops_of(const GraphNode& node) {
  const std::string op = plain_op(node.op);
  if (inputs_of(node) == nullptr || is_among(op, kOpsWithoutArithmetic)) return {};
  if (op == "gelu")
    return {op, std::ranges::count(node.attributes, R"("tanh")", &OtherValue::json) > 0 ? "tanh" : "erf"};
  for (const auto& [ops, parts] : kCompoundOps) {
    if (is_among(op, ops)) return {parts.begin(), std::ranges::find(parts, nullptr)};
  }
  return {op};
}

struct OpCount {
  int64_t actual = 0;
  int64_t expected = 0;
};

// Of the operations that one graph has more often than the other.
std::map<std::string, OpCount> unequal_counts(const std::vector<GraphNode>& actual,
                                              const std::vector<GraphNode>& expected, const SettingJudge& judge) {
  std::map<std::string, OpCount> counts;
  for (const std::vector<GraphNode>* const side : {&actual, &expected}) {
    for (const GraphNode& node : *side) {
      allow_interruption();
      for (const std::string& op : basic_ops_of(node)) {
        if (!judge.takes({node.name, "operations." + op})) continue;
        ++(side == &actual ? counts[op].actual : counts[op].expected);
      }
    }
  }
  std::erase_if(counts, [](const auto& each) { return each.second.actual == each.second.expected; });
  return counts;
}

// One computation has many forms, but in each it has the same activations, and none is another with steps left out.
void compare_op_counts(const std::vector<GraphNode>& actual, const std::vector<GraphNode>& expected,
                       SettingJudge& judge) {
  std::map<std::string, OpCount> counts = unequal_counts(actual, expected, judge);
  const auto is_activation = [](const auto& each) { return is_among(each.first, kActivations); };
  const auto is_known = [&](const auto& each) { return is_activation(each) || is_among(each.first, kOtherKnownOps); };
  const auto is_one_sided = [&] {
    const auto gained =
        std::ranges::count_if(counts, [](const auto& each) { return each.second.actual > each.second.expected; });
    return gained == 0 || gained == std::ssize(counts);
  };
  if (!std::ranges::all_of(counts, is_known)) return;  // it may stand for anything, as a fused operation does
  if (!is_one_sided()) std::erase_if(counts, std::not_fn(is_activation));
  if (judge.allows_missing() && is_one_sided()) return;
  for (const auto& [op, count] : counts) {
    judge.add({"operations." + op, std::to_string(count.actual), std::to_string(count.expected)});
  }
}

std::vector<std::string> names_of(const Partners<GraphNode>& nodes, const std::string& attribute) {
  const std::string ending = attribute.empty() ? "" : "." + attribute;
  return {nodes.actual->name + ending, nodes.expected->name + ending};
}

void compare_nodes(const Partners<GraphNode>& nodes, SettingJudge& judge) {
  const auto& [actual, expected] = nodes;
  if (actual->op != expected->op) return judge.compare_ops(names_of(nodes, "op"), actual->op, expected->op);
  for (const auto& pair : pair_by_key(actual->attributes, expected->attributes, std::mem_fn(&OtherValue::name))) {
    const OtherValue& own = pair.either();
    if (own.type == OtherValue::Type::kRemark || is_provenance(own.name, own)) continue;
    if (pair.has_both() || own.type != OtherValue::Type::kDefault)
      judge.compare({names_of(nodes, own.name), pair.actual, pair.expected});
  }
}

// Of graphs with the same nodes. Only the first that is fed by other operations is named, as all after it are too.
void compare_wiring(const std::vector<Partners<GraphNode>>& pairs, SettingJudge& judge) {
  std::unordered_set<uint64_t> in_expected;
  for (const auto& nodes : pairs) {
    if (const OtherValue* const inputs = inputs_of(*nodes.expected)) in_expected.insert(inputs->digest);
  }
  for (const auto& nodes : pairs) {
    const SettingPair inputs{names_of(nodes, "inputs"), inputs_of(*nodes.actual), inputs_of(*nodes.expected)};
    if (inputs.actual != nullptr && !in_expected.contains(inputs.actual->digest)) return judge.compare(inputs);
  }
  if (!pairs.empty()) judge.note_other_wiring(pairs[0].actual->name);
}

}  // namespace

// Graphs that are wired alike pair node by node. In others, only a node's name and role can tell its partner.
void compare_graphs(const std::vector<GraphNode>& actual, const std::vector<GraphNode>& expected, SettingJudge& judge) {
  if (actual.empty() || expected.empty() || actual[0].language != expected[0].language) return;
  std::vector<const GraphNode*> rest_of_actual;
  std::vector<const GraphNode*> rest_of_expected;
  for (const auto& nodes : pair_by_key(actual, expected, std::mem_fn(&GraphNode::place))) {
    if (nodes.has_both()) {
      compare_nodes(nodes, judge);
    } else {
      (nodes.actual != nullptr ? rest_of_actual : rest_of_expected).push_back(&nodes.either());
    }
  }
  std::vector<Partners<GraphNode>> namesakes;
  const auto key_of = [](const GraphNode* node) { return fmt::format("{} {}", node->role, node->name); };
  for (const auto& nodes : pair_by_key(rest_of_actual, rest_of_expected, key_of)) {
    if (nodes.has_both()) {
      compare_nodes(namesakes.emplace_back(Partners<GraphNode>{*nodes.actual, *nodes.expected}), judge);
    } else {
      judge.note_lone_node(nodes.either()->name, nodes.actual != nullptr);
    }
  }
  const bool all_pair = namesakes.size() == rest_of_actual.size() && namesakes.size() == rest_of_expected.size();
  all_pair ? compare_wiring(namesakes, judge) : compare_op_counts(actual, expected, judge);
}

}  // namespace tolera
