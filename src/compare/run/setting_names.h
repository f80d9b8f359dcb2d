// What the name of a value says: whether it bears on a result, and which other spellings mean the same.
#pragma once

#include <map>

#include "compare/run/setting_judge.h"

namespace tolera {

// Whether it only says by whom, when or in what form a model was saved. `name` may have dots.
bool is_provenance(std::string_view name, const OtherValue& value);

struct NamedSetting {
  std::string key;    // in one spelling for all writers: "text_config.rope_scaling.factor"
  size_t scope_size;  // of the part of the key that names the object around it: "text_config."
  std::string name;   // as its writer spelled it, after its file's prefix
  const OtherValue* value;
  const SettingsFile* file;  // null for a checkpoint

  std::string_view scope() const { return std::string_view(key).substr(0, scope_size); }
  std::string_view leaf() const { return std::string_view(key).substr(scope_size); }
  // Not every text in a checkpoint is one.
  bool is_setting() const;
  // Of a value in a checkpoint: whether a run may have computed it, as it has a loss and not a module's epsilon.
  bool may_be_result() const;
};

// Whether it tells that positions are scaled.
bool is_rope_scaling(const NamedSetting& setting);

// The values of one file, without provenance and without those that say only that a feature is off.
class SettingList {
 public:
  explicit SettingList(const SettingsFile& file);
  SettingList(const std::vector<OtherValue>& checkpoint, const NameChoice& choice);

  const std::vector<NamedSetting>& settings() const { return settings_; }
  // Null if there is none.
  const NamedSetting* find(const std::string& key) const;
  bool has_scope(std::string_view scope) const;

 private:
  void add(std::string_view spelling, const OtherValue& value, const SettingsFile* file);
  void finish();

  std::vector<NamedSetting> settings_;
  std::map<std::string, size_t, std::less<>> positions_;
};

std::vector<Partners<NamedSetting>> pair_settings(const SettingList& actual, const SettingList& expected);

// To be reported under `name`.
SettingPair values_of(const Partners<NamedSetting>& pair, std::string name);

}  // namespace tolera
