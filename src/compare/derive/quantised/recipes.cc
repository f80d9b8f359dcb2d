#include "compare/derive/quantised/recipes.h"

#include <algorithm>
#include <cmath>

#include "compare/derive/quantised/layouts.h"
#include "compare/derive/quantised/limits.h"
#include "core/layout.h"
#include "core/words.h"

namespace tolera::quantised {
namespace {

// The blocks are decoded already, under their own scales. There is a second scale for each matrix.
Weight describe_gguf_nvfp4(const QuantisationRecipe& /*recipe*/, const Parts& parts) {
  constexpr int64_t kGroup = 16;
  require_matrix(parts.codes());
  Dims grid = parts.codes().shape, block = Dims::filled(grid.size(), 1);
  block.back() = kGroup;
  grid.back() = ceil_div(grid.back(), kGroup);
  Weight weight{"NVFP4", Levels::e2m1(), {.codes = parts.codes(), .scales = filled(grid, 1), .block = block}};
  parts.add_global_scale(weight, "scale", false);
  weight.inner_scale_dtype = DType::kF8E4M3FN;
  return weight;
}

struct RecipeKind {
  std::string_view kinds;
  std::string_view codes;  // their role
  std::string_view roles;  // all others that may occur
  Weight (*describe)(const QuantisationRecipe& recipe, const Parts& parts);
};

constexpr RecipeKind kRecipeKinds[] = {
    {"DequantizeLinear MatMulInteger ConvInteger DynamicQuantizeMatMul MatMulIntegerToFloat QAttention QLinearMatMul "
     "QGemm QLinearAdd QLinearMul QLinearConv",
     "codes", "scales zero_points global_scale", describe_onnx_linear},
    {"MatMulNBits", "codes", "scales zero_points groups", describe_onnx_nbits},
    {"GatherBlockQuantized", "codes", "scales zero_points", describe_onnx_gather},
    {"NVFP4", "blocks", "scale", describe_gguf_nvfp4},
    {"quantized", "int_repr", "scale zero_point", describe_torch_quantised},
    {"Int8Tensor Float8Tensor IntxUnpackedToInt8Tensor", "qdata", "scale zero_point", describe_torchao_affine},
    {"PlainAQTTensorImpl QDQTensorImpl", "int_data", "scale zero_point", describe_torchao_affine},
    {"Float8AQTTensorImpl", "float8_data", "scale", describe_torchao_affine},
    {"MXTensor NVFP4Tensor", "qdata", "scale per_tensor_scale", describe_torchao_microscaled},
    {"NF4Tensor", "quantized_data", "quantized_scalers quantization_factor scaler_mean nf4", describe_torchao_nf4},
};

// Subclasses that leave the values to the one in an attribute.
constexpr std::pair<std::string_view, std::string_view> kWrappingKinds[] = {
    {"LinearActivationQuantizedTensor", "original_weight_tensor"},
    {"AffineQuantizedTensor", "tensor_impl"},
};

std::string_view last_word_of(std::string_view key) { return key.substr(key.rfind('.') + 1); }

// Codes that span a part of their range mostly show that within the first few.
constexpr double kShareOfFullRange = 0.6;

}  // namespace

Weight describe_recipe(const QuantisationRecipe& recipe) {
  std::string kind = recipe.kind, prefix;
  for (const auto& [wrapper, attribute] : kWrappingKinds) {
    const auto inner = recipe.texts.find(prefix + std::string(attribute));
    if (kind != wrapper || inner == recipe.texts.end()) continue;
    kind = inner->second;
    prefix = inner->first + '.';
  }
  const auto* const row = std::ranges::find_if(kRecipeKinds, [&](auto& each) { return is_among(kind, each.kinds); });
  if (row == std::end(kRecipeKinds)) unknown_layout("{:.200}", kind);

  static const Scheme kUnstated;
  Parts parts{.scheme = &kUnstated};
  for (const auto& [name, part] : recipe.parts) {
    if (!kind_of_bystander(name).empty()) continue;
    const std::string_view role = name.starts_with(prefix) ? std::string_view(name).substr(prefix.size()) : "";
    if (role == row->codes) {
      parts.stored_codes = &part;
    } else if (is_among(role, row->roles)) {
      parts.others.emplace_back(role, &part);
    } else {
      unknown_layout("{} with '{:.200}'", kind, name);
    }
  }
  if (parts.stored_codes == nullptr) broken("its codes '{}' are missing", row->codes);
  const int64_t count = element_count(parts.codes().shape);
  if (count == 0 || count > kMaxElements) unknown_layout("{} of the shape {}", kind, parts.codes().shape);
  return row->describe(recipe, parts);
}

std::optional<Dims> numbers_in(const QuantisationRecipe& recipe, std::string_view key) {
  const auto found = std::ranges::find_if(recipe.numbers, [&](auto& each) { return last_word_of(each.first) == key; });
  return found == recipe.numbers.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int64_t> number_in(const QuantisationRecipe& recipe, std::string_view key) {
  const std::optional<Dims> numbers = numbers_in(recipe, key);
  if (numbers && numbers->size() != 1) broken("its {} is {}, where one number is needed", key, *numbers);
  return numbers ? std::optional(numbers->back()) : std::nullopt;
}

Weight unscaled_weight(std::string_view writer, const TensorSource& codes, int bits) {
  Weight weight{fmt::format("{} int{}", writer, bits), Levels::symmetric(bits), {.codes = codes}};
  if (kFloat8Codes.contains(codes.dtype)) {
    weight.name = fmt::format("{} FP8 {}", writer, name_of(codes.dtype).substr(2));
    weight.levels = Levels::floats(float_format(codes.dtype));
  } else if (codes.encoding && codes.encoding->grid == Encoding::Grid::kFloats) {
    weight.name = fmt::format("{} {}", writer, codes.encoding->name);
    weight.levels = Levels::floats(codes.encoding->format);
  } else if (!(kIntegers | kWideUnsigned).contains(codes.dtype)) {
    unknown_layout("{}'s codes of {}", writer, codes.dtype);
  }
  if (codes.shape.empty()) {
    weight.decoding.codes = reshaped(codes, {1});
    weight.shape = Dims();
  }
  return weight;
}

int bits_in_use(const TensorSource& codes, int fewest) {
  const int bits = 8 * size_of(codes.dtype);
  if (!is_integral(codes.dtype) || bits <= fewest) return bits;
  const bool is_signed = (kIntegers - DType::kU8).contains(codes.dtype);
  double least = INFINITY, most = -INFINITY;
  const auto span = [&] { return is_signed ? 2 * std::max(-least, most) : most - least; };
  find_value(codes, [&](double code) {
    least = std::min(least, code);
    most = std::max(most, code);
    return span() >= std::ldexp(kShareOfFullRange, bits);
  });
  return std::clamp(std::ilogb(std::max(span(), 1.0) / kShareOfFullRange), fewest, bits);
}

Dims block_along(const Dims& shape, const TensorSource& scales, int64_t axis, std::optional<int64_t> size) {
  if (element_count(scales.shape) == 1 && !size) return shape;
  if (axis < -shape.size() || axis >= shape.size()) broken("its scales are for axis {} of {} values", axis, shape);
  if (size && *size < 1) broken("its block_size is {}", *size);
  const auto along = static_cast<int>(axis < 0 ? axis + shape.size() : axis);
  Dims block = size ? Dims::filled(shape.size(), 1) : shape;
  block[along] = std::min(size.value_or(1), shape[along]);
  return block;
}

void add_scales_and_zeros(const Parts& parts, Weight& weight, const Dims& block, std::string_view scales,
                          std::string_view zeros, double middle) {
  Decoding& decoding = weight.decoding;
  Dims grid = decoding.codes.shape;
  if (block.size() != grid.size() || std::ranges::any_of(block, [](int64_t size) { return size < 1; })) {
    broken("its block_size {} does not fit {} values", block, grid);
  }
  decoding.block = block;
  for (int axis = 0; axis < grid.size(); ++axis) {
    decoding.block[axis] = std::min(block[axis], grid[axis]);
    grid[axis] = ceil_div(grid[axis], decoding.block[axis]);
  }
  decoding.scales = parts.get(scales, "scale", kFloats | kFloat8s, grid);
  if (parts.find(zeros) == nullptr) return;
  const TensorSource& stored = parts.get(zeros, "zero point", kAllDTypes - kComplex);
  decoding.zeros = element_count(stored.shape) == 1 ? filled(grid, static_cast<float>(values_of(stored).front()))
                                                    : parts.get(zeros, "zero point", stored.dtype, grid);
  parts.settle_symmetry(weight, zeros, middle);
}

}  // namespace tolera::quantised
