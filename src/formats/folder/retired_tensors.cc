#include "formats/folder/retired_tensors.h"

#include <algorithm>

namespace tolera::formats {
namespace {

struct RetiredTensor {
  std::string_view ending;
  int rank;
};

// Causal masks and their fills, ranges of positions, RoPE's frequencies, and a table that T5 never used.
constexpr RetiredTensor kRetiredTensors[] = {
    {"attn.bias", 4},           {"attention.bias", 4},
    {".masked_bias", 0},        {"embeddings.position_ids", 2},
    {"rotary_emb.inv_freq", 1}, {"decoder.block.0.layer.1.EncDecAttention.relative_attention_bias.weight", 2},
};

bool is_config_of_transformers(const SettingsFile& file) {
  return file.kind == SettingsFile::Kind::kConfig &&
         std::ranges::count(file.values, "model_type", &OtherValue::name) > 0;
}

}  // namespace

void mark_retired_tensors(TensorSet& folder) {
  if (std::ranges::none_of(folder.settings_files, is_config_of_transformers)) return;
  for (TensorSource& tensor : folder.tensors) {
    const auto fits = [&](const RetiredTensor& row) {
      return tensor.name.ends_with(row.ending) && tensor.shape.size() == row.rank;
    };
    if (std::ranges::any_of(kRetiredTensors, fits)) tensor.extra_kind = "tensors that transformers no longer loads";
  }
}

}  // namespace tolera::formats
