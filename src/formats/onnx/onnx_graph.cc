#include "formats/onnx/onnx_graph.h"

#include <unordered_map>

#include "core/words.h"
#include "formats/limits.h"
#include "formats/refuse.h"
#include "formats/settings/values.h"

namespace tolera::formats {
namespace {

// The numbers of the fields that lead to tensors.
enum ModelField : uint32_t { kIrVersion = 1, kModelGraph = 7, kOpsetImport = 8, kTrainingInfo = 20, kFunctions = 25 };
enum OpsetField : uint32_t { kOpsetDomain = 1, kOpsetVersion = 2 };
enum TrainingField : uint32_t { kInitialization = 1, kAlgorithm = 2 };
enum FunctionField : uint32_t { kFunctionName = 1, kFunctionNode = 7, kDomain = 10, kDefaults = 11, kOverload = 13 };
enum GraphField : uint32_t { kGraphNode = 1, kInitializer = 5, kSparseInitializer = 15 };
enum NodeField : uint32_t {
  kNodeInput = 1,
  kNodeOutput = 2,
  kNodeName = 3,
  kOpType = 4,
  kNodeAttribute = 5,
  kNodeDomain = 7
};
enum SparseField : uint32_t { kSparseValues = 1 };
enum AttributeField : uint32_t {
  kAttributeName = 1,
  kOneFloat = 2,
  kOneInteger = 3,
  kOneString = 4,
  kOneTensor = 5,
  kOneGraph = 6,
  kFloatList = 7,
  kIntegerList = 8,
  kStringList = 9,
  kTensorList = 10,
  kGraphList = 11,
  kAttributeType = 20,  // for a plain value, one less than its field
  kOneSparse = 22,
  kSparseList = 23,
};

// No quantised operation has more inputs.
constexpr size_t kMostPorts = 16;

class GraphWalker {
 public:
  explicit GraphWalker(WireReader& wire) : wire_(wire), name_bytes_left_(max_onnx_name_bytes(wire.whole().end)) {}

  OnnxModel walk_model() && {
    bool has_graph = false;
    int64_t trainings = 0;
    wire_.for_each_field(wire_.whole(), [&](const WireField& field) {
      has_graph |= field.number == kModelGraph;
      if (field.number == kModelGraph) walk_graph(WireReader::message(field));
      if (field.number == kTrainingInfo) walk_training(WireReader::message(field), trainings++);
      if (field.number == kOpsetImport) read_opset(WireReader::message(field));
      if (field.number == kFunctions) walk_function(WireReader::message(field));
    });
    if (!has_graph) refuse("the file is truncated, or is no ONNX model: it has no graph");
    tell_namesakes_apart();
    return {std::move(found_), std::move(nodes_), opset_, std::move(ports_), std::move(outer_scopes_)};
  }

 private:
  // Of a field that is not repeated, the last counts.
  std::string text_of(ByteRange message, uint32_t number) {
    std::string text;
    wire_.for_each_field(message, [&](const WireField& field) {
      if (field.number == number) text = wire_.name(field);
    });
    return text;
  }

  int64_t integer_of(ByteRange message, uint32_t number) {
    int64_t integer = 0;
    wire_.for_each_field(message, [&](const WireField& field) {
      if (field.number == number) integer = wire_.integer(field);
    });
    return integer;
  }

  void read_opset(ByteRange opset) {
    const std::string domain = text_of(opset, kOpsetDomain);
    if (domain.empty() || domain == "ai.onnx") opset_ = integer_of(opset, kOpsetVersion);
  }

  template <class Action>
  void inside(const std::string& scope, const Action& action) {
    if (++depth_ > kMaxNesting) refuse("its graphs are nested deeper than the limit of {} levels", kMaxNesting);
    std::string path = *scope_ + scope + "/";
    spend_on_name(path);
    const auto outer = std::exchange(scope_, std::make_shared<const std::string>(std::move(path)));
    outer_scopes_.push_back(scope_number_);
    const size_t outer_number = std::exchange(scope_number_, outer_scopes_.size() - 1);
    action();
    scope_number_ = outer_number;
    scope_ = outer;
    --depth_;
  }

  void walk_training(ByteRange training, int64_t number) {
    wire_.for_each_field(training, [&](const WireField& field) {
      if (field.number != kInitialization && field.number != kAlgorithm) return;
      const std::string_view part = field.number == kAlgorithm ? "algorithm" : "initialization";
      inside(fmt::format("training_info.{}.{}", number, part), [&] { walk_graph(WireReader::message(field)); });
    });
  }

  void walk_function(ByteRange function) {
    std::string name = text_of(function, kFunctionName);
    if (const std::string domain = text_of(function, kDomain); !domain.empty()) name = domain + "." + name;
    if (const std::string overload = text_of(function, kOverload); !overload.empty()) name += "." + overload;
    const size_t definition = add_node({{name, "function"}});
    inside(name, [&] {
      wire_.for_each_field(function, [&](const WireField& field) {
        if (field.number == kFunctionNode) walk_node(WireReader::message(field));
        if (field.number == kDefaults) walk_attribute(WireReader::message(field), definition);
      });
    });
  }

  void walk_graph(ByteRange graph) {
    wire_.for_each_field(graph, [&](const WireField& field) {
      if (field.number == kGraphNode) walk_node(WireReader::message(field));
      if (field.number != kInitializer && field.number != kSparseInitializer) return;
      GraphTensor found = read_tensor(field, field.number == kSparseInitializer);
      if (found.tensor.name.empty())
        refuse("the file is damaged at byte {}: a tensor has no name", field.payload.begin);
      add(std::move(found));
    });
  }

  // A node need not have a name, but each of its outputs has one of its own.
  void walk_node(ByteRange message) {
    WiredNode wired;
    GraphNode& node = wired.node;
    std::vector<uint64_t> inputs;
    wire_.for_each_field(message, [&](const WireField& field) {
      if (field.number != kNodeInput && field.number != kNodeOutput) return;
      const std::string value = wire_.name(field);
      if (field.number == kNodeOutput && node.name.empty()) node.name = value;
      if (field.number == kNodeInput && inputs.size() < kMostPorts) inputs.push_back(digest_of_text(value));
      if (!value.empty()) (field.number == kNodeInput ? wired.inputs : wired.outputs).push_back(digest_of_text(value));
    });
    if (node.name.empty()) node.name = text_of(message, kNodeName);
    const std::string domain = text_of(message, kNodeDomain);
    node.op =
        (domain.empty() || is_among(domain, "ai.onnx ai.onnx.ml") ? "" : domain + ".") + text_of(message, kOpType);
    const size_t number = add_node(std::move(wired));
    ports_[number].inputs = std::move(inputs);
    wire_.for_each_field(message, [&](const WireField& field) {
      if (field.number == kNodeAttribute) walk_attribute(WireReader::message(field), number);
    });
  }

  void walk_attribute(ByteRange attribute, size_t node) {
    const std::string& owner = nodes_[node].node.name;
    const std::string name =
        nodes_[node].node.op == "Constant" ? owner : owner + "." + text_of(attribute, kAttributeName);
    spend_on_name(name);
    const auto add_attribute = [&](GraphTensor found, std::string own_name) {
      std::string within_node = own_name.substr(std::min(owner.size() + 1, own_name.size()));
      found.tensor.name = std::move(own_name);
      add({std::move(found.tensor), true, found.is_sparse, node, std::move(within_node)});
    };
    const int64_t type = integer_of(attribute, kAttributeType);
    int64_t items = 0;
    OnnxTensor numbers{.shape = {0}, .message = attribute};
    wire_.for_each_field(attribute, [&](const WireField& field) {
      const auto item_name = [&] { return fmt::format("{}.{}", name, items++); };
      const auto walk_subgraph = [&] { walk_graph(WireReader::message(field)); };
      const auto tensor = [&] { return read_tensor(field, field.number == kOneSparse || field.number == kSparseList); };
      if (field.number == kOneTensor || field.number == kOneSparse) add_attribute(tensor(), name);
      if (field.number == kTensorList || field.number == kSparseList) add_attribute(tensor(), item_name());
      if (field.number == kOneGraph) inside(name, walk_subgraph);
      if (field.number == kGraphList) inside(item_name(), walk_subgraph);
      if (type == 0 || type == field.number - 1) count_numbers(field, numbers);
    });
    if (numbers.data_type != 0) add_attribute({std::move(numbers)}, name);
  }

  // Describes an attribute's plain values as a tensor.
  void count_numbers(const WireField& field, OnnxTensor& numbers) {
    const bool is_float = field.number == kOneFloat || field.number == kFloatList;
    const bool is_integer = field.number == kOneInteger || field.number == kIntegerList;
    const bool is_string = field.number == kOneString || field.number == kStringList;
    if (!is_float && !is_integer && !is_string) return;
    const bool is_list = field.number >= kFloatList;
    if (!is_list && numbers.list_field >= kFloatList) return;  // Some writers spell out unused fields.
    if (numbers.list_field != field.number) numbers.shape = is_list ? Dims{0} : Dims{};
    numbers.list_field = field.number;
    numbers.data_type = is_float ? kOnnxFloat : is_integer ? kOnnxInt64 : kOnnxString;
    if (field.number == kFloatList) numbers.shape[0] += (field.payload.end - field.payload.begin) / 4;
    if (field.number == kIntegerList) numbers.shape[0] += wire_.count_varints(field);
    if (field.number == kStringList) ++numbers.shape[0];
  }

  GraphTensor read_tensor(const WireField& field, bool is_sparse) {
    ByteRange message = WireReader::message(field);
    if (!is_sparse) return {read_onnx_tensor(wire_, message)};
    GraphTensor found{.is_sparse = true};
    wire_.for_each_field(message, [&](const WireField& part) {
      if (part.number == kSparseValues) found.tensor = read_onnx_tensor(wire_, WireReader::message(part));
    });
    return found;
  }

  size_t add_node(WiredNode wired) {
    budget_.spend();
    spend_on_name(wired.node.name);
    nodes_.push_back(std::move(wired));
    ports_.push_back({scope_number_});
    return nodes_.size() - 1;
  }

  void add(GraphTensor found) {
    check_tensor_count(found_.size() + 1);
    if (std::ssize(found_) >= max_onnx_tensors(wire_.whole().end)) {
      refuse("it holds more than {} tensors, the limit for a model of this size", found_.size());
    }
    spend_on_name(found.tensor.name);
    found.scope = scope_number_;
    found.value = digest_of_text(found.tensor.name);
    found_.push_back(std::move(found));
    scopes_.push_back(scope_);
  }

  void spend_on_name(std::string_view name) {
    name_bytes_left_ -= std::ssize(name);
    if (name_bytes_left_ >= 0) return;
    refuse("its names take more than {} bytes, the limit for a model of this size",
           max_onnx_name_bytes(wire_.whole().end));
  }

  void tell_namesakes_apart() {
    std::unordered_map<std::string, int64_t> uses;
    for (const GraphTensor& found : found_) ++uses[found.tensor.name];
    for (size_t i = 0; i < found_.size(); ++i) {
      std::string& name = found_[i].tensor.name;
      if (uses[name] == 1) continue;
      spend_on_name(*scopes_[i]);
      name.insert(0, *scopes_[i]);
    }
  }

  WireReader& wire_;
  int64_t name_bytes_left_;
  GraphBudget budget_{wire_.whole().end};
  std::deque<WiredNode> nodes_;
  std::deque<NodePorts> ports_;
  std::vector<size_t> outer_scopes_{0};
  size_t scope_number_ = 0;
  int64_t opset_ = 0;
  std::deque<GraphTensor> found_;
  std::vector<std::shared_ptr<const std::string>> scopes_;  // of each that was found
  std::shared_ptr<const std::string> scope_ = std::make_shared<const std::string>();
  int depth_ = 0;
};

}  // namespace

bool starts_like_onnx_model(WireReader& wire) {
  ByteRange rest = wire.whole();
  const WireField first = wire.next_field(rest);
  return first.number == kIrVersion && first.type == WireType::varint;
}

bool is_whole_onnx_model(WireReader& wire) {
  constexpr int kMostFields = 1'000'000;  // nearly all of them functions
  if (!starts_like_onnx_model(wire)) return false;
  ByteRange rest = wire.whole();
  wire.next_field(rest);
  bool has_graph = false;
  bool has_opset = false;
  for (int fields = 0; fields < kMostFields && rest.begin < rest.end; ++fields) {
    constexpr uint32_t kModelVersion = 5;
    const WireField field = wire.next_field(rest);
    if (field.type != (field.number == kModelVersion ? WireType::varint : WireType::length_delimited)) return false;
    has_graph |= field.number == kModelGraph;
    has_opset |= field.number == kOpsetImport;
  }
  return has_graph && has_opset && rest.begin == rest.end;
}

OnnxModel read_onnx_model(WireReader& wire) { return GraphWalker(wire).walk_model(); }

}  // namespace tolera::formats
