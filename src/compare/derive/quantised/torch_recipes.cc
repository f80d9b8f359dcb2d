// PyTorch's quantised tensors, and the tensor subclasses of torchao.
#include <bit>
#include <cmath>

#include "compare/derive/quantised/layouts.h"
#include "compare/derive/quantised/recipes.h"
#include "core/layout.h"
#include "core/words.h"

namespace tolera::quantised {
namespace {

std::string text_in(const QuantisationRecipe& recipe, std::string_view key) {
  const auto found = recipe.texts.find(key);
  return found == recipe.texts.end() ? "" : found->second;
}

// Narrow integers are kept in i8. Each class has its own way to say so.
int bits_of_torchao_codes(const QuantisationRecipe& recipe) {
  const std::string target = text_in(recipe, "target_dtype");
  if (is_among(target, "int1 int2 int3 int4 int5 int6 int7")) return target.back() - '0';
  if (number_in(recipe, "reduce_range") == 1) return 7;
  const auto levels = static_cast<uint64_t>(number_in(recipe, "quant_max").value_or(INT8_MAX)) -
                      static_cast<uint64_t>(number_in(recipe, "quant_min").value_or(INT8_MIN));
  if (levels < 1 || levels > UINT8_MAX) broken("its quant_min and quant_max do not fit its codes");
  return static_cast<int>(std::bit_width(levels));
}

}  // namespace

// Whoever made it chose the scale, so the codes may fill any part of their range.
Weight describe_torch_quantised(const QuantisationRecipe& recipe, const Parts& parts) {
  const TensorSource& codes = parts.codes();
  Weight weight = unscaled_weight("PyTorch", codes, bits_in_use(codes, 2));
  weight.may_be_calibrated = false;
  const Dims block = block_along(weight.decoding.codes.shape, parts.get("scale", "scale", kFloats),
                                 number_in(recipe, "axis").value_or(0));
  add_scales_and_zeros(parts, weight, block, "scale", "zero_point", codes.dtype == DType::kU8 ? 128 : 0);
  return weight;
}

Weight describe_torchao_affine(const QuantisationRecipe& recipe, const Parts& parts) {
  // ZeroPointDomain.FLOAT, whose zero points are added after the scales.
  if (number_in(recipe, "zero_point_domain") == 2) unknown_layout("torchao's zero points in the float domain");
  if (number_in(recipe, "transposed") == 1) unknown_layout("torchao's transposed {}", recipe.kind);
  if (size_of(parts.codes().dtype) != 1) unknown_layout("torchao's codes of {}", parts.codes().dtype);
  Weight weight = unscaled_weight("torchao", parts.codes(), bits_of_torchao_codes(recipe));
  const std::optional<Dims> block = numbers_in(recipe, "block_size");
  if (!block) broken("it has no block_size");
  add_scales_and_zeros(parts, weight, *block, "scale", "zero_point", 0);
  return weight;
}

Weight describe_torchao_microscaled(const QuantisationRecipe& recipe, const Parts& parts) {
  if (number_in(recipe, "is_swizzled_scales") == 1) unknown_layout("torchao's {} with swizzled scales", recipe.kind);
  const bool is_mx = recipe.kind == "MXTensor";
  const std::string elements = is_mx ? text_in(recipe, "elem_dtype") : "float4_e2m1fn_x2";
  const bool is_packed = elements == "float4_e2m1fn_x2";
  if (is_packed ? parts.codes().dtype != DType::kU8 : !kFloat8Codes.contains(parts.codes().dtype)) {
    unknown_layout("torchao's {} with codes of {}", recipe.kind, parts.codes().dtype);
  }
  require_matrix(parts.codes());
  Weight weight = is_packed ? fp4_weight(is_mx ? "torchao MXFP4" : "torchao NVFP4", parts.codes())
                            : unscaled_weight("torchao", parts.codes(), 8);
  Dims block = Dims::filled(parts.codes().shape.size(), 1);
  block.back() = number_in(recipe, "block_size").value_or(0);
  add_scales_and_zeros(parts, weight, block, "scale", "", 0);
  if (parts.find("per_tensor_scale") != nullptr) parts.add_global_scale(weight, "per_tensor_scale", false);
  return weight;
}

// The scales are codes of 8 bits in turn, around their mean.
Weight describe_torchao_nf4(const QuantisationRecipe& recipe, const Parts& parts) {
  const Dims shape = numbers_in(recipe, "shape").value_or(Dims());
  const bool has_sizes = std::ranges::all_of(shape, [](int64_t length) { return length > 0; });
  const int64_t count = has_sizes ? checked_byte_count(DType::kU8, shape).value_or(0) : 0;
  const int64_t size = number_in(recipe, "block_size").value_or(0);
  const int64_t outer_size = number_in(recipe, "scaler_block_size").value_or(0);
  const TensorSource& codes = parts.codes();
  if (codes.dtype != DType::kU8 || codes.shape.size() != 1 || 2 * codes.shape[0] != count || size < 1 ||
      outer_size < 1 || count % size != 0 || count / size % outer_size != 0) {
    broken("its codes of {} {} do not fit its shape {} and its block sizes", codes.dtype, codes.shape, shape);
  }
  const Dims outer_grid{count / size / outer_size};
  const std::vector<double> levels = values_of(parts.get("nf4", "table of levels", kFloats - DType::kF64, {16}));
  const std::vector<float> table(levels.begin(), levels.end());
  if (!std::ranges::all_of(table, [](float level) { return std::isfinite(level); })) {
    broken("its table of levels 'nf4' holds NaN or Inf");
  }
  const double mean = values_of(parts.get("scaler_mean", "mean scale", kFloats - DType::kF64, {1})).front();
  const TensorSource scales = decoded({.codes = parts.get("quantized_scalers", "scale", DType::kI8, {count / size}),
                                       .scales = parts.get("quantization_factor", "second scale", kFloats, outer_grid),
                                       .biases = filled(outer_grid, static_cast<float>(mean)),
                                       .divides = true,
                                       .block = {outer_size}});
  return {.name = "torchao nested NF4",
          .levels = Levels::of_table(table),
          .decoding = {.codes = unpacked(codes, {4, Packing::Order::kHighFirst}, count),
                       .table = table,
                       .scales = scales,
                       .block = {size}},
          .inner_scale_dtype = DType::kF32,
          .shape = shape,
          .may_be_calibrated = false};
}

}  // namespace tolera::quantised
