// Judges pairs of settings, and collects what is to be said of them.
#pragma once

#include <array>

#include "compare/run/name_choice.h"
#include "core/other_values.h"
#include "tolera/report.h"

namespace tolera {

struct SettingsOutcome {
  std::vector<Setting> settings;  // that differ
  std::vector<Caveat> caveats;
  std::vector<std::string> hints;
  std::vector<std::string> used_globs;  // of `only`, which chose a setting that was compared
};

struct SettingPair {
  std::vector<std::string> names;  // the report gives the first, and `only` and `skip` take any
  const OtherValue* actual = nullptr;
  const OtherValue* expected = nullptr;
};

// Each call does nothing for a pair that `only` or `skip` leaves out.
class SettingJudge {
 public:
  explicit SettingJudge(const PairingOptions& options) : options_(options), choice_(options) {}

  const NameChoice& choice() const { return choice_; }

  // A difference fails the run, and so does a side that lacks the setting.
  void compare(const SettingPair& pair);
  void compare_ops(std::vector<std::string> names, std::string_view actual, std::string_view expected);

  // These say what was not judged.
  void note_difference(const SettingPair& pair);
  void note_lone(const SettingPair& pair);
  void note_lone_node(const std::string& name, bool is_in_actual);
  void note_newer_setting(const SettingPair& pair);

  SettingsOutcome finish() &&;

 private:
  bool takes(const std::vector<std::string>& names) const;

  const PairingOptions& options_;
  NameChoice choice_;
  SettingsOutcome outcome_;
  std::vector<std::string> notes_;
  std::vector<std::string> newer_settings_;
  bool actual_is_newer_ = false;
  std::array<int64_t, 2> lone_nodes_{};
  std::string first_lone_node_;
};

// Caveats of one kind. After a few, one more counts the rest.
void add_few_caveats(const char* kind, const std::vector<std::string>& texts, std::string_view noun,
                     std::vector<Caveat>& caveats);

}  // namespace tolera
