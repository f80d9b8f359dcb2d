// What the formats and settings of the two sides say about the way in which their weights are stored.
#pragma once

#include "compare/pairing/links.h"
#include "core/tensor_set.h"
#include "tolera/report.h"

namespace tolera::pairing {

struct Model {
  enum class Format { kOther, kGguf, kOnnx };

  Model(const TensorSet& actual, const TensorSet& expected);
  static Format format_of(const TensorSet& set);

  // Whether one side is GGUF or ONNX, which have names of their own, and the other is not the same.
  bool changes_format() const { return formats[kActual] != formats[kExpected]; }
  bool is_only(int side, Format format) const { return formats[side] == format && changes_format(); }
  // Whether either side has one of these types, which spaces separate.
  bool is_among_types(std::string_view words) const;

  std::array<Format, 2> formats;
  std::array<const SettingsFile*, 2> configs;
  std::array<std::string, 2> types;  // GGUF's architecture, or a config's model_type
  int64_t heads = 0;                 // 0 if it is not known
  int64_t key_heads = 0;
  int64_t width = 0;  // of the input of attention, once a fused QKV has shown it
};

// Allows for what converters do besides moving values: adding 1 to Gemma's norms, computing RoPE factors, and storing
// the constants of a graph.
void apply_format_conventions(const Model& model, Links& links, std::vector<std::string>& hints);

// Of the tensors that have no partner, marks as extras those that an ONNX exporter may add or leave out.
void excuse_graph_leftovers(const Model& model, Links& links);

}  // namespace tolera::pairing
