// The one decoder behind every layout: value = (level of the code - zero) x scale + bias.
#pragma once

#include <optional>
#include <vector>

#include "core/tensor_source.h"

namespace tolera::quantised {

struct Decoding {
  TensorSource codes;          // one for each value, of any real dtype, with at least one axis
  std::vector<float> table{};  // if set, the codes are u8 and stand for these levels
  float fixed_zero = 0;        // in addition to `zeros`

  // These three have one shape, with an entry for each block. A scale may itself be decoded().
  TensorSource scales;
  std::optional<TensorSource> zeros{};
  std::optional<TensorSource> biases{};
  bool divides = false;  // by the scale

  Dims block;  // along each axis, how many values share a scale; the last block may be partial
  // If set, it gives the block of each position along the last axis. Every entry is in range, and there are no biases.
  std::vector<int32_t> group_index{};
};

// The values, as f32. It reads only the codes and scales of the box that is asked for.
TensorSource decoded(Decoding decoding);

}  // namespace tolera::quantised
