// Integers that are packed into words: compressed-tensors, GPTQ, AWQ and MLX.
#include <fmt/ranges.h>

#include <algorithm>

#include "compare/derive/quantised/layouts.h"
#include "compare/derive/quantised/limits.h"
#include "core/layout.h"
#include "core/words.h"

namespace tolera::quantised {
namespace {

constexpr int kMostBits = 8;

int stated_bits(const Scheme& scheme) {
  if (*scheme.bits > kMostBits) broken("it is stored as packed codes, but the config gives it {} bits", *scheme.bits);
  return *scheme.bits;
}

// The config's number of bits, or else the only one with which `count` fields fill a row of `words`.
int bits_of(const Scheme& scheme, const TensorSource& words, int64_t count) {
  if (scheme.bits) return stated_bits(scheme);
  std::vector<int> fitting;
  for (int bits = 1; bits <= kMostBits; ++bits) {
    if (Packing{bits}.words_for(count, words.dtype) == words.shape.back()) fitting.push_back(bits);
  }
  if (fitting.size() > 1) ambiguous("how many bits a code has");
  if (fitting.empty()) broken("no number of bits packs {} values into a row of {} words", count, words.shape.back());
  return fitting.front();
}

TensorSource unpacked_codes(const Parts& parts, const TensorSource& words, const Packing& packing, int64_t count) {
  const int64_t needed = packing.words_for(count, words.dtype);
  if (needed != words.shape.back()) {
    broken("its codes have the shape {}, but {} values of {} bits need {} words, not {}", parts.codes().shape, count,
           packing.bits, needed, words.shape.back());
  }
  return unpacked(words, packing, count);
}

int64_t fields_in_row(const TensorSource& words, int bits) {
  return words.shape.back() * 8 * size_of(words.dtype) / bits;
}

// compressed-tensors stores the weight's shape, or in a stack that of each expert.
std::optional<int64_t> stated_columns(const Parts& parts) {
  if (parts.find("_shape") == nullptr) return std::nullopt;
  const TensorSource& stored = parts.get("_shape", "shape", kIntegers | kFloats);
  const Dims& packed = parts.codes().shape;
  const int64_t experts = element_count(front_dims(packed, packed.size() - 2));
  const bool is_by_expert = packed.size() > 2 && stored.shape == Dims{experts, 2} && experts <= kMaxIndexedColumns;
  const std::vector<double> sizes =
      values_of(is_by_expert ? stored : parts.get("_shape", "shape", stored.dtype, {packed.size()}));
  const int rank = is_by_expert ? 2 : packed.size();
  const double columns = sizes.back();
  bool fits = columns >= 1 && columns <= static_cast<double>(kMaxElements);
  for (size_t i = 0; i < sizes.size(); ++i) {
    const int axis = static_cast<int>(i % rank) - rank;
    fits &= sizes[i] == (axis == -1 ? columns : static_cast<double>(packed.end()[axis]));
  }
  if (!fits) {
    broken("its shape '{}' says [{}], which does not fit its codes of {}", parts.label("_shape"),
           fmt::join(sizes.end() - rank, sizes.end(), ", "), packed);
  }
  return static_cast<int64_t>(columns);
}

// They are packed along the rows. Older versions left them signed and unpacked.
void add_packed_zeros(const Parts& parts, const Packing& packing, Decoding& decoding) {
  const Dims& grid = decoding.scales.shape;
  if (parts.get("_zero_point", "zero point", {DType::kI32, DType::kI8}).dtype == DType::kI8) {
    decoding.zeros = parts.get("_zero_point", "zero point", DType::kI8, grid);
    return;
  }
  Dims shape = grid;
  shape.end()[-2] = packing.words_for(grid.end()[-2], DType::kI32);
  const TensorSource words = parts.get("_zero_point", "zero point", DType::kI32, shape);
  decoding.zeros = transposed(unpacked(transposed(words), packing, grid.end()[-2]));
  decoding.fixed_zero = 0;
}

// GPTQ and AWQ store zero points even for symmetric codes.
Weight weight_with_zeros(std::string_view method, int bits, bool is_symmetric, TensorSource codes) {
  return {.name = fmt::format("{} int{}{}", method, bits, is_symmetric ? "" : " with zero points"),
          .levels = is_symmetric ? Levels::symmetric(bits) : Levels::with_offset(bits),
          .decoding = {.codes = std::move(codes)},
          .fixed_zero_point = is_symmetric ? std::optional(1 << (bits - 1)) : std::nullopt};
}

// They store everything as [inputs, outputs].
void add_transposed_scales(const Parts& parts, Decoding& decoding) {
  const TensorSource& stored = parts.get("scales", "scale", kFloats);
  const Dims& shape = decoding.codes.shape;
  const int64_t inputs = shape.back();
  const std::optional<Dims>& block = parts.scheme->block;
  if (!block) require_matrix(stored);
  const int64_t size = !block                        ? block_size_for(inputs, stored.shape.end()[-2])
                       : block->back() == kWholeAxis ? inputs
                                                     : std::min(block->back(), inputs);
  Dims grid = shape;
  grid.end()[-2] = ceil_div(inputs, size);
  grid.back() = shape.end()[-2];
  if (stored.shape != grid) {
    broken("its scale '{}' has the shape {}, but {} values in groups of {} need {}", parts.label("scales"),
           stored.shape, shape, size, grid);
  }
  decoding.scales = transposed(stored);
  decoding.block = Dims::filled(shape.size(), 1);
  decoding.block.back() = size;
}

TensorSource transposed_zeros(const Parts& parts, const Packing& packing) {
  Dims shape = parts.get("scales", "scale", kFloats).shape;
  const int64_t outputs = shape.back();
  shape.back() = packing.words_for(outputs, parts.codes().dtype);
  return transposed(unpacked(parts.get("qzeros", "zero point", parts.codes().dtype, shape), packing, outputs));
}

// Version 1 stores each zero point less one. Its writers subtract from whole words, so a zero point of 0 borrows from
// its neighbour; where fields cross words, they subtract from each.
Packing packing_of_zeros(int bits, bool is_version_1) {
  if (!is_version_1) return {bits};
  if (8 % bits != 0) return {.bits = bits, .added_to_fields = 1};
  return {.bits = bits, .order = Packing::Order::kWholeWords, .added_to_words = ~uint64_t{0} / ((1U << bits) - 1)};
}

bool is_gptq_version_1(const Parts& parts, int bits) {
  const Scheme& scheme = *parts.scheme;
  if (scheme.method.empty()) {
    // Symmetric codes have their zero in the middle, so the stored value tells the version.
    const TensorSource zeros = transposed_zeros(parts, {bits});
    for (const int lowered : {1, 0}) {
      if (!find_value(zeros, [&](double zero) { return zero != (1 << (bits - 1)) - lowered; })) return lowered == 1;
    }
    ambiguous("whether its zero points are stored as in 'gptq' or as in 'gptq_v2'");
  }
  if (is_among(scheme.format, "gptq_v2 auto_round auto_round:gptqmodel")) return false;
  if (scheme.format.empty() || is_among(scheme.format, "gptq auto_round:auto_gptq")) return true;
  unknown_layout("{}'s format '{}'", scheme.method == "gptq" ? "GPTQ" : scheme.method, scheme.format);
}

struct MlxMode {
  std::string_view word;
  std::string_view name;
  int bits;
  int64_t group;
  DType scale_dtype;
};
constexpr MlxMode kMlxFloatModes[] = {{"mxfp4", "MLX MXFP4", 4, 32, DType::kF8E8M0},
                                      {"nvfp4", "MLX NVFP4", 4, 16, DType::kF8E4M3FN},
                                      {"mxfp8", "MLX MXFP8", 8, 32, DType::kF8E8M0}};

Weight describe_mlx_floats(const Parts& parts, const MlxMode& mode) {
  parts.require_bits(mode.bits);
  Weight weight = fp4_weight(std::string(mode.name), parts.codes());
  if (mode.bits == 8) {
    weight.levels = Levels::floats(float_format(DType::kF8E4M3FN));
    weight.decoding = {.codes =
                           retyped(unpacked(parts.codes(), {8}, fields_in_row(parts.codes(), 8)), DType::kF8E4M3FN)};
  }
  if (parts.find("biases") != nullptr)
    broken("it has '{}', which the mode {} does not use", parts.label("biases"), mode.word);
  parts.add_scales(weight.decoding, "scales", DType::kU8, parts.scheme->block.value_or(Dims{1, mode.group}));
  weight.decoding.scales = retyped(weight.decoding.scales, mode.scale_dtype);
  return weight;
}

// The bits and the size of a group, where only one of MLX's choices gives a group so many bits.
std::pair<int, int64_t> mlx_affine_sizes(int64_t bits_in_group) {
  std::vector<std::pair<int, int64_t>> fitting;
  for (const int bits : {2, 3, 4, 5, 6, 8}) {
    for (const int64_t group : {32, 64, 128}) {
      if (bits * group == bits_in_group) fitting.emplace_back(bits, group);
    }
  }
  if (fitting.size() != 1) ambiguous("how many bits a code has");
  return fitting.front();
}

}  // namespace

Weight describe_packed_integers(const Parts& parts) {
  const Scheme& scheme = *parts.scheme;
  parts.require_format("pack-quantized");
  if (scheme.is_float == true) broken("its codes are packed integers, but the config says that they are floats");
  const TensorSource& words = parts.codes();
  require_matrix(words);
  const std::optional<int64_t> stated = stated_columns(parts);
  if (!stated && !scheme.bits) ambiguous("how many bits a code has");
  const int64_t columns = stated ? *stated : fields_in_row(words, stated_bits(scheme));
  Packing packing{bits_of(scheme, words, columns)};
  // Older versions let no field cross a word.
  const Packing older{packing.bits, Packing::Order::kWholeWords};
  const auto fits = [&](const Packing& way) { return way.words_for(columns, words.dtype) == words.shape.back(); };
  if (!fits(packing) && fits(older)) packing = older;

  Weight weight{.name = fmt::format("compressed-tensors int{}", packing.bits),
                .levels = Levels::symmetric(packing.bits),
                .decoding = {.codes = unpacked_codes(parts, words, packing, columns),
                             .fixed_zero = static_cast<float>(1 << (packing.bits - 1))},
                .variant = packing.order == older.order ? "whole words" : ""};
  parts.add_scales(weight.decoding, "_scale", kFloats, scheme.block);
  parts.add_group_index(weight.decoding, "_g_idx");
  if (scheme.is_symmetric == false || parts.find("_zero_point") != nullptr) {
    const float middle = weight.decoding.fixed_zero;
    add_packed_zeros(parts, packing, weight.decoding);
    parts.settle_symmetry(weight, "_zero_point", middle - weight.decoding.fixed_zero);
  }
  return weight;
}

Weight describe_gptq(const Parts& parts) {
  const Scheme& scheme = *parts.scheme;
  // An unknown format has other shapes, so it is refused first.
  if (!scheme.method.empty()) is_gptq_version_1(parts, 0);
  require_matrix(parts.codes());
  const TensorSource words = transposed(parts.codes());
  const TensorSource& zeros = parts.get("qzeros", "zero point", words.dtype);
  require_matrix(zeros);
  const int bits = bits_of(scheme, zeros, parts.codes().shape.back());
  // GPTQModel stores the other widths in bit planes.
  if (bits != 3 && 8 % bits != 0 && scheme.method != "auto-round") unknown_layout("GPTQ with {} bits", bits);
  const TensorSource* const index = parts.find("g_idx");
  // Only g_idx shows that the last word is not full.
  const bool has_length = index != nullptr && index->shape.size() == 1 && index->shape[0] <= kMaxElements &&
                          Packing{bits}.words_for(index->shape[0], words.dtype) == words.shape.back();
  const int64_t inputs = has_length ? index->shape[0] : fields_in_row(words, bits);
  const int64_t outputs = words.shape.end()[-2];
  if (zeros.shape.back() != Packing{bits}.words_for(outputs, zeros.dtype)) {
    broken("its zero point '{}' has the shape {}, which does not fit {} outputs of {} bits", parts.label("qzeros"),
           zeros.shape, outputs, bits);
  }
  // Without a config, only symmetric codes can be decoded.
  Weight weight = weight_with_zeros("GPTQ", bits, scheme.is_symmetric.value_or(scheme.method.empty()),
                                    unpacked_codes(parts, words, {bits}, inputs));
  add_transposed_scales(parts, weight.decoding);
  const bool is_version_1 = is_gptq_version_1(parts, bits);
  weight.decoding.zeros = transposed_zeros(parts, packing_of_zeros(bits, is_version_1));
  parts.add_group_index(weight.decoding, "g_idx");
  // The version is no part of the encoding: one quantisation has the same values in both.
  weight.variant = is_version_1 ? "gptq" : "gptq_v2";
  return weight;
}

bool is_awq(const Parts& parts) {
  const Scheme& scheme = *parts.scheme;
  if (scheme.method == "auto-round") return scheme.format.find("awq") != scheme.format.npos;
  if (!scheme.method.empty()) return scheme.method == "awq";
  // AWQ packs its codes along the outputs, and GPTQ along the inputs.
  const Dims& shape = parts.codes().shape;
  const auto has_columns = [&](std::string_view ending, int64_t times) {
    const TensorSource* const part = parts.find(ending);
    return part != nullptr && !part->shape.empty() && !shape.empty() && part->shape.back() == times * shape.back();
  };
  return has_columns("scales", 8) || (has_columns("qzeros", 1) && !has_columns("scales", 1));
}

Weight describe_awq(const Parts& parts) {
  const Scheme& scheme = *parts.scheme;
  if (scheme.method == "awq" && !scheme.format.empty() && scheme.format != "gemm") {
    unknown_layout("AWQ's version '{}'", scheme.format);
  }
  const TensorSource& words = parts.codes();
  if (words.dtype != DType::kI32) unknown_layout("AWQ with codes in {}", words.dtype);
  require_matrix(words);
  parts.require_bits(4);
  const Packing packing{4, Packing::Order::kInterleaved};
  Weight weight = weight_with_zeros("AWQ", 4, scheme.is_symmetric == true,
                                    transposed(unpacked(words, packing, fields_in_row(words, 4))));
  add_transposed_scales(parts, weight.decoding);
  weight.decoding.zeros = transposed_zeros(parts, packing);
  weight.variant = "gemm";
  return weight;
}

Weight describe_mlx(const Parts& parts) {
  const Scheme& scheme = *parts.scheme;
  const TensorSource& words = parts.codes();
  require_matrix(words);
  const TensorSource& scales = parts.get("scales", "scale", kFloats | DType::kU8);
  const int64_t bits_in_group = fields_in_row(words, 1) / (scales.shape.empty() ? 1 : scales.shape.back());
  for (const MlxMode& mode : kMlxFloatModes) {
    const bool looks_so = scales.dtype == DType::kU8 && bits_in_group == mode.bits * mode.group;
    if (scheme.method.empty() ? looks_so : scheme.format == mode.word) return describe_mlx_floats(parts, mode);
  }
  if (!scheme.format.empty() && scheme.format != "affine") unknown_layout("MLX's mode '{}'", scheme.format);
  const auto [bits, group] = scheme.bits && scheme.block ? std::pair(stated_bits(scheme), scheme.block->back())
                                                         : mlx_affine_sizes(bits_in_group);
  Weight weight{.name = fmt::format("MLX int{}", bits),
                .levels = Levels::with_offset(bits),
                .decoding = {.codes = unpacked_codes(parts, words, {bits}, fields_in_row(words, bits))}};
  parts.add_scales(weight.decoding, "scales", kFloats, Dims{1, group});
  weight.decoding.biases = parts.get("biases", "offset", kFloats, weight.decoding.scales.shape);
  return weight;
}

}  // namespace tolera::quantised
