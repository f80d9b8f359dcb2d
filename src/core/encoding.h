// Quantised and sub-byte data. A reader hands out the decoded values; this says how near the truth they can be.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/dtypes.h"
#include "tolera/dims.h"

namespace tolera {

// The values that a code can stand for, before its group's scale.
struct Levels {
  enum class Kind {
    kSymmetric,  // evenly spaced, on both sides of zero
    kOffset,     // evenly spaced, with a zero point or a bias for each group
    kFloats,     // those of `format`
    kTable,      // those of `table`
  };

  static Levels symmetric(int bits) { return {.kind = Kind::kSymmetric, .bits = bits}; }
  static Levels with_offset(int bits) { return {.kind = Kind::kOffset, .bits = bits}; }
  static Levels floats(const FloatFormat& format) { return {.kind = Kind::kFloats, .format = format}; }
  static Levels e2m1() { return floats({1, 0, 6}); }
  // In any order.
  static Levels of_table(std::vector<float> table) { return {.kind = Kind::kTable, .table = std::move(table)}; }

  Kind kind = Kind::kSymmetric;
  int bits = 0;
  FloatFormat format{};
  std::vector<float> table{};
};

// Which values share a scale.
struct Groups {
  // A group's size along the last axes; along any others it is 1. Groups at the far edges may be partial. For a weight
  // [N, K] that is {g} for groups in a row, {K} for rows, {g, 1} for groups in a column, {128, 128} for tiles, and
  // {N, K} for a single scale.
  Dims extent;
  // The groups are runs of extent.back() values of the flattened tensor, so they go on from one row into the next.
  bool is_flat = false;
  // If set, it gives the group of each position along `indexed_axis`, as g_idx does. It may be called from any thread.
  std::function<std::vector<int64_t>()> index{};
  int indexed_axis = -1;  // counted from the end
};

// A weight whose scales are stored apart from its codes.
struct ScaledCodes {
  std::string name;  // such as "GPTQ int4"
  Levels levels;
  Groups groups;
  DType scale_dtype = DType::kF32;  // kF8E8M0 for powers of two
  // The scales are themselves quantised, under a second scale: a global one as in NVFP4, or as in nested NF4.
  bool has_second_scale = false;
  bool may_be_calibrated = true;  // by GPTQ, AWQ or the like
};

struct Encoding {
  enum class Grid {
    kIntegers,   // they have no rounding
    kFloats,     // each value stands alone, in `format`
    kSymmetric,  // a group's levels span its largest magnitude, on both sides of zero
    kOffset,     // they span its values, and zero
    kCodebook,   // as kSymmetric, but only some combinations of levels exist
    kScaled,     // `scaled` describes it
  };
  // With an importance matrix, a quantiser fits each scale to the values that matter, and may give up the others.
  enum class Fit { kNever, kPossible, kFitted };

  std::string_view name;
  Grid grid = Grid::kIntegers;
  double typical_error = 0;  // the rel_l2 of normally distributed values
  FloatFormat format{};

  // Groups and blocks are runs along the last axis. A group has one scale, which is a multiple of its block's.
  int group = 1;
  int block = 1;
  double steps = 0;           // across a group's span
  double scale_steps = 0;     // across a block's largest span, for the scales of its groups; 0 if they are exact
  double relative_error = 0;  // what uneven levels add, as a share of each value
  double least_value = 0;     // a smaller block may be lost, since its scale underflows
  Fit fit = Fit::kNever;

  const ScaledCodes* scaled = nullptr;

  bool has_scales() const { return group > 1 || scaled != nullptr; }
};

// For a row of a table, which outlives every tensor.
inline std::shared_ptr<const Encoding> lasting(const Encoding& encoding) {
  return {std::shared_ptr<const Encoding>(), &encoding};
}

std::shared_ptr<const Encoding> encoding_of(ScaledCodes codes);

// Of a tensor whose axis i is the encoded tensor's axis `order[i]`. Null if its groups cannot be described.
std::shared_ptr<const Encoding> permuted(const std::shared_ptr<const Encoding>& encoding, const Dims& order);

// Whether one quantiser, with the same settings, may have written both.
bool are_alike(const Encoding& a, const Encoding& b);

}  // namespace tolera
