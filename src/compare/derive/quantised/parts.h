// The stored tensors of one weight, and the checks that the layouts share. What fails a check is a Fault.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compare/derive/quantised/config.h"
#include "compare/derive/quantised/decoder.h"
#include "compare/derive/quantised/fault.h"
#include "compare/derive/quantised/packing.h"
#include "core/dtypes.h"
#include "core/encoding.h"

namespace tolera::quantised {

inline constexpr DTypeSet kFloat8Codes = kFloat8s - DType::kF8E8M0;
// A u8 scale is the exponent of a power of two.
inline constexpr DTypeSet kScaleDTypes = kFloats | DTypeSet{DType::kF8E8M0, DType::kU8};

// What a layout makes of the parts.
struct Weight {
  std::string name;  // such as "GPTQ int4"; the size of the groups is added
  Levels levels;
  Decoding decoding;
  // For scales that are decoded under a second scale, the dtype in which they are stored.
  std::optional<DType> inner_scale_dtype{};
  std::optional<Dims> shape{};    // of a weight whose codes are flat
  bool has_power_scales = false;  // they are powers of two, whatever their dtype
  bool may_be_calibrated = true;
  // What the config makes every zero point. The stored ones decode the weight, so this only explains a failure.
  std::optional<int> fixed_zero_point{};
  // Settings that the name does not show, but that give the same bytes another meaning.
  std::string variant{};
};

// It points into a TensorSet. A part goes by the ending of its name, as in the layout's row.
struct Parts {
  const TensorSource* stored_codes = nullptr;
  std::vector<std::pair<std::string_view, const TensorSource*>> others;
  std::string prefix;  // what messages put before an ending: the "weight" of "weight_scale"
  const Scheme* scheme = nullptr;
  std::string_view scale_ending{};  // for a function that serves several rows

  const TensorSource& codes() const { return *stored_codes; }
  // The JSON that the file has on the weight, or an empty string.
  std::string description() const;
  const TensorSource* find(std::string_view ending) const;
  std::string label(std::string_view ending) const { return prefix + std::string(ending); }

  // `role` is such as "scale". The part must be there, with one of these dtypes.
  const TensorSource& get(std::string_view ending, std::string_view role, DTypeSet dtypes) const;
  // The same, in this shape. Axes of size 1 may be missing or added.
  TensorSource get(std::string_view ending, std::string_view role, DTypeSet dtypes, const Dims& shape) const;

  // Sets the scales and the block of a decoding that has its codes. `block` is that of the last two axes, where the
  // layout or the config gives it; otherwise the shapes must tell it.
  void add_scales(Decoding& decoding, std::string_view ending, DTypeSet dtypes, const std::optional<Dims>& block) const;
  // Puts the scales under a second scale, which is one number for each matrix.
  void add_global_scale(Weight& weight, std::string_view ending, bool divides) const;
  // Sets the group of each column, if a part gives it and the order is not the natural one.
  void add_group_index(Decoding& decoding, std::string_view ending) const;
  // For a weight that has zero points. If all are `middle` it is symmetric, and it must be if the config says so.
  void settle_symmetry(Weight& weight, std::string_view ending, double middle) const;

  // The config's number of bits, which must be that of the codes.
  void require_bits(int bits) const;
  // If the config is that of compressed-tensors, its format must be one of these, which are separated by spaces.
  void require_format(std::string_view formats) const;
};

void require_matrix(const TensorSource& codes);

// "groups of 128", for a block that has an entry for each axis of the shape.
std::string block_text(const Dims& block, const Dims& shape);

// The size of the blocks that cut an axis into `count`: an exact share of it, or a power of two.
int64_t block_size_for(int64_t length, int64_t count);

// Two E2M1 floats in each byte, low first, without their scales.
Weight fp4_weight(std::string name, const TensorSource& packed);

}  // namespace tolera::quantised
