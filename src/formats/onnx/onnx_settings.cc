#include "formats/onnx/onnx_settings.h"

#include <algorithm>

#include "core/dtypes.h"
#include "core/number.h"
#include "core/words.h"
#include "formats/settings/values.h"
#include "tolera/error.h"

namespace tolera::formats {
namespace {

// The attributes that have a default, as the ONNX specification gives it.
struct OnnxDefault {
  std::string_view attributes;
  std::string_view json;
  std::string_view ops{};  // empty for all that have such an attribute
};

constexpr OnnxDefault kOnnxDefaults[] = {
    {"align_corners allowzero antialias batch_dims block_size ceil_mode center_point_box count_include_pad "
     "exclude_outside exclusive extrapolation_value fmod input_forget interleaved inverse is_case_sensitive is_causal "
     "k "
     "layout linear_before_reset multi_class n_supports new_axis noop_with_empty_axes one_class qk_matmul_output_mode "
     "reverse rotary_embedding_dim sampling_ratio select_last_index softcap start storage_order threshold time_axis "
     "training_mode transA transB",
     "0"},
    {"batch_axis detect_negative detect_positive group keepdims largest offset_group output_height output_width "
     "periodic saturate sorted spatial "
     "spatial_scale targets upper zeros",
     "1"},
    {"approximate", R"("none")"},
    {"auto_pad", R"("NOTSET")"},
    {"coordinate_transformation_mode", R"("half_pixel")"},
    {"cubic_coeff_a", "-0.75"},
    {"direction", R"("forward")"},
    {"keep_aspect_ratio_policy", R"("stretch")"},
    {"kernel_type", R"("LINEAR")"},
    {"momentum", "0.9"},
    {"nearest_mode", R"("round_prefer_floor")"},
    {"p", "2"},
    {"padding_mode", R"("zeros")"},
    {"post_transform", R"("NONE")"},
    {"aggregate_function", R"("SUM")"},
    {"alpha", "1", "Celu Elu Gemm Swish ThresholdedRelu"},
    {"alpha", "0.01", "LeakyRelu"},
    {"alpha", "0.2", "HardSigmoid"},
    {"alpha", "0.0001", "LRN"},
    {"alpha", "1.6732632", "Selu"},
    {"gamma", "1.050701", "Selu"},
    {"beta", "1", "Gemm"},
    {"beta", "0.5", "HardSigmoid"},
    {"beta", "0.75", "LRN"},
    {"bias", "1", "LRN"},
    {"axis", "-1", "Hardmax LayerNormalization LogSoftmax LpNormalization OneHot RMSNormalization Softmax TopK"},
    {"axis", "0", "ArgMax ArgMin Gather GatherElements Scatter ScatterElements Split SplitToSequence"},
    {"axis", "1", "DequantizeLinear Flatten QuantizeLinear"},
    {"epsilon", "1e-05",
     "BatchNormalization GroupNormalization InstanceNormalization LayerNormalization RMSNormalization"},
    {"mode", R"("constant")", "Pad"},
    {"mode", R"("nearest")", "Resize Upsample"},
    {"mode", R"("DCR")", "DepthToSpace"},
    {"mode", R"("avg")", "RoiAlign"},
    {"mode", R"("linear")", "GridSample"},
    {"reduction", R"("none")", "ScatterElements ScatterND"},
    {"reduction", R"("mean")", "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss"},
    {"value", "0", "ConstantOfShape Pad"},
};

// Exporters write hundreds of shapes, axes and scalars as constants.
bool is_setting(const Layout& layout) {
  const int64_t count = element_count(layout.shape);
  return count <= 1 || (is_integral(layout.dtype) && layout.shape.size() == 1 && count <= kLongestOnnxSetting);
}

OtherValue value_of_numbers(const std::string& name, const StoredTensor& stored) {
  const Dims& shape = stored.layout.shape;
  ListValue list;
  if (element_count(shape) == 0) return std::move(list).finish(name);
  Scratch scratch;
  const View view = open_stored(stored, name)->read({Dims::filled(shape.size(), 0), shape}, scratch);
  for (int64_t i = 0; i < element_count(shape); ++i) {
    const Scalar number(load_number(view.dtype, static_cast<const std::byte*>(view.data) + i * size_of(view.dtype)),
                        view.dtype);
    if (shape.empty()) return number_value(name, number);
    list.add(number);
  }
  return std::move(list).finish(name);
}

bool has_only(const OtherValue& value, double number) {
  return std::ranges::all_of(value.numbers, [&](const Scalar& own) { return to_double(own.value) == number; });
}

}  // namespace

std::optional<OtherValue> onnx_setting(const GraphTensor& found, WireReader& wire,
                                       const std::function<StoredTensor()>& locate) {
  const OnnxTensor& tensor = found.tensor;
  if (!found.is_attribute || found.is_sparse) return std::nullopt;
  if (tensor.data_type == kOnnxString) return value_of_strings(found.attribute, wire, tensor);
  const std::optional<int64_t> count = checked_byte_count(DType::kU8, tensor.shape);
  if (!count || *count > kLongestOnnxSetting) return std::nullopt;
  try {
    const StoredTensor stored = locate();
    if (!is_setting(stored.layout)) return std::nullopt;
    OtherValue value = value_of_numbers(found.attribute, stored);
    // Which float type a model runs in is a matter of storage: f32, f16, f64 or bf16.
    const bool casts_to_float = found.attribute == "to" && is_among(value.json, "1 10 11 16");
    return casts_to_float ? text_value("to", "a float type") : value;
  } catch (const Error&) {
    return std::nullopt;  // As a tensor, it reports the cause under its name.
  }
}

bool is_onnx_default(std::string_view op, int64_t opset, const OtherValue& attribute) {
  constexpr int64_t kOpsetOfLastAxis = 13;
  const std::string& name = attribute.name;
  if (is_among(name, "kernel_shape num_outputs")) return true;  // the weights or the outputs tell them
  if (is_among(name, "strides dilations")) return has_only(attribute, 1);
  if (is_among(name, "pads output_padding")) return has_only(attribute, 0);
  if (name == "axis" && opset < kOpsetOfLastAxis && is_among(op, "Hardmax LogSoftmax Softmax"))
    return attribute.json == "1";
  return std::ranges::any_of(kOnnxDefaults, [&](const OnnxDefault& row) {
    const bool is_equal = attribute.json == row.json || attribute.json == fmt::format("[{}]", row.json);
    return is_among(name, row.attributes) && is_equal && (row.ops.empty() || is_among(op, row.ops));
  });
}

}  // namespace tolera::formats
