#include "compare/pairing/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compare/derive/incremented.h"
#include "compare/pairing/rope_factors.h"
#include "compare/views/sample.h"
#include "core/boxes.h"
#include "core/dtypes.h"
#include "core/layout.h"
#include "core/number.h"
#include "core/words.h"

namespace tolera::pairing {
namespace {

constexpr std::string_view kHeadKeys = "attention.head_count num_attention_heads n_head n_heads";
constexpr std::string_view kKeyHeadKeys =
    "attention.head_count_kv num_key_value_heads num_kv_heads n_head_kv n_kv_heads";
constexpr double kMostHeads = 1 << 20;
// These multiply by 1 + weight in transformers, and by the weight in llama.cpp.
constexpr std::string_view kTypesWithOffsetNorms = "gemma gemma2 gemma3 gemma-embedding nemotron qwen3next";

const SettingsFile* settings_of_model(const TensorSet& set, SettingsFile::Kind kind) {
  const auto found = std::ranges::find_if(set.settings_files, [&](const SettingsFile& file) {
    return file.kind == kind && (kind == SettingsFile::Kind::kGguf || file.prefix.empty());
  });
  return found == set.settings_files.end() ? nullptr : &*found;
}

// Of the first value that has one of the keys after `prefix`.
const OtherValue* value_named(const SettingsFile& file, std::string_view keys, std::string_view prefix = "") {
  const auto found = std::ranges::find_if(file.values, [&](const OtherValue& own) {
    return own.name.starts_with(prefix) && is_among(std::string_view(own.name).substr(prefix.size()), keys);
  });
  return found == file.values.end() ? nullptr : &*found;
}

int64_t head_count_in(const OtherValue* value) {
  const double count = value != nullptr && value->numbers.size() == 1 ? to_double(value->numbers[0].value) : 0;
  return count >= 1 && count <= kMostHeads ? static_cast<int64_t>(count) : 0;
}

// Falcon has one head of keys, whatever else its config says.
bool is_multi_query(const SettingsFile& file) {
  const auto is_set = [&](std::string_view key) {
    const OtherValue* const value = value_named(file, key);
    return value != nullptr && value->json == "true";
  };
  return is_set("multi_query") && !is_set("new_decoder_architecture");
}

// An exporter stores shapes, scalars, masks and tables of positions beside the weights.
bool is_graph_constant(const Member& member) {
  const TensorSource& tensor = *member.source;
  const std::string& name = member.name.key;
  if (name.ends_with("weight") || name.ends_with("bias") || tensor.encoding) return false;
  if (element_count(tensor.shape) <= 1 || tensor.dtype == DType::kBool || tensor.dtype == DType::kI64) return true;
  // A table that is broadcast over the batch is no matrix or kernel.
  return is_generated(name) && tensor.shape.size() > 2 && tensor.shape[0] == 1 && name.find("Conv") == name.npos;
}

bool is_bias_of_zeros(const Member& member) {
  constexpr int64_t kLongestBias = 1 << 20;
  const TensorSource& tensor = *member.source;
  const bool is_bias = member.name.key.ends_with("bias") && tensor.shape.size() == 1 && tensor.shape[0] > 0;
  if (!is_bias || member.is_left_out || tensor.is_faulty() || tensor.shape[0] > kLongestBias) return false;
  return std::ranges::all_of(values_in(*tensor.open(tensor.shape), whole_box(tensor.shape)),
                             [](double value) { return value == 0; });
}

void add_one_to_norms(const Model& model, int side, Links& links, std::vector<std::string>& hints) {
  int64_t count = 0;
  for (size_t number = 0; number < links.side(side).size(); ++number) {
    const Member& member = links.side(side)[number];
    // The gated norm of Qwen3-Next has no offset.
    const std::string& name = member.name.key;
    if (member.partner || !name.ends_with("norm.weight") || name.ends_with("linear_attn.norm.weight")) continue;
    links.substitute(side, number, incremented(*member.source));
    ++count;
  }
  if (count == 0) return;
  hints.push_back(fmt::format("1 was added to {} norms of {}, as GGUF stores them so for '{}'", count,
                              side == kActual ? "actual" : "expected", model.types[1 - side]));
}

void check_rope_factors(const SettingsFile* config, int side, size_t number, Links& links) {
  Member computed = links.side(side)[number];
  std::optional<TensorSource> factors = config != nullptr ? rope_factors_like(*computed.source, *config) : std::nullopt;
  if (!factors) return links.mark_extra(side, number, "RoPE factors, which no config accounts for");
  const size_t other = links.add(1 - side, std::move(computed));
  links.substitute(1 - side, other, std::move(*factors));
  links.join_by_name(side == kActual ? number : other, side == kActual ? other : number);
}

}  // namespace

Model::Format Model::format_of(const TensorSet& set) {
  if (settings_of_model(set, SettingsFile::Kind::kGguf) != nullptr) return Format::kGguf;
  return !set.nodes.empty() && set.nodes.front().language == "ONNX" ? Format::kOnnx : Format::kOther;
}

Model::Model(const TensorSet& actual, const TensorSet& expected)
    : formats{format_of(actual), format_of(expected)},
      configs{settings_of_model(actual, SettingsFile::Kind::kConfig),
              settings_of_model(expected, SettingsFile::Kind::kConfig)} {
  for (const SettingsFile::Kind kind : {SettingsFile::Kind::kGguf, SettingsFile::Kind::kConfig}) {
    for (const int side : kSides) {
      const SettingsFile* const file = settings_of_model(side == kActual ? actual : expected, kind);
      if (file == nullptr) continue;
      const OtherValue* const type = value_named(*file, "general.architecture model_type");
      if (types[side].empty() && type != nullptr && type->json.size() > 2)
        types[side] = type->json.substr(1, type->json.size() - 2);
      if (heads > 0) continue;
      const std::string prefix = kind == SettingsFile::Kind::kGguf ? types[side] + "." : "";
      heads = head_count_in(value_named(*file, kHeadKeys, prefix));
      const OtherValue* const of_keys = value_named(*file, kKeyHeadKeys, prefix);
      key_heads = is_multi_query(*file) ? 1 : of_keys != nullptr ? head_count_in(of_keys) : heads;
      if (key_heads == 0) heads = 0;
    }
  }
  if (heads == 0) key_heads = 0;
}

bool Model::is_among_types(std::string_view words) const {
  return is_among(types[kActual], words) || is_among(types[kExpected], words);
}

void apply_format_conventions(const Model& model, Links& links, std::vector<std::string>& hints) {
  for (const int side : kSides) {
    const bool is_gguf = model.is_only(side, Model::Format::kGguf);
    if (is_gguf && is_among(model.types[side], kTypesWithOffsetNorms)) add_one_to_norms(model, 1 - side, links, hints);
    for (size_t number = 0; number < links.side(side).size(); ++number) {
      const Member& member = links.side(side)[number];
      if (is_gguf && !member.partner && is_rope_factors(member.name.key)) {
        check_rope_factors(model.configs[1 - side], side, number, links);
      } else if (model.is_only(side, Model::Format::kOnnx) && is_graph_constant(member)) {
        links.mark_extra(side, number, "the constants of an ONNX graph");
      }
    }
  }
}

void excuse_graph_leftovers(const Model& model, Links& links) {
  const auto shape_of = [](const Member& own) {
    return std::vector(own.source->shape.begin(), own.source->shape.end());
  };
  for (const int side : kSides) {
    if (model.formats[1 - side] != Model::Format::kOnnx) continue;
    // Where the other graph has one of the same shape left, a constant has changed.
    std::set<std::vector<int64_t>> shapes_left;
    for (const Member& member : links.side(1 - side)) {
      if (!member.partner && !member.whole) shapes_left.insert(shape_of(member));
    }
    for (size_t number = 0; number < links.side(side).size(); ++number) {
      const Member& member = links.side(side)[number];
      if (!links.is_free(side, number)) continue;
      if (model.changes_format()) {
        if (is_bias_of_zeros(member)) links.mark_extra(side, number, "biases of zeros, which an exporter leaves out");
      } else if ((!member.extra_kind.empty() || is_graph_constant(member)) && !shapes_left.contains(shape_of(member))) {
        links.mark_extra(side, number, "these constants of its graph");
      }
    }
  }
}

}  // namespace tolera::pairing
