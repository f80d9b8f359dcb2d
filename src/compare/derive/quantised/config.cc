#include "compare/derive/quantised/config.h"

#include <algorithm>

#include "compare/derive/quantised/fault.h"
#include "compare/derive/quantised/json_tree.h"
#include "compare/derive/quantised/limits.h"
#include "core/words.h"

namespace tolera::quantised {
namespace {

// Methods that are stored alike go under one name.
std::string method_of(const JsonTree& section) {
  std::string method = lower_case(section["quant_method"].or_else(section["method"]).text());
  if (is_among(method, "compressed_tensors sparseml")) return "compressed-tensors";
  if (is_among(method, "auto_round intel/auto-round")) return "auto-round";
  if (method.starts_with("modelopt")) return "modelopt";
  if (!method.empty()) return method;
  // These writers name no method.
  if (!section["quant_algo"].is_null() || !section["kv_cache_quant_algo"].is_null()) return "modelopt";
  if (!section["w_bit"].is_null()) return "awq";
  if (!section["desc_act"].is_null()) return "gptq";
  if (!section["load_in_4bit"].is_null() || !section["load_in_8bit"].is_null()) return "bitsandbytes";
  return "";
}

// The part of a file that is about quantisation. MLX has a key of its own.
const JsonTree& section_of(const JsonTree& root, const std::string& file) {
  if (file != kModelConfigFile) return root["quantization"].is_object() ? root["quantization"] : root;
  if (root["quantization"].is_object()) return root["quantization"];
  return root["quantization_config"]
      .or_else(root["text_config"]["quantization_config"])
      .or_else(root["compression_config"]);
}

// The first of these keys that is set.
const JsonTree& setting(const JsonTree& section, std::initializer_list<std::string_view> keys) {
  const auto* const key = std::ranges::find_if(keys, [&](auto name) { return !section[name].is_null(); });
  return section[key == keys.end() ? *keys.begin() : *key];
}

std::optional<Dims> block_of(const JsonTree& section) {
  if (std::optional<Dims> tile = setting(section, {"weight_block_size", "block_structure"}).sizes()) {
    if (tile->size() != 2) broken("the config gives tiles of {}, which is not two sizes", *tile);
    return tile;
  }
  const std::string strategy = section["strategy"].text();
  if (strategy == "tensor") return Dims{kWholeAxis, kWholeAxis};
  if (strategy == "channel") return Dims{1, kWholeAxis};
  const std::optional<int64_t> size = setting(section, {"group_size", "q_group_size"}).integer();
  if (size && *size < 1 && *size != kWholeAxis) broken("the config gives groups of {}", *size);
  return size ? std::optional(Dims{1, *size}) : std::nullopt;
}

// `scheme`, with what the section says in place of its own.
Scheme overridden(Scheme scheme, const JsonTree& section) {
  const JsonTree& format = scheme.method == "awq"        ? setting(section, {"version", "format"})
                           : scheme.method == "modelopt" ? section["quant_algo"]
                           : scheme.method == "mlx"
                               ? section["mode"]
                               : setting(section, {"checkpoint_format", "packing_format", "format"});
  if (!format.is_null()) scheme.format = lower_case(format.text());
  if (section["is_marlin_format"].flag() == true) scheme.format = "marlin";
  if (const std::optional<int64_t> bits = setting(section, {"bits", "num_bits", "w_bit"}).integer()) {
    if (*bits < 1 || *bits > 64) broken("the config gives {} bits", *bits);
    scheme.bits = static_cast<int>(*bits);
  }
  if (const std::optional<Dims> block = block_of(section)) scheme.block = block;
  if (const std::optional<bool> flag = setting(section, {"sym", "symmetric"}).flag()) scheme.is_symmetric = flag;
  if (const std::optional<bool> flag = section["desc_act"].flag()) scheme.has_group_index = flag;
  scheme.has_power_scales |= section["scale_fmt"].text() == "ue8m0";
  return scheme;
}

void fill_in(Scheme& scheme, const Scheme& other, std::string_view first_file, std::string_view other_file) {
  const auto fill = [&]<class T>(T& own, const T& given, std::string_view what) {
    if (own != T() && given != T() && own != given) broken("{} and {} disagree on {}", first_file, other_file, what);
    if (own == T()) own = given;
  };
  fill(scheme.format, other.format, "the format");
  fill(scheme.bits, other.bits, "the number of bits");
  fill(scheme.block, other.block, "the size of a group");
  fill(scheme.is_symmetric, other.is_symmetric, "whether the codes are symmetric");
  fill(scheme.has_group_index, other.has_group_index, "desc_act");
}

Scheme scheme_of_group(const Scheme& base, const JsonTree& group) {
  const JsonTree& weights = group["weights"];
  Scheme scheme = overridden({.method = base.method, .format = base.format, .is_symmetric = true}, weights);
  if (!group["format"].is_null()) scheme.format = lower_case(group["format"].text());
  if (!weights["type"].is_null()) scheme.is_float = weights["type"].text() == "float";
  const JsonTree& order = weights["actorder"];
  if (order.kind == JsonTree::Kind::kFlag) scheme.has_group_index = order.flag();
  if (order.kind == JsonTree::Kind::kText) scheme.has_group_index = is_among(order.text(), "group dynamic");
  return scheme;
}

bool is_class_name(std::string_view target) {
  return !target.empty() && target[0] >= 'A' && target[0] <= 'Z' && target.find('.') == target.npos;
}

}  // namespace

Config::Config(std::span<const ConfigFile> files) {
  std::string first_file;
  for (const ConfigFile& file : files) {
    const JsonTree root = parse_json_object(file.json, file.name);
    is_of_model_ |= file.name == kModelConfigFile && !root["model_type"].is_null();
    const JsonTree& section = section_of(root, file.name);
    std::string method = method_of(section);
    if (method.empty() && !section["bits"].is_null()) method = file.name == kModelConfigFile ? "mlx" : "gptq";
    if (method.empty() || (!first_file.empty() && method != base_.method)) continue;
    const bool is_known = is_among(method, "gptq awq auto-round mlx fp8 modelopt compressed-tensors");
    // Other methods may give the same keys other meanings.
    const Scheme own = is_known ? overridden({.method = method}, section) : Scheme{.method = method};
    if (first_file.empty()) {
      base_ = own;
      first_file = file.name;
    }
    fill_in(base_, own, first_file, file.name);
    if (is_known && by_name_.empty() && by_pattern_.empty() && by_class_.empty()) read_overrides(section);
  }
}

void Config::read_overrides(const JsonTree& section) {
  const Scheme excluded{.method = method(), .is_excluded = true};
  if (method() == "compressed-tensors") {
    for (const JsonTree& target : section["ignore"].members) add_target(target.text(), excluded);
    return read_groups(section);
  }
  for (const JsonTree& rule : section["dynamic"].members) {
    const bool excludes = rule.key.starts_with("-:");
    add_pattern(rule.key.substr(excludes || rule.key.starts_with("+:") ? 2 : 0),
                excludes ? excluded : overridden(base_, rule));
  }
  for (const JsonTree& rule : setting(section, {"extra_config", "quantized_layers"}).members) {
    const bool is_pattern = rule.key.find_first_of("*\\|[") != rule.key.npos;
    add_target(is_pattern ? "re:.*?(?:" + rule.key + ")" : rule.key, overridden(base_, rule));
  }
  if (method() != "mlx") return;
  for (const JsonTree& rule : section.members) {
    // An override is whole: what it leaves out has the library's default, not the model's setting.
    if (rule.is_object()) by_name_.emplace(rule.key, overridden({.method = method()}, rule));
    if (rule.kind == JsonTree::Kind::kFlag && rule.flag() == false) by_name_.emplace(rule.key, excluded);
  }
}

void Config::read_groups(const JsonTree& section) {
  const std::vector<JsonTree>& groups = section["config_groups"].members;
  if (std::ssize(groups) > kMaxConfigGroups) broken("the config has more than {} config_groups", kMaxConfigGroups);
  std::vector<Scheme> all;
  for (const JsonTree& group : groups) {
    if (group["weights"].is_null()) continue;
    const Scheme& scheme = all.emplace_back(scheme_of_group(base_, group));
    bool names_class = false;
    for (const JsonTree& target : group["targets"].members) {
      names_class |= is_class_name(target.text());
      add_target(target.text(), scheme);
    }
    if (names_class) by_class_.push_back(scheme);
  }
  // Targets are written for the loaded model, whose modules may have other names than the checkpoint's.
  if (by_class_.empty()) by_class_ = std::move(all);
}

void Config::add_target(const std::string& target, const Scheme& scheme) {
  if (target.starts_with("re:")) return add_pattern(target.substr(3), scheme);
  by_name_.emplace(target, scheme);
}

void Config::add_pattern(const std::string& pattern, const Scheme& scheme) {
  if (std::ssize(by_pattern_) == kMaxConfigPatterns) {
    broken("the config has more than {} regular expressions", kMaxConfigPatterns);
  }
  try {
    by_pattern_.emplace_back(Substitution("^(?:" + pattern + ")", ""), scheme);
  } catch (const Error& error) {
    broken("the config has a faulty regular expression, '{:.200}': {}", pattern, error.what());
  }
}

std::vector<Scheme> Config::schemes_for(const std::string& module) const {
  if (const auto named = by_name_.find(module); named != by_name_.end()) return {named->second};
  try {
    for (const auto& [pattern, scheme] : by_pattern_) {
      if (pattern.apply(module)) return {scheme};
    }
  } catch (const Error& error) {
    broken("a regular expression of the config cannot be tried on its name: {}", error.what());
  }
  return by_class_.empty() ? std::vector{base_} : by_class_;
}

}  // namespace tolera::quantised
