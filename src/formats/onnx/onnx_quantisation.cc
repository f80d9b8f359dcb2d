#include "formats/onnx/onnx_quantisation.h"

#include <algorithm>
#include <map>

#include "core/words.h"

namespace tolera::formats {
namespace {

// Which inputs of an operation are one quantised tensor.
struct QuantisedInputs {
  static constexpr int kNone = -1;
  static constexpr int kAfterProduct = -2;  // a later Mul applies the scales

  std::string_view ops;
  int codes, scales, zero_points;
  int64_t axis;              // along which the scales vary, unless the node says so itself
  int groups = kNone;        // the group of each row
  int global_scale = kNone;  // a second factor
};

using Inputs = QuantisedInputs;
constexpr QuantisedInputs kQuantisedInputs[] = {
    {"DequantizeLinear", 0, 1, 2, 1},
    {"MatMulNBits", 1, 2, 3, 0, 4},
    {"GatherBlockQuantized", 0, 2, 3, 1},
    {"MatMulInteger", 1, Inputs::kAfterProduct, 3, -1},
    {"ConvInteger", 1, Inputs::kAfterProduct, 3, 0},
    {"DynamicQuantizeMatMul", 1, 2, 3, -1},
    {"MatMulIntegerToFloat", 1, 3, 5, -1},
    {"QAttention", 1, 4, 7, -1},
    {"QLinearMatMul QGemm QLinearAdd QLinearMul", 3, 4, 5, -1},
    {"QLinearMatMul QLinearAdd QLinearMul", 0, 1, 2, -2},
    {"QLinearConv", 3, 4, 5, 0},
    // A bias has the scale of the sums that it is added to.
    {"QLinearConv", 8, 4, Inputs::kNone, 0, Inputs::kNone, 1},
    {"QGemm", 6, 4, Inputs::kNone, -1, Inputs::kNone, 1},
};

// They move codes without changing them, so that one scale for all holds before them as it does after.
constexpr std::string_view kOpsThatMoveCodes = "Gather Identity Reshape Transpose Squeeze Unsqueeze Flatten Slice";
// No quantiser puts more nodes between a product and its scales, or between codes and their DequantizeLinear.
constexpr int kLongestDetour = 4;

std::string_view without_vendor(std::string_view op) {
  constexpr std::string_view kVendor = "com.microsoft.";
  return op.starts_with(kVendor) ? op.substr(kVendor.size()) : op;
}

// Quantisers add "_quantized", or "_Q4", "_DQ_Q4" and "_Q4G32" with any numbers, to the name of the weight.
std::string name_before_quantisation(std::string_view name) {
  const auto without = [](std::string_view text, std::string_view ending) {
    return text.ends_with(ending) ? text.substr(0, text.size() - ending.size()) : text;
  };
  const size_t mark = name.rfind("_Q");
  const bool has_bits =
      mark != name.npos && mark + 2 < name.size() && name.find_first_not_of("0123456789G", mark + 2) == name.npos;
  return std::string(has_bits ? without(name.substr(0, mark), "_DQ") : without(name, "_quantized"));
}

bool is_one_number(const GraphTensor& found) {
  return std::ranges::all_of(found.tensor.shape, [](int64_t size) { return size == 1; });
}

// Who gives and who takes each value. A subgraph also sees the values of the graphs around it.
class ValueFlow {
 public:
  explicit ValueFlow(const OnnxModel& model) : model_(model) {
    for (const GraphTensor& found : model.tensors) {
      if (found.attribute.empty()) values_[{found.scope, found.value}].constant = &found;
    }
    for (size_t node = 0; node < model.nodes.size(); ++node) {
      const NodePorts& ports = model.ports[node];
      for (const uint64_t output : model.nodes[node].outputs) values_[{ports.scope, output}].producer = node;
      for (const uint64_t input : ports.inputs) {
        const auto own = values_.find({ports.scope, input});
        if (own != values_.end() && !own->second.consumer) own->second.consumer = node;
      }
    }
  }

  std::string_view op(size_t node) const { return without_vendor(model_.nodes[node].node.op); }
  std::optional<size_t> producer(size_t node, int position) const { return input(node, position).producer; }
  const GraphTensor* constant(size_t node, int position) const { return input(node, position).constant; }

  // Looks through the operations `through`, which must take the constant first.
  const GraphTensor* constant_behind(size_t node, int position, std::string_view through) const {
    Value value = input(node, position);
    for (int step = 0; step < kLongestDetour && value.producer && is_among(op(*value.producer), through); ++step) {
      value = input(*value.producer, 0);
    }
    return value.constant;
  }

  // The first node that takes this one's result.
  std::optional<size_t> consumer(size_t node) const {
    const std::vector<uint64_t>& outputs = model_.nodes[node].outputs;
    return outputs.empty() ? std::nullopt : values_.at({model_.ports[node].scope, outputs[0]}).consumer;
  }

 private:
  struct Value {
    const GraphTensor* constant = nullptr;
    std::optional<size_t> producer{};
    std::optional<size_t> consumer{};
  };

  Value input(size_t node, int position) const {
    const NodePorts& ports = model_.ports[node];
    if (position < 0 || position >= std::ssize(ports.inputs)) return {};
    for (size_t scope = ports.scope;; scope = model_.outer_scopes[scope]) {
      const auto found = values_.find({scope, ports.inputs[position]});
      if (found != values_.end()) return found->second;
      if (scope == 0) return {};
    }
  }

  const OnnxModel& model_;
  std::map<std::pair<size_t, uint64_t>, Value> values_;
};

// The integer product is cast to floats, and multiplied by the activation's scale times the weight's.
const GraphTensor* scales_after_product(const ValueFlow& flow, size_t product) {
  std::optional<size_t> node = flow.consumer(product);
  for (int step = 0; step < kLongestDetour && node && is_among(flow.op(*node), "Cast Add"); ++step) {
    node = flow.consumer(*node);
  }
  if (!node || flow.op(*node) != "Mul") return nullptr;
  for (const int factor : {1, 0}) {
    const std::optional<size_t> both = flow.producer(*node, factor);
    if (!both || flow.op(*both) != "Mul") continue;
    for (const int own : {1, 0}) {
      if (const GraphTensor* scales = flow.constant(*both, own)) return scales;
    }
  }
  return nullptr;
}

QuantisationRecipe recipe_of_node(const GraphNode& node, const QuantisedInputs& row, const GraphTensor& codes) {
  QuantisationRecipe recipe{.kind = std::string(without_vendor(node.op)),
                            .weight = name_before_quantisation(codes.tensor.name),
                            .numbers = {{"axis", {row.axis}}}};
  for (const OtherValue& attribute : node.attributes) {
    const int64_t* const number =
        attribute.numbers.size() == 1 ? std::get_if<int64_t>(&attribute.numbers[0].value) : nullptr;
    if (number == nullptr) continue;
    if (is_among(attribute.name, "axis quantize_axis")) recipe.numbers["axis"] = {*number};
    if (is_among(attribute.name, "K N bits block_size")) recipe.numbers[attribute.name] = {*number};
    if (attribute.name == "transB" && *number != 0) recipe.numbers["axis"] = {0};
  }
  return recipe;
}

// None unless all its parts are constants.
std::optional<OnnxWeight> weight_of_node(const OnnxModel& model, const ValueFlow& flow, size_t node,
                                         const QuantisedInputs& row) {
  const auto part = [&](int position) { return flow.constant_behind(node, position, "Identity"); };
  const GraphTensor* const scales =
      row.scales == Inputs::kAfterProduct ? scales_after_product(flow, node) : part(row.scales);
  if (scales == nullptr) return std::nullopt;
  const GraphTensor* const codes =
      is_one_number(*scales) ? flow.constant_behind(node, row.codes, kOpsThatMoveCodes) : part(row.codes);
  if (codes == nullptr) return std::nullopt;
  OnnxWeight weight{recipe_of_node(model.nodes[node].node, row, *codes), {{"codes", codes}, {"scales", scales}}};
  for (const auto& [role, position] : {std::pair("zero_points", row.zero_points), std::pair("groups", row.groups),
                                       std::pair("global_scale", row.global_scale)}) {
    if (const GraphTensor* found = part(position)) {
      weight.parts.emplace_back(role, found);
    } else if (flow.producer(node, position)) {
      return std::nullopt;
    }
  }
  return weight;
}

void add_activation_scales(const OnnxModel& model, const ValueFlow& flow, size_t node, OnnxQuantisation& found) {
  const std::string_view op = flow.op(node);
  const bool converts = is_among(op, "QuantizeLinear DequantizeLinear");
  if (!converts && !op.starts_with("QLinear") && !is_among(op, "QGemm QAttention MatMulIntegerToFloat")) return;
  for (int position = converts ? 1 : 0; position < std::ssize(model.ports[node].inputs); ++position) {
    const GraphTensor* const constant = flow.constant_behind(node, position, "Identity");
    if (constant != nullptr && (converts || is_one_number(*constant))) found.of_activations.insert(constant);
  }
}

bool may_be_quantised(const OnnxModel& model) {
  return std::ranges::any_of(model.nodes, [](const WiredNode& wired) {
    const std::string_view op = without_vendor(wired.node.op);
    return op == "QuantizeLinear" ||
           std::ranges::any_of(kQuantisedInputs, [&](const QuantisedInputs& row) { return is_among(op, row.ops); });
  });
}

}  // namespace

OnnxQuantisation find_onnx_quantisation(const OnnxModel& model) {
  OnnxQuantisation found;
  if (!may_be_quantised(model)) return found;
  const ValueFlow flow(model);
  for (size_t node = 0; node < model.nodes.size(); ++node) {
    add_activation_scales(model, flow, node, found);
    for (const QuantisedInputs& row : kQuantisedInputs) {
      if (!is_among(flow.op(node), row.ops)) continue;
      if (std::optional<OnnxWeight> weight = weight_of_node(model, flow, node, row)) {
        found.weights.push_back(std::move(*weight));
      }
    }
  }
  std::unordered_set<std::string_view> names;
  for (const GraphTensor& tensor : model.tensors) names.insert(tensor.tensor.name);
  for (OnnxWeight& weight : found.weights) {
    for (const auto& [role, part] : weight.parts) {
      if (role != "global_scale") found.of_activations.erase(part);
    }
    // A tied embedding may stay in floats beside its quantised copy.
    if (weight.recipe.weight.empty() || !names.insert(weight.recipe.weight).second) {
      weight.recipe.weight = weight.parts.front().second->tensor.name;
    }
  }
  return found;
}

}  // namespace tolera::formats
