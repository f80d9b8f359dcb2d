#include "compare/run/config_settings.h"

#include <charconv>

#include "compare/run/setting_names.h"
#include "core/number.h"
#include "core/words.h"

namespace tolera {
namespace {

constexpr double kUsualRopeBase = 10000;

// What transformers once wrote into configs, and now leaves out or keeps in generation_config.json.
constexpr std::string_view kRetiredKeys =
    "max_length min_length do_sample early_stopping num_beams num_beam_groups diversity_penalty temperature top_k "
    "top_p typical_p repetition_penalty length_penalty no_repeat_ngram_size encoder_no_repeat_ngram_size bad_words_ids "
    "num_return_sequences output_scores return_dict_in_generate forced_bos_token_id forced_eos_token_id "
    "forced_decoder_ids remove_invalid_values exponential_decay_length_penalty suppress_tokens begin_suppress_tokens "
    "chunk_size_feed_forward is_encoder_decoder is_decoder add_cross_attention tie_encoder_decoder tf_legacy_loss "
    "num_hidden_layers sliding_window_pattern backbone use_timm_backbone use_pretrained_backbone";
// No version of transformers leaves these out of a model that has them.
constexpr std::string_view kLastingKeys =
    "hidden_act rms_norm_eps attn_logit_softcapping final_logit_softcapping query_pre_attn_scalar logit_scale "
    "attention_multiplier embedding_multiplier residual_multiplier logits_scaling num_experts_per_tok";
constexpr std::string_view kTextScope = "text_config.";
// llama.cpp derives these if they are missing.
constexpr std::string_view kDerivedGgufKeys =
    "vocab_size attention.key_length attention.value_length rope.dimension_count rope_theta";

// A key of GGUF, and those that configs have for it.
constexpr std::pair<const char*, std::array<const char*, 5>> kKeysInConfigs[] = {
    {"rope_theta", {"rope_theta"}},
    {"rope_scaling.rope_type", {"rope_scaling.rope_type"}},
    {"rope_scaling.factor", {"rope_scaling.factor"}},
    {"rope_scaling.original_max_position_embeddings", {"rope_scaling.original_max_position_embeddings"}},
    {"sliding_window", {"sliding_window"}},
    {"attention.layer_norm_rms_epsilon",
     {"rms_norm_eps", "norm_eps", "norm_epsilon", "layer_norm_epsilon", "layer_norm_eps"}},
    {"attention.layer_norm_epsilon", {"layer_norm_epsilon", "layer_norm_eps", "norm_epsilon", "norm_eps"}},
    {"attention.head_count", {"num_attention_heads", "n_head", "n_heads", "num_heads"}},
    {"attention.head_count_kv", {"num_key_value_heads", "n_kv_heads"}},
};

std::optional<double> number_in(const NamedSetting* setting) {
  if (setting == nullptr || setting->value->numbers.size() != 1) return std::nullopt;
  return to_double(setting->value->numbers[0].value);
}

struct ModelSettings {
  explicit ModelSettings(const SettingsFile& file) : list(file), is_gguf(file.kind == SettingsFile::Kind::kGguf) {
    if (file.prefix.empty()) type = "unnamed";
    for (const OtherValue& value : file.values) {
      if (is_among(value.name, "general.architecture model_type _class_name")) type = value.json;
      if (!is_among(value.name, "transformers_version _diffusers_version")) continue;
      const char* next = value.json.data();
      const char* const end = next + value.json.size();
      for (int& number : version) next = std::from_chars(std::min(next + 1, end), end, number).ptr;
    }
  }

  std::optional<double> number_beside(const NamedSetting& setting, const char* leaf) const {
    return number_in(list.find(std::string(setting.scope()) + leaf));
  }

  SettingList list;
  bool is_gguf;
  std::string type;              // empty for a file that is no model's config
  std::array<int, 3> version{};  // of the transformers that wrote it; the oldest did not say
};

// Whether a model that has this setting attends differently from any that lacks it.
bool changes_attention(const NamedSetting& setting, const ModelSettings& owner, bool is_gained) {
  if (setting.leaf() == "rope_theta") return number_in(&setting) != kUsualRopeBase;
  if (setting.leaf() != "sliding_window") return is_rope_scaling(setting);
  const auto context = owner.number_beside(setting, owner.is_gguf ? "context_length" : "max_position_embeddings");
  return is_gained || !context || number_in(&setting) < context;
}

// Some multimodal configs once had the language model's settings at the top, and then in both places.
bool has_moved_inwards(const std::string& key, const SettingList& owner, const SettingList& other) {
  const std::string inner = std::string(kTextScope) + key;
  return other.find(inner) != nullptr && (!owner.has_scope(kTextScope) || owner.find(inner) != nullptr);
}

// For a setting that has moved inwards, or that a config gives in two spellings which contradict each other.
const NamedSetting* distant_partner(const std::string& key, const SettingList& other) {
  const bool is_flat_there = key.starts_with(kTextScope) && !other.has_scope(kTextScope);
  return other.find(is_flat_there ? key.substr(kTextScope.size()) : key);
}

class ConfigPair {
 public:
  ConfigPair(const SettingsFile& actual, const SettingsFile& expected, SettingJudge& judge)
      : actual_(actual), expected_(expected), judge_(judge) {}

  void compare() {
    for (Partners<NamedSetting> pair : pair_settings(actual_.list, expected_.list)) {
      const NamedSetting& own = pair.either();
      const bool is_in_actual = pair.actual != nullptr;
      if (!pair.has_both()) {
        const SettingList& owner = (is_in_actual ? actual_ : expected_).list;
        const SettingList& other = (is_in_actual ? expected_ : actual_).list;
        if (has_moved_inwards(own.key, owner, other)) continue;
        (is_in_actual ? pair.expected : pair.actual) = distant_partner(own.key, other);
      }
      const SettingPair values = values_of(pair, actual_.is_gguf ? own.name : own.file->prefix + own.key);
      const bool counts = pair.has_both() || counts_alone(own, is_in_actual);
      counts ? judge_.compare(values) : judge_.note_lone_in_config(values);
    }
  }

  void compare_gguf_with_config(bool has_rope_factors) {
    const ModelSettings& gguf = actual_.is_gguf ? actual_ : expected_;
    const ModelSettings& config = actual_.is_gguf ? expected_ : actual_;
    if (gguf.type == R"("clip")") return;  // only the model's image encoder
    const std::string scope = config.list.has_scope(kTextScope) ? std::string(kTextScope) : "";
    // GGUF keeps some kinds of scaling as tensors of factors. Dynamic scaling changes nothing within the context.
    const NamedSetting* const scaling = config.list.find(scope + "rope_scaling.rope_type");
    const std::string_view kinds_outside =
        has_rope_factors ? R"("dynamic" "llama3" "longrope" "su" "proportional")" : R"("dynamic")";
    const bool scaling_is_metadata = scaling == nullptr || !is_among(scaling->value->json, kinds_outside) ||
                                     (!has_rope_factors && gguf.list.find("rope_scaling.rope_type") != nullptr);
    for (const auto& [key, keys_in_config] : kKeysInConfigs) {
      const NamedSetting* in_gguf = gguf.list.find(key);
      if (in_gguf == nullptr && std::string_view(key) == "attention.head_count_kv")
        in_gguf = gguf.list.find("attention.head_count");
      // llama.cpp runs latent attention with one head of keys and values, whatever the config says.
      if (std::string_view(key) == "attention.head_count_kv" && gguf.list.find("attention.key_length_mla") != nullptr)
        continue;
      const NamedSetting* in_config = nullptr;
      for (const char* const leaf : keys_in_config) {
        if (in_config == nullptr && leaf != nullptr) in_config = config.list.find(scope + leaf);
      }
      if (!scaling_is_metadata && std::string_view(key).starts_with("rope_scaling.")) continue;
      // An inner config leaves out its defaults.
      if (in_config == nullptr && (in_gguf == nullptr || !scope.empty())) continue;
      compare_across(actual_.is_gguf ? Partners<NamedSetting>{in_gguf, in_config}
                                     : Partners<NamedSetting>{in_config, in_gguf});
    }
  }

 private:
  bool has_one_type() const { return !actual_.type.empty() && actual_.type == expected_.type; }

  bool counts_alone(const NamedSetting& setting, bool is_gained) const {
    const ModelSettings& owner = is_gained ? actual_ : expected_;
    const ModelSettings& other = is_gained ? expected_ : actual_;
    // Later versions write out defaults that earlier ones left unsaid: of an inner config, nearly any.
    const bool may_be_default = other.version < owner.version;
    if (may_be_default && !setting.scope().empty()) return is_rope_scaling(setting);
    if (changes_attention(setting, owner, is_gained) || setting.leaf() == "use_rslora") return true;
    const std::string_view leaf = setting.leaf();
    if (leaf == "rope_scaling.original_max_position_embeddings") {
      const auto implied = other.number_beside(setting, "original_max_position_embeddings");
      const char* const context = other.is_gguf ? "context_length" : "max_position_embeddings";
      if (number_in(&setting) == (implied ? implied : other.number_beside(setting, context))) return false;
    }
    if (!has_one_type()) return false;
    // The first configs of T5 name no activation, and mean ReLU.
    if (is_among(leaf, "feed_forward_proj dense_act_fn") && !other.list.has_scope("feed_forward_proj")) {
      return setting.value->json != R"("relu")";
    }
    if (is_gained) return !may_be_default && (leaf.starts_with("rope_scaling.") || leaf == "partial_rotary_factor");
    if (owner.is_gguf) return !setting.key.starts_with("tokenizer.") && !is_among(leaf, kDerivedGgufKeys);
    if (may_be_default) return is_among(leaf, kLastingKeys);
    if (other.version == owner.version) return true;
    const bool is_default_label = leaf.starts_with("LABEL_") || setting.value->json.starts_with("\"LABEL_");
    const bool is_usual_tie = leaf == "tie_word_embeddings" && setting.value->json == "true";
    return !is_among(leaf, kRetiredKeys) && !is_default_label && !is_usual_tie;
  }

  void compare_across(const Partners<NamedSetting>& pair) {
    const NamedSetting& own = pair.either();
    const bool is_gained = pair.actual != nullptr;
    // GGUF may have a number for each layer, which a config gives in other ways.
    const bool counts = is_gained && pair.expected != nullptr
                            ? pair.actual->value->numbers.size() == pair.expected->value->numbers.size()
                            : changes_attention(own, is_gained ? actual_ : expected_, is_gained && actual_.is_gguf);
    if (counts) judge_.compare(values_of(pair, own.name));
  }

  ModelSettings actual_;
  ModelSettings expected_;
  SettingJudge& judge_;
};

}  // namespace

void compare_configs(const SettingsFile& actual, const SettingsFile& expected, SettingJudge& judge) {
  ConfigPair(actual, expected, judge).compare();
}

void compare_gguf_with_config(const SettingsFile& actual, const SettingsFile& expected,
                              std::span<const TensorSource> gguf_tensors, SettingJudge& judge) {
  const auto holds_factors = [](const TensorSource& tensor) {
    return tensor.name.ends_with("rope_freqs.weight") || tensor.name.ends_with("rope_factors_long.weight");
  };
  ConfigPair(actual, expected, judge).compare_gguf_with_config(std::ranges::any_of(gguf_tensors, holds_factors));
}

}  // namespace tolera
