#include "formats/onnx/onnx.h"

#include <algorithm>

#include "core/text.h"
#include "formats/onnx/onnx_quantisation.h"
#include "formats/onnx/onnx_settings.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

constexpr std::string_view kGraphConstants = "the constants of an ONNX graph";

bool wire_fits(const InputFile& file, bool (*test)(WireReader&)) {
  try {
    WireReader wire(*file.bytes);
    return test(wire);
  } catch (const Error&) {
    return false;
  }
}

class OnnxFile {
 public:
  OnnxFile(const InputFile& file, Listing& listing)
      : bytes_(*file.bytes), listing_(listing), wire_(bytes_), external_(file.path, listing) {}

  void list_model() {
    OnnxModel model = read_onnx_model(wire_);
    const std::deque<GraphTensor>& tensors = model.tensors;
    // Some converters write no initialisers, and then the constants are the weights.
    const bool has_initialisers = !std::all_of(tensors.begin(), tensors.end(), std::mem_fn(&GraphTensor::is_attribute));
    std::vector<const GraphTensor*> listed;
    for (const GraphTensor& found : tensors) {
      open_data_file(found.tensor);
      if (std::optional<OtherValue> setting = onnx_setting(found, wire_, [&] { return locate(found); })) {
        GraphNode& node = model.nodes[found.node].node;
        const bool is_standard = node.op.find('.') == std::string::npos;
        if (is_standard && is_onnx_default(node.op, model.opset, *setting)) setting->type = OtherValue::Type::kDefault;
        node.attributes.push_back(std::move(*setting));
      } else {
        listed.push_back(&found);
      }
    }
    OnnxQuantisation quantisation = find_onnx_quantisation(model);
    for (const GraphTensor* found : listed) {
      std::string_view kind = found->is_attribute && has_initialisers ? kGraphConstants : "";
      if (quantisation.of_activations.contains(found)) kind = kActivationScales;
      const auto locate_found = [&] { return locate(*found); };
      listing_.add(found->tensor.name, locate_found, kind);
    }
    add_recipes(std::move(quantisation.weights), {listed.begin(), listed.end()});
    add_graph(std::move(model.nodes), {.language = "ONNX"}, listing_);
  }

  void list_tensor() {
    const GraphTensor found{read_onnx_tensor(wire_, wire_.whole())};
    open_data_file(found.tensor);
    listing_.add("", [&] { return locate(found); });
  }

 private:
  void add_recipes(std::vector<OnnxWeight> weights, const std::unordered_set<const GraphTensor*>& listed) {
    for (OnnxWeight& weight : weights) {
      if (!listed.contains(weight.parts.front().second)) continue;
      ListedRecipe named{std::move(weight.recipe)};
      for (const auto& [role, part] : weight.parts) {
        if (listed.contains(part)) {
          named.parts.emplace_back(role, part->tensor.name);
        } else if (part->tensor.data_type != kOnnxString) {
          named.recipe.parts.emplace(role, listing_.unlisted(part->tensor.name, locate(*part)));
        }
      }
      listing_.add_recipe(std::move(named));
    }
  }

  void open_data_file(const OnnxTensor& tensor) {
    if (!tensor.external) return;
    within("tensor " + quote(tensor.name), [&] { external_.open(tensor.external->location); });
  }

  StoredTensor locate(const GraphTensor& found) {
    if (found.is_sparse) refuse("it is a sparse tensor; store it as a dense one instead");
    return locate_onnx_tensor(found.tensor, bytes_, wire_, external_);
  }

  const Bytes& bytes_;
  Listing& listing_;
  WireReader wire_;
  ExternalFiles external_;
};

}  // namespace

// Under its usual name the start is enough, so that a truncated file is called that.
bool is_onnx_model(const InputFile& file) {
  const bool is_named_so = lower_case(file.path.extension().native()) == ".onnx";
  if (is_named_so && wire_fits(file, is_whole_onnx_tensor)) return false;
  return wire_fits(file, is_named_so ? starts_like_onnx_model : is_whole_onnx_model);
}

void list_onnx_model(const InputFile& file, Listing& listing) { OnnxFile(file, listing).list_model(); }

bool is_onnx_tensor(const InputFile& file) {
  const bool is_named_so = lower_case(file.path.extension().native()) == ".pb";
  return wire_fits(file, is_named_so ? starts_like_onnx_tensor : is_whole_onnx_tensor);
}

void list_onnx_tensor(const InputFile& file, Listing& listing) { OnnxFile(file, listing).list_tensor(); }

}  // namespace tolera::formats
