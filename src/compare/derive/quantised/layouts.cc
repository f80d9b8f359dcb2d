#include "compare/derive/quantised/layouts.h"

#include "core/words.h"

namespace tolera::quantised {
namespace {

using Evidence = StoredLayout::Evidence;

constexpr DTypeSet kWordDTypes = kIntegers | kWideUnsigned;
constexpr DTypeSet kByteDTypes{DType::kI8, DType::kU8};

// Many quantisers, and many programs, keep a "scale" beside a "weight" of integers.
bool is_under_fp8_config(const Parts& parts) { return parts.scheme->method == "fp8"; }
// bitsandbytes may store its codes as any dtype, but only u8 shows by itself that it is codes.
bool has_other_parts_or_u8(const Parts& parts) { return !parts.others.empty() || parts.codes().dtype == DType::kU8; }

// The first row that fits is taken. One without a function is only recognised, so that it can be refused by name.
constexpr StoredLayout kStoredLayouts[] = {
    {"AWQ", "awq auto-round", "qweight", kWordDTypes, "weight", "scales qzeros", describe_awq, is_awq,
     Evidence::kCodesAlone},
    {"GPTQ", "gptq auto-round", "qweight", kWordDTypes, "weight", "scales qzeros g_idx", describe_gptq, nullptr,
     Evidence::kCodesAlone},
    {"compressed-tensors", "compressed-tensors", "_packed", DType::kI32, "", "_scale _zero_point _shape _g_idx",
     describe_packed_integers, nullptr, Evidence::kAnyPartOfWeight},
    {"compressed-tensors", "compressed-tensors", "_packed", DType::kU8, "", "_scale _global_scale _shape",
     describe_packed_fp4, nullptr, Evidence::kAnyPartOfWeight},
    {"FP8", "fp8 modelopt quark mxfp8", "", kFloat8Codes, "", "_scale_inv", describe_bytes, nullptr,
     Evidence::kAnyPartOfWeight},
    {"FP8", "fp8 compressed-tensors modelopt fbgemm_fp8 quark mxfp8", "", kFloat8Codes, "", "_scale _zero_point _g_idx",
     describe_bytes, nullptr, Evidence::kAnyPartOfWeight},
    {"ComfyUI FP8", "", "weight", kFloat8Codes, "weight", "scale_weight", describe_bytes},
    {"Mistral FP8", "", "weight", kFloat8Codes, "weight", "qscale_weight", describe_bytes},
    {"DeepSeek FP8", "fp8", "weight", kFloat8Codes, "weight", "scale", describe_bytes},
    {"DeepSeek FP4", "fp8", "weight", kByteDTypes, "weight", "scale", describe_fp4_experts, is_under_fp8_config},
    {"FP4", "fp8", "", kByteDTypes, "", "_scale_inv", describe_fp4_experts, nullptr, Evidence::kAnyPartOfWeight},
    {"compressed-tensors", "compressed-tensors", "", DType::kI8, "", "_scale _zero_point _g_idx", describe_bytes,
     nullptr, Evidence::kAnyPartOfWeight},
    {"ModelOpt", "modelopt", "", DType::kU8, "", "_scale _scale_2", describe_modelopt_fp4, nullptr,
     Evidence::kAnyPartOfWeight},
    {"gpt-oss", "mxfp4", "_blocks", DType::kU8, "", "_scales", describe_gpt_oss, nullptr, Evidence::kAnyPartOfWeight},
    {"MLX", "mlx", "weight", DType::kU32, "weight", "scales biases", describe_mlx},
    {"bitsandbytes", "bitsandbytes", "", kFloats | kByteDTypes, "",
     ".absmax .quant_map .nested_absmax .nested_quant_map .quant_state.bitsandbytes__nf4 "
     ".quant_state.bitsandbytes__fp4",
     describe_bitsandbytes_4bit, has_other_parts_or_u8, Evidence::kAnyPartOfWeight},
    {"bitsandbytes", "bitsandbytes", "weight", DType::kI8, "weight", "SCB weight_format", describe_bitsandbytes_int8},
    {"torchao", "torchao", "_weight_qdata", kAllDTypes, "weight",
     "_weight_scale _weight_zero_point _weight_act_pre_scale _weight_scale_and_zero _weight_per_tensor_scale",
     describe_torchao, nullptr, Evidence::kCodesAlone, false},

    {"Marlin", "", "B", DType::kI32, "weight", "s", nullptr},
    {"Marlin 2:4", "", "B_24", DType::kI32, "weight", "s B_meta", nullptr},
    {"compressed-tensors' sparse bitmask", "", "compressed", kAllDTypes, "weight", "bitmask", nullptr},
    {"EXL2", "", "q_weight", DType::kI32, "weight", "q_scale q_scale_max q_groups q_invperm", nullptr},
    {"EXL3", "", "trellis", DType::kI16, "weight", "suh svh su sv", nullptr},
    {"HQQ", "", "W_q", kWordDTypes, "weight", "scale zero", nullptr},
    {"AQLM", "", "codes", kWordDTypes, "weight", "codebooks", nullptr},
    {"Quanto", "", "weight._data", kByteDTypes | kFloat8Codes, "weight", "weight._scale", nullptr},
    {"Quanto", "", "weight._data._data", kWordDTypes, "weight", "weight._scale weight._shift", nullptr},
};

// By the last part of a name. Each has a kind of its own, since a side that has one need not have the others.
constexpr std::pair<std::string_view, std::string_view> kBystanders[] = {
    {"input_scale", "the scales of inputs"},
    {"scale_input", "ComfyUI's scales of inputs"},
    {"activation_scale qscale_act", "the scales of activations"},
    {"input_global_scale", "the global scales of inputs"},
    {"input_scale_ub", "the bounds of input scales"},
    {"input_zero_point", "the zero points of inputs"},
    {"output_scale", "the scales of outputs"},
    {"output_zero_point", "the zero points of outputs"},
    {"k_scale v_scale kv_scale", "the scales of the KV cache"},
    {"k_zero_point v_zero_point", "the zero points of the KV cache"},
    {"q_scale prob_scale", "the scales of attention"},
    {"_weight_act_quant_scale _weight_act_quant_zero_point act_quant_scale act_quant_zero_point act_per_tensor_scale",
     "torchao's scales of inputs"},
    {"scaled_fp8 comfy_quant", "ComfyUI's marks of quantisation"},
};

}  // namespace

std::span<const StoredLayout> stored_layouts() { return kStoredLayouts; }

std::string_view kind_of_bystander(std::string_view name) {
  std::string_view last = name.substr(name.find_last_of(".:") + 1);
  // Stacked experts have no module for each projection: "down_proj_input_scale".
  constexpr std::string_view kProjection = "_proj_";
  if (const size_t at = last.rfind(kProjection); at != last.npos) last.remove_prefix(at + kProjection.size());
  for (const auto& [names, kind] : kBystanders) {
    if (is_among(last, names)) return kind;
  }
  return {};
}

}  // namespace tolera::quantised
