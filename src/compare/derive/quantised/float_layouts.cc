// Codes of one byte each, and floats of four bits.
#include "compare/derive/quantised/json_tree.h"
#include "compare/derive/quantised/layouts.h"
#include "core/layout.h"
#include "core/words.h"

namespace tolera::quantised {
namespace {

constexpr int64_t kMxGroup = 32;
constexpr int64_t kNvGroup = 16;
constexpr DTypeSet kExponentDTypes{DType::kU8, DType::kF8E8M0};

// Codes that are stored as their own dtype, without their scales.
Weight byte_weight(const std::string& writer, const TensorSource& codes, int bits) {
  require_matrix(codes);
  if (is_integral(codes.dtype)) {
    return {fmt::format("{}int{}", writer, bits), Levels::symmetric(bits), {.codes = codes}};
  }
  const std::string_view kind = name_of(codes.dtype).substr(2);
  return {fmt::format("{}FP8 {}", writer, kind), Levels::floats(float_format(codes.dtype)), {.codes = codes}};
}

void add_nvfp4_scales(const Parts& parts, Weight& weight, std::string_view global, bool divides) {
  const TensorSource& scales = parts.get("_scale", "scale", kFloats | DType::kF8E4M3FN | DType::kU8);
  if (scales.shape.size() == 1 && size_of(scales.dtype) == 1) unknown_layout("NVFP4 with swizzled scales");
  if (parts.description().find("ComfyUI") != std::string::npos) unknown_layout("ComfyUI's NVFP4, with swizzled scales");
  parts.add_scales(weight.decoding, "_scale", scales.dtype, parts.scheme->block.value_or(Dims{1, kNvGroup}));
  if (scales.dtype == DType::kU8) weight.decoding.scales = retyped(weight.decoding.scales, DType::kF8E4M3FN);
  parts.add_global_scale(weight, global, divides);
}

void refuse_modelopt_variants(const Scheme& scheme) {
  constexpr std::string_view kKnown =
      "fp8 fp8_per_channel_per_token fp8_pb_wo mxfp8 nvfp4 w4a16_nvfp4 w4a8_nvfp4_fp8 mixed_precision";
  if (scheme.method != "modelopt" || scheme.format.empty() || is_among(scheme.format, kKnown)) return;
  unknown_layout("ModelOpt's quant_algo '{}'", scheme.format);
}

}  // namespace

Weight describe_bytes(const Parts& parts) {
  const Scheme& scheme = *parts.scheme;
  refuse_modelopt_variants(scheme);
  const bool is_float = !is_integral(parts.codes().dtype);
  parts.require_format("dense int-quantized float-quantized naive-quantized mxfp8-quantized");
  if (scheme.is_float == !is_float) {
    broken("its codes are {}, but the config says that they are {}", parts.codes().dtype,
           is_float ? "integers" : "floats");
  }
  if (is_float || scheme.bits > 8) parts.require_bits(8);
  const bool is_compressed = scheme.method == "compressed-tensors";
  Weight weight = byte_weight(is_compressed ? "compressed-tensors " : "", parts.codes(), scheme.bits.value_or(8));

  // ModelOpt's group_size is that of its other layers.
  const bool takes_block = scheme.method != "modelopt";
  parts.add_scales(weight.decoding, parts.scale_ending, kScaleDTypes, takes_block ? scheme.block : std::nullopt);
  weight.has_power_scales = scheme.has_power_scales;
  parts.add_group_index(weight.decoding, "_g_idx");
  if (scheme.is_symmetric == false || parts.find("_zero_point") != nullptr) {
    weight.decoding.zeros = parts.get("_zero_point", "zero point", kAllDTypes - kComplex, weight.decoding.scales.shape);
    parts.settle_symmetry(weight, "_zero_point", 0);
  }
  return weight;
}

Weight describe_packed_fp4(const Parts& parts) {
  const std::string& format = parts.scheme->format;
  const bool is_stated = is_among(format, "nvfp4-pack-quantized mxfp4-pack-quantized");
  parts.require_format("nvfp4-pack-quantized mxfp4-pack-quantized");
  parts.require_bits(4);
  const bool has_exponents = kExponentDTypes.contains(parts.get("_scale", "scale", kAllDTypes).dtype);
  const bool is_mx = is_stated ? format.starts_with("mx") : has_exponents && parts.find("_global_scale") == nullptr;
  Weight weight = fp4_weight(is_mx ? "compressed-tensors MXFP4" : "compressed-tensors NVFP4", parts.codes());
  if (is_mx) {
    parts.add_scales(weight.decoding, "_scale", kExponentDTypes, parts.scheme->block.value_or(Dims{1, kMxGroup}));
  } else if (has_exponents) {
    unknown_layout("compressed-tensors' NVFP4 with scales that are not f8e4m3fn");
  } else {
    add_nvfp4_scales(parts, weight, "_global_scale", true);
  }
  return weight;
}

Weight describe_modelopt_fp4(const Parts& parts) {
  refuse_modelopt_variants(*parts.scheme);
  if (is_among(parts.scheme->format, "fp8 fp8_per_channel_per_token fp8_pb_wo mxfp8")) {
    broken("it is stored as floats of 4 bits, but the config says '{}'", parts.scheme->format);
  }
  const TensorSource* const scales = parts.find("_scale");
  const bool looks_so = parts.find("_scale_2") != nullptr || scales == nullptr || scales->dtype == DType::kF8E4M3FN;
  if (parts.scheme->method.empty() && !looks_so) ambiguous("what its u8 codes stand for");
  Weight weight = fp4_weight("ModelOpt NVFP4", parts.codes());
  add_nvfp4_scales(parts, weight, "_scale_2", false);
  return weight;
}

// The experts of an FP8 model may be MXFP4. The config's tiles are those of its other weights.
Weight describe_fp4_experts(const Parts& parts) {
  if (parts.scheme->method.empty()) ambiguous(fmt::format("what its {} codes stand for", parts.codes().dtype));
  Weight weight = fp4_weight("MXFP4", parts.codes());
  parts.add_scales(weight.decoding, parts.scale_ending, kScaleDTypes, Dims{1, kMxGroup});
  return weight;
}

// The codes are [experts, outputs, groups, 16], and the weight is [experts, inputs, outputs].
Weight describe_gpt_oss(const Parts& parts) {
  const Dims& stored = parts.codes().shape;
  if (stored.size() < 3 || stored.back() != kMxGroup / 2) {
    broken("its codes have the shape {}, which does not end in groups of 16 bytes", stored);
  }
  Dims shape = front_dims(stored, stored.size() - 1);
  const TensorSource scales = parts.get("_scales", "scale", kExponentDTypes, shape);
  shape.back() *= stored.back();
  Weight weight = fp4_weight("MXFP4", reshaped(parts.codes(), shape));
  weight.decoding.codes = transposed(weight.decoding.codes);
  weight.decoding.scales = transposed(retyped(scales, DType::kF8E8M0));
  weight.decoding.block = Dims::filled(shape.size(), 1);
  weight.decoding.block.end()[-2] = kMxGroup;
  return weight;
}

Weight describe_torchao(const Parts& parts) {
  const std::string json = parts.description();
  const JsonTree about = json.empty() ? JsonTree() : parse_json_object(json, "its entry in the file's metadata");
  const std::string type = about["_type"].text();
  if (!type.empty() && !is_among(type, "Int8Tensor Float8Tensor IntxUnpackedToInt8Tensor")) {
    unknown_layout("torchao's {}", type);
  }
  if (!(kFloat8Codes | DType::kI8).contains(parts.codes().dtype)) {
    unknown_layout("torchao's codes of {}", parts.codes().dtype);
  }
  for (const std::string_view ending :
       {"_weight_act_pre_scale", "_weight_scale_and_zero", "_weight_per_tensor_scale"}) {
    if (parts.find(ending) != nullptr) unknown_layout("torchao's weights with '{}'", parts.label(ending));
  }
  const std::string target = about["_data"]["target_dtype"]["_data"].text();
  const bool is_narrow = is_among(target, "int1 int2 int3 int4 int5 int6 int7");
  Weight weight = byte_weight("torchao ", parts.codes(), is_narrow ? target.back() - '0' : 8);

  std::optional<Dims> block = about["_data"]["block_size"].sizes();
  if (block && block->size() != parts.codes().shape.size()) broken("its block_size {} does not fit its codes", *block);
  parts.add_scales(weight.decoding, "_weight_scale", kFloats, block);
  const std::vector<JsonTree>& names = about["_tensor_data_names"].members;
  if (parts.find("_weight_zero_point") != nullptr || std::ranges::count(names, "zero_point", &JsonTree::content) > 0) {
    weight.decoding.zeros = parts.get("_weight_zero_point", "zero point", kIntegers, weight.decoding.scales.shape);
    parts.settle_symmetry(weight, "_weight_zero_point", 0);
  }
  return weight;
}

}  // namespace tolera::quantised
