#include "formats/onnx/onnx.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/dtypes.h"
#include "core/number.h"
#include "formats/limits.h"
#include "formats/onnx/onnx_graph.h"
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

// Exporters write hundreds of shapes, axes and scalars as constants. They are settings, like a pickle's numbers.
bool is_setting(const Layout& layout) {
  const int64_t count = element_count(layout.shape);
  return count <= 1 || (is_integral(layout.dtype) && layout.shape.size() == 1 && count <= kLongestOnnxSetting);
}

OtherValue value_of_setting(const std::string& name, const StoredTensor& setting) {
  const Dims& shape = setting.layout.shape;
  std::vector<std::string> numbers;
  if (element_count(shape) > 0) {
    Scratch scratch;
    const View view = open_stored(setting, name)->read({Dims::filled(shape.size(), 0), shape}, scratch);
    for (int64_t i = 0; i < element_count(shape); ++i) {
      const std::byte* element = static_cast<const std::byte*>(view.data) + i * size_of(view.dtype);
      numbers.push_back(to_string(load_number(view.dtype, element)));
    }
  }
  const std::string opening(shape.size(), '[');
  const std::string closing(shape.size(), ']');
  const std::string shown = fmt::format("{}{}{}", opening, fmt::join(numbers, ", "), closing);
  return {name, shown, std::hash<std::string>()(shown)};
}

class OnnxFile {
 public:
  OnnxFile(const InputFile& file, Listing& listing)
      : bytes_(*file.bytes), listing_(listing), wire_(bytes_), external_(file.path, listing) {}

  void list_model() {
    const std::deque<GraphTensor> tensors = tensors_of_model(wire_);
    // Some converters write no initialisers, and then the constants are the weights.
    const bool has_initialisers = !std::all_of(tensors.begin(), tensors.end(), std::mem_fn(&GraphTensor::is_attribute));
    for (const GraphTensor& found : tensors) {
      open_data_file(found.tensor);
      if (std::optional<OtherValue> setting = as_setting(found)) {
        setting->extra_kind = kGraphConstants;
        listing_.add_extra_value(std::move(*setting));
      } else {
        const bool is_extra = found.is_attribute && has_initialisers;
        listing_.add(
            found.tensor.name, [&] { return locate(found); }, is_extra ? kGraphConstants : "");
      }
    }
  }

  void list_tensor() {
    const GraphTensor found{read_onnx_tensor(wire_, wire_.whole())};
    open_data_file(found.tensor);
    listing_.add("", [&] { return locate(found); });
  }

 private:
  void open_data_file(const OnnxTensor& tensor) {
    if (!tensor.external) return;
    within("tensor " + quote(tensor.name), [&] { external_.open(tensor.external->location); });
  }

  StoredTensor locate(const GraphTensor& found) {
    if (found.is_sparse) refuse("it is a sparse tensor; store it as a dense one instead");
    return locate_onnx_tensor(found.tensor, bytes_, wire_, external_);
  }

  std::optional<OtherValue> as_setting(const GraphTensor& found) {
    const OnnxTensor& tensor = found.tensor;
    if (!found.is_attribute || found.is_sparse) return std::nullopt;
    if (tensor.data_type == kOnnxString) return OtherValue{tensor.name, "text", digest_of_strings(wire_, tensor)};
    const std::optional<int64_t> count = checked_byte_count(DType::kU8, tensor.shape);
    if (!count || *count > kLongestOnnxSetting) return std::nullopt;
    try {
      const StoredTensor stored = locate(found);
      if (is_setting(stored.layout)) return value_of_setting(tensor.name, stored);
    } catch (const Error&) {
      // As a tensor, it reports the cause under its name.
    }
    return std::nullopt;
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
