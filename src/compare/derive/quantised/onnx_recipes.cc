// The quantised operations of ONNX and ONNX Runtime.
#include <algorithm>
#include <cmath>

#include "compare/derive/quantised/recipes.h"
#include "core/layout.h"

namespace tolera::quantised {
namespace {

// The option reduce_range leaves one bit of eight unused, and the file does not record it.
constexpr int kReducedRangeBits = 7;

int bits_of_onnx_codes(const TensorSource& codes) {
  if (codes.encoding) return codes.encoding->name.ends_with('2') ? 2 : 4;
  return size_of(codes.dtype) == 1 ? bits_in_use(codes, kReducedRangeBits) : 8 * size_of(codes.dtype);
}

double largest_magnitude_of(const TensorSource& tensor) {
  double largest = 0;
  find_value(tensor, [&](double value) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    return false;
  });
  return largest;
}

// A bias has the scales of the sums that it is added to, so its 32 bits say nothing of its steps. It is described as
// one group, with as many levels as its coarsest scale gives it.
Weight as_coarse_as_its_scales(Weight weight) {
  constexpr int kMostBits = 24;  // as many as the decoded values have
  const double step = largest_magnitude_of(weight.decoding.scales);
  const TensorSource values = decoded(std::move(weight.decoding));
  const double levels = step > 0 ? 2 * largest_magnitude_of(values) / step : 0;
  return {
      .name = weight.name,
      .levels = Levels::symmetric(std::min(std::ilogb(std::max(levels, 4.0)), kMostBits)),
      .decoding = {.codes = values, .scales = filled(Dims::filled(values.shape.size(), 1), 1), .block = values.shape},
      .shape = weight.shape,
      .may_be_calibrated = false};
}

int bits_of_packed_codes(const QuantisationRecipe& recipe, const Parts& parts) {
  const int64_t bits = number_in(recipe, "bits").value_or(4);
  if (bits != 2 && bits != 4 && bits != 8) unknown_layout("{} with {} bits", recipe.kind, bits);
  if (parts.codes().dtype != DType::kU8) broken("its codes are {}, but u8 is needed", parts.codes().dtype);
  return static_cast<int>(bits);
}

// Older files have flat scales and zero points.
TensorSource part_in_rows(const Parts& parts, std::string_view ending, std::string_view role, DTypeSet dtypes,
                          const Dims& shape) {
  const TensorSource& part = parts.get(ending, role, dtypes);
  return part.shape == Dims{element_count(shape)} ? reshaped(part, shape) : parts.get(ending, role, dtypes, shape);
}

// Blocks along the last axis, whose zero points are packed as the codes are, unless they are floats.
Weight packed_onnx_weight(const Parts& parts, const TensorSource& codes, int bits, int64_t size) {
  Weight weight = unscaled_weight("ONNX", codes, bits);
  Decoding& decoding = weight.decoding;
  decoding.block = Dims::filled(codes.shape.size(), 1);
  decoding.block.back() = std::min(size, codes.shape.back());
  Dims grid = codes.shape;
  const int64_t blocks = grid.back() = ceil_div(grid.back(), decoding.block.back());
  decoding.scales = part_in_rows(parts, "scales", "scale", kFloats, grid);
  const TensorSource* const zeros = parts.find("zero_points");
  const auto middle = static_cast<float>(1 << (bits - 1));
  if (zeros == nullptr) {
    decoding.fixed_zero = middle;
    return weight;
  }
  const Packing packing{bits};
  if (zeros->dtype == DType::kU8) grid.back() = packing.words_for(blocks, DType::kU8);
  decoding.zeros = part_in_rows(parts, "zero_points", "zero point", kFloats | DType::kU8, grid);
  if (zeros->dtype == DType::kU8) decoding.zeros = unpacked(*decoding.zeros, packing, blocks);
  parts.settle_symmetry(weight, "zero_points", middle);
  return weight;
}

Weight onnx_weight_in_blocks(const QuantisationRecipe& recipe, const Parts& parts, std::optional<int64_t> size) {
  const TensorSource& codes = parts.codes();
  const int bits = bits_of_onnx_codes(codes);
  Weight weight = unscaled_weight("ONNX", codes, bits);
  weight.may_be_calibrated = bits <= 4;
  const bool is_unsigned = (kWideUnsigned | DType::kU8).contains(codes.dtype);
  const Dims block = block_along(weight.decoding.codes.shape, parts.get("scales", "scale", kAllDTypes),
                                 number_in(recipe, "axis").value_or(1), size);
  add_scales_and_zeros(parts, weight, block, "scales", "zero_points", is_unsigned ? std::ldexp(1, bits - 1) : 0);
  if (is_unsigned && !weight.decoding.zeros) weight.levels.kind = Levels::Kind::kOffset;
  return weight;
}

constexpr int64_t kDefaultGatherBlock = 128;

}  // namespace

Weight describe_onnx_linear(const QuantisationRecipe& recipe, const Parts& parts) {
  const std::optional<int64_t> size = number_in(recipe, "block_size");
  Weight weight = onnx_weight_in_blocks(recipe, parts, size == 0 ? std::nullopt : size);
  if (parts.find("global_scale") != nullptr) parts.add_global_scale(weight, "global_scale", false);
  const bool is_wide = is_integral(parts.codes().dtype) && size_of(parts.codes().dtype) > 2;
  return is_wide ? as_coarse_as_its_scales(std::move(weight)) : weight;
}

// The codes are [N, blocks, bytes], and the weight is [K, N], as the MatMul had it.
Weight describe_onnx_nbits(const QuantisationRecipe& recipe, const Parts& parts) {
  const int bits = bits_of_packed_codes(recipe, parts);
  const int64_t inputs = number_in(recipe, "K").value_or(0), outputs = number_in(recipe, "N").value_or(0);
  const int64_t size = number_in(recipe, "block_size").value_or(0);
  const Dims& stored = parts.codes().shape;
  const int64_t row_bytes = stored.size() < 2 ? 0 : element_count(stored) / stored[0];
  const int64_t fields = row_bytes * 8 / bits;
  const bool fits = size > 0 && inputs > 0 && inputs <= fields && fields % size == 0 && fields - inputs < size;
  if (!fits || stored[0] != outputs) {
    broken("its codes have the shape {}, which does not fit its node's K={}, N={}, bits={} and block_size={}", stored,
           inputs, outputs, bits, size);
  }
  // The last block of a row is filled up.
  const TensorSource codes = unpacked(reshaped(parts.codes(), {outputs, row_bytes}), {bits}, inputs);
  Weight weight = packed_onnx_weight(parts, codes, bits, size);
  Decoding& decoding = weight.decoding;
  parts.add_group_index(decoding, "groups");
  if (!decoding.group_index.empty()) unknown_layout("MatMulNBits with a g_idx that reorders its rows");
  decoding.codes = transposed(decoding.codes);
  decoding.scales = transposed(decoding.scales);
  if (decoding.zeros) decoding.zeros = transposed(*decoding.zeros);
  std::swap(decoding.block[0], decoding.block[1]);
  return weight;
}

// Codes of u8 are packed along the last axis.
Weight describe_onnx_gather(const QuantisationRecipe& recipe, const Parts& parts) {
  const int64_t size = number_in(recipe, "block_size").value_or(kDefaultGatherBlock);
  const TensorSource& stored = parts.codes();
  if (stored.encoding) return onnx_weight_in_blocks(recipe, parts, size);
  require_matrix(stored);
  const int bits = bits_of_packed_codes(recipe, parts);
  const int64_t axis = number_in(recipe, "axis").value_or(1);
  if (axis != -1 && axis != stored.shape.size() - 1)
    unknown_layout("{} of u8 in blocks along axis {}", recipe.kind, axis);
  if (size < 1) broken("its block_size is {}", size);
  return packed_onnx_weight(parts, unpacked(stored, {bits}, stored.shape.back() * 8 / bits), bits, size);
}

}  // namespace tolera::quantised
