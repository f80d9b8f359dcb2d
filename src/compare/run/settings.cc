#include "compare/run/settings.h"

#include <fmt/format.h>

#include <set>

#include "compare/run/config_settings.h"
#include "compare/run/setting_graphs.h"
#include "compare/run/setting_names.h"

namespace tolera {
namespace {

using ValueKinds = std::set<std::string_view>;

// A checkpoint against its export to safetensors is an ordinary pass, and so is a whole model against its state.
ValueKinds kinds_of_values(const std::vector<OtherValue>& values, bool can_hold_other_values) {
  ValueKinds kinds;
  for (const OtherValue& value : values) {
    if (!value.extra_kind.empty()) kinds.insert(value.extra_kind);
  }
  if (can_hold_other_values) kinds.insert("");
  return kinds;
}

struct StateSide {
  SettingList list;
  ValueKinds kinds;
};

// Of checkpoints, and of the files beside them that are no configs.
void compare_states(const StateSide& actual, const StateSide& expected, SettingJudge& judge) {
  for (const auto& pair : pair_settings(actual.list, expected.list)) {
    const NamedSetting& own = pair.either();
    const StateSide& other = pair.actual != nullptr ? expected : actual;
    SettingPair values = values_of(pair, own.name);
    values.may_be_result = own.may_be_result();
    if (pair.actual != nullptr && pair.expected != nullptr) {
      const bool counts = pair.actual->is_setting() || pair.expected->is_setting();
      counts ? judge.compare(values) : judge.note_difference(values);
    } else if (own.value->type != OtherValue::Type::kNull && other.kinds.contains(own.value->extra_kind)) {
      const bool changes_attention = is_rope_scaling(own) || own.leaf() == "sliding_window";
      const bool counts = changes_attention && other.list.has_scope(own.scope());
      counts ? judge.compare(values) : judge.note_lone(values);
    }
  }
}

void compare_files(const SettingsFile& actual, const SettingsFile& expected, SettingJudge& judge) {
  judge.note_files(actual, expected);
  if (actual.kind != SettingsFile::Kind::kState) return compare_configs(actual, expected, judge);
  compare_states({SettingList(actual), kinds_of_values(actual.values, true)},
                 {SettingList(expected), kinds_of_values(expected.values, true)}, judge);
}

const SettingsFile* config_of_model(const TensorSet& set) {
  const auto found = std::ranges::find_if(set.settings_files, [](const SettingsFile& file) {
    return file.kind == SettingsFile::Kind::kConfig && file.prefix.empty();
  });
  return found == set.settings_files.end() ? nullptr : &*found;
}

void compare_settings_files(const TensorSet& actual, const TensorSet& expected, SettingJudge& judge) {
  const auto key_of = [](const SettingsFile& file) {
    return fmt::format("{} {}", static_cast<int>(file.kind), file.prefix);
  };
  for (const auto& files : pair_by_key(actual.settings_files, expected.settings_files, key_of)) {
    if (files.has_both()) {
      compare_files(*files.actual, *files.expected, judge);
    } else if (files.either().kind == SettingsFile::Kind::kGguf) {
      const SettingsFile* const first = files.actual != nullptr ? files.actual : config_of_model(actual);
      const SettingsFile* const second = files.expected != nullptr ? files.expected : config_of_model(expected);
      if (first == nullptr || second == nullptr) continue;
      judge.note_files(*first, *second);
      compare_gguf_with_config(*first, *second, (files.actual != nullptr ? actual : expected).tensors, judge);
    }
  }
}

}  // namespace

SettingsOutcome compare_settings(const TensorSet& actual, const TensorSet& expected, const CompareOptions& options,
                                 const PairingOptions& pairing) {
  const auto has_none = [](const TensorSet& set) {
    return set.other_values.empty() && set.settings_files.empty() && set.nodes.empty();
  };
  if (has_none(actual) && has_none(expected)) return {};
  SettingJudge judge(options, pairing);
  compare_settings_files(actual, expected, judge);
  const auto state_of = [&](const TensorSet& set) {
    return StateSide{SettingList(set.other_values, judge.choice()),
                     kinds_of_values(set.other_values, set.can_hold_other_values)};
  };
  compare_states(state_of(actual), state_of(expected), judge);
  compare_graphs(actual.nodes, expected.nodes, judge);
  return std::move(judge).finish();
}

}  // namespace tolera
