// Judges pairs of settings, and collects what is to be said of them.
#pragma once

#include <array>
#include <set>

#include "compare/run/name_choice.h"
#include "core/other_values.h"
#include "tolera/report.h"

namespace tolera {

struct SettingsOutcome {
  std::vector<Setting> settings;  // that differ
  std::vector<Caveat> caveats;
  std::vector<std::string> hints;
  std::vector<std::string> used_globs;  // of `only` and of tolerances, which matched a setting that was compared
  std::set<std::string> compared_files;
};

struct SettingPair {
  std::vector<std::string> names;  // the report gives the first, and `only` and `skip` take any
  const OtherValue* actual = nullptr;
  const OtherValue* expected = nullptr;
  bool may_be_result = false;  // as a loss is. Then a tolerance that the user gives applies to it
};

// Each call does nothing for a pair that `only` or `skip` leaves out.
class SettingJudge {
 public:
  SettingJudge(const CompareOptions& options, const PairingOptions& pairing);

  const NameChoice& choice() const { return choice_; }
  bool allows_missing() const { return pairing_.allow_missing; }
  // Of one setting that has all these names.
  bool takes(const std::vector<std::string>& names) const;

  // A difference fails the run, and so does a side that lacks the setting.
  void compare(const SettingPair& pair);
  void compare_ops(std::vector<std::string> names, std::string_view actual, std::string_view expected);
  // For a difference that is known, and that takes() has let through.
  void add(Setting setting) { outcome_.settings.push_back(std::move(setting)); }
  void note_files(const SettingsFile& actual, const SettingsFile& expected);

  // These say what was not judged.
  void note_difference(const SettingPair& pair);
  void note_lone(const SettingPair& pair);
  void note_lone_node(const std::string& name, bool is_in_actual);
  void note_other_wiring(const std::string& name);
  void note_lone_in_config(const SettingPair& pair);

  SettingsOutcome finish() &&;

 private:
  CompareOptions for_results_;
  const PairingOptions& pairing_;
  NameChoice choice_;
  SettingsOutcome outcome_;
  std::vector<std::string> notes_;
  std::array<std::vector<std::string>, 2> lone_in_configs_;  // of actual, and of expected
  std::array<int64_t, 2> lone_nodes_{};
  std::string first_lone_node_;
};

// Caveats of one kind. After a few, one more counts the rest.
void add_few_caveats(const char* kind, const std::vector<std::string>& texts, std::string_view noun,
                     std::vector<Caveat>& caveats);

}  // namespace tolera
