#include "compare/run/setting_names.h"

#include "core/number.h"
#include "core/text.h"
#include "core/words.h"

namespace tolera {
namespace {

// Nothing under these counts. The last is Paddle's table of generated names.
constexpr std::string_view kStorageKeys =
    "architectures model_type auto_map auto_mapping use_cache return_dict output_attentions output_hidden_states "
    "gradient_checkpointing attn_implementation cache_implementation reference_compile torchscript use_bfloat16 "
    "quantization quantization_config compression_config task_specific_params log_history inference_mode "
    "target_modules device pin_memory cudnn_enable cudnn_enabled stash_type image_processor_type "
    "feature_extractor_type js_config versions time_elapsed local_rank master_port __version__ "
    "structuredtoparametername@@";
// The last word of a key. The second kind is provenance only if it is no number, as batch_size_per_device is.
constexpr std::string_view kProvenanceWords = "version versions dtype date datetime timestamp runtime elapsed pid";
constexpr std::string_view kProvenanceWordsOfTexts =
    "name path dir dirpath directory folder file filename checkpoint url host hostname device class author user commit "
    "revision hash sha uuid created saved at time";
// A bare "time" may be that of a simulation.
constexpr std::string_view kKindsOfDuration = "wall train training eval total elapsed epoch step run cpu";
constexpr double kEarliestUnixTime = 1e9;
// A text in a checkpoint with such a word in its key says what the model computes.
constexpr std::string_view kWordsOfTextSettings = "act activation approximate nonlinearity pooling rope";
// A number under a key with such a word was chosen, and is often far smaller than any tolerance.
constexpr std::string_view kWordsOfChosenNumbers =
    "config cfg args hparams hyper groups eps epsilon lr lrs rope theta decay";

// GGUF's keys follow the architecture's name.
constexpr std::string_view kGgufStorageSections = "general split quantize imatrix";
constexpr std::pair<std::string_view, std::string_view> kOtherSpellings[] = {
    {"rotary_emb_base global_rope_theta rope.freq_base rope_scaling.rope_theta", "rope_theta"},
    {"local_rope_theta rope_scaling.sliding_attention.rope_theta", "rope_local_base_freq"},
    {"rotary_pct rope_scaling.partial_rotary_factor", "partial_rotary_factor"},
    {"rope_scaling.type rope.scaling.type", "rope_scaling.rope_type"},
    {"rope.scaling.factor rope.scale_linear", "rope_scaling.factor"},
    {"rope.scaling.original_context_length", "rope_scaling.original_max_position_embeddings"},
    {"attention.sliding_window", "sliding_window"},
};

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const size_t length = std::min(text.find_first_of(separators), text.size());
    if (length > 0) parts.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return parts;
}

std::string_view last_key_of(std::string_view name) { return name.substr(name.find_last_of(".:") + 1); }

bool has_word_of_settings(std::string_view name) {
  return std::ranges::any_of(split(last_key_of(name), "_-"),
                             [](std::string_view word) { return is_among(word, kWordsOfTextSettings); });
}

// Where the RoPE's object starts, or else the last key.
size_t scope_size_of(std::string_view name) {
  for (const std::string_view key : split(name, ".:")) {
    if (is_among(key, "rope_parameters rope_scaling")) return key.data() - name.data();
  }
  return name.size() - last_key_of(name).size();
}

std::string usual_spelling(std::string leaf) {
  // What holds for the layers of full attention was the only RoPE before there was one for each type of layer.
  for (const std::string_view start : {"rope_parameters.full_attention.", "rope_parameters."}) {
    if (leaf.starts_with(start)) leaf.replace(0, start.size(), "rope_scaling.");
  }
  for (const auto& [others, usual] : kOtherSpellings) {
    if (is_among(leaf, others)) return std::string(usual);
  }
  return leaf;
}

bool says_feature_is_off(const NamedSetting& setting) {
  const std::string_view leaf = setting.leaf();
  const std::string& json = setting.value->json;
  if (leaf.starts_with("rope_scaling.") && leaf.ends_with("type"))
    return is_among(json, R"("default" "none" "mrope" "axial")");
  if (is_among(leaf, "use_scaled_rope use_rslora")) return json == "false";
  if (is_among(leaf, "rope_scaling.factor partial_rotary_factor")) return is_among(json, "0 1");
  return leaf == "sliding_window" && is_among(json, "0 -1");
}

}  // namespace

bool is_provenance(std::string_view name, const OtherValue& value) {
  const std::string lower = lower_case(name);
  for (const std::string_view key : split(lower, ".:")) {
    if (is_among(key, kStorageKeys)) return true;
  }
  const std::vector<std::string_view> words = split(last_key_of(lower), "_-/ ");
  if (words.empty()) return false;
  if (is_among(words.back(), kProvenanceWords) || lower.ends_with("_per_second") || lower.ends_with("run_id"))
    return true;
  if (value.numbers.empty()) {
    const bool is_path = value.type == OtherValue::Type::kRemark &&
                         (value.json.find('/') != std::string::npos || is_among(words.back(), "out output resume"));
    return (is_path || is_among(words.back(), kProvenanceWordsOfTexts)) && !has_word_of_settings(lower);
  }
  const bool is_duration =
      words.size() > 1 && words.back() == "time" && is_among(words[words.size() - 2], kKindsOfDuration);
  return is_duration ||
         (is_among(words.back(), "time at created saved") && to_double(value.numbers[0].value) >= kEarliestUnixTime);
}

bool NamedSetting::is_setting() const {
  if (value->type == OtherValue::Type::kRemark) return leaf().starts_with("rope_scaling.") || has_word_of_settings(key);
  return value->type != OtherValue::Type::kNull;
}

bool NamedSetting::may_be_result() const {
  const std::string lower = lower_case(key);
  const auto says_chosen = [](std::string_view word) { return is_among(word, kWordsOfChosenNumbers); };
  return value->extra_kind.empty() && std::ranges::none_of(split(lower, ".:_-/ "), says_chosen);
}

bool is_rope_scaling(const NamedSetting& setting) {
  return is_among(setting.leaf(), "rope_scaling.rope_type rope_scaling.factor use_scaled_rope");
}

SettingList::SettingList(const SettingsFile& file) {
  const auto architecture = std::ranges::find(file.values, "general.architecture", &OtherValue::name);
  for (const OtherValue& value : file.values) {
    std::string_view spelling = value.name;
    if (file.kind == SettingsFile::Kind::kGguf) {
      const std::string section(spelling.substr(0, spelling.find('.')));
      if (is_among(section, kGgufStorageSections)) continue;
      const bool is_of_model = architecture != file.values.end() && architecture->json == '"' + section + '"';
      if (is_of_model) spelling.remove_prefix(std::min(section.size() + 1, spelling.size()));
    } else if (file.kind == SettingsFile::Kind::kConfig) {
      const bool is_private = spelling.starts_with('_') || spelling.find("._") != std::string_view::npos;
      if (is_private || value.type == OtherValue::Type::kNull) continue;
    }
    add(spelling, value, &file);
  }
  finish();
}

SettingList::SettingList(const std::vector<OtherValue>& checkpoint, const NameChoice& choice) {
  for (const OtherValue& value : checkpoint) add(choice.renamed({value.name}).key, value, nullptr);
  finish();
}

void SettingList::add(std::string_view spelling, const OtherValue& value, const SettingsFile* file) {
  if (is_provenance(spelling, value)) return;
  const size_t scope_size = file != nullptr && file->kind == SettingsFile::Kind::kGguf ? 0 : scope_size_of(spelling);
  NamedSetting setting{
      std::string(spelling.substr(0, scope_size)) + usual_spelling(std::string(spelling.substr(scope_size))),
      scope_size, (file != nullptr ? file->prefix : "") + value.name, &value, file};
  if (value.name.empty() && setting.name.ends_with(':')) setting.name.pop_back();
  const NamedSetting* const namesake = find(setting.key);
  // Of a key that a JSON object has twice, readers take the last.
  if (file != nullptr && file->kind == SettingsFile::Kind::kConfig && namesake != nullptr &&
      namesake->name == setting.name) {
    settings_[positions_[setting.key]].value = &value;
    return;
  }
  if (says_feature_is_off(setting) || (namesake != nullptr && namesake->value->digest == value.digest)) return;
  positions_.emplace(setting.key, settings_.size());
  settings_.push_back(std::move(setting));
}

// Some settings depend on another.
void SettingList::finish() {
  std::vector<NamedSetting> kept;
  for (NamedSetting setting : settings_) {
    const auto beside = [&](const char* leaf) { return find(std::string(setting.scope()) + leaf); };
    const NamedSetting* const uses_window = setting.leaf() == "sliding_window" ? beside("use_sliding_window") : nullptr;
    if (uses_window != nullptr && uses_window->value->json == "false") continue;
    // T5's configs now always say that they are tied, and keep what the flag used to say under another name.
    const bool says_tied = setting.leaf() == "tie_word_embeddings" && setting.value->json == "true";
    if (const NamedSetting* const former = says_tied ? beside("scale_decoder_outputs") : nullptr)
      setting.value = former->value;
    kept.push_back(std::move(setting));
  }
  settings_ = std::move(kept);
  positions_.clear();
  for (size_t i = 0; i < settings_.size(); ++i) positions_.emplace(settings_[i].key, i);
}

const NamedSetting* SettingList::find(const std::string& key) const {
  const auto found = positions_.find(key);
  return found == positions_.end() ? nullptr : &settings_[found->second];
}

bool SettingList::has_scope(std::string_view scope) const {
  const auto next = positions_.lower_bound(scope);
  return next != positions_.end() && next->first.starts_with(scope);
}

std::vector<Partners<NamedSetting>> pair_settings(const SettingList& actual, const SettingList& expected) {
  return pair_by_key(actual.settings(), expected.settings(), std::mem_fn(&NamedSetting::key));
}

SettingPair values_of(const Partners<NamedSetting>& pair, std::string name) {
  SettingPair values{{std::move(name)}};
  for (const NamedSetting* const side : {pair.actual, pair.expected}) {
    if (side == nullptr) continue;
    (side == pair.actual ? values.actual : values.expected) = side->value;
    values.names.push_back(side->name);
    if (side->file != nullptr && !side->file->path.empty()) values.names.push_back(side->file->path);
  }
  const NamedSetting& own = pair.either();
  values.names.push_back(own.key);
  if (own.leaf().starts_with("rope_")) values.names.push_back(std::string(own.scope()) + "rope_parameters");
  return values;
}

}  // namespace tolera
