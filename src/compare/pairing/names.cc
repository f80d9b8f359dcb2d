#include "compare/pairing/names.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "compare/derive/regex.h"
#include "core/advice.h"
#include "core/fail.h"

namespace tolera {
namespace {

// The limit on steps holds for each place where a match may start, so the length of the name needs one too.
size_t longest_name_for(std::string_view pattern) {
  const auto branches = std::count_if(pattern.begin(), pattern.end(), [](char c) { return c == '(' || c == '|'; });
  return 8192 / std::max<size_t>(branches, 4);
}

// The first '=' that is neither escaped nor part of a lookahead or lookbehind.
size_t find_separator(std::string_view rule) {
  for (size_t i = 0; i < rule.size(); ++i) {
    const std::string_view before = rule.substr(0, i);
    const bool looks_behind = before.ends_with("(?<") && !before.ends_with("\\(?<");
    if (rule[i] == '=' && !before.ends_with("(?") && !looks_behind) return i;
    if (rule[i] == '\\') ++i;
  }
  fail(ErrorKind::kValue, "{} is not of the form REGEX=TEXT", advice::with_text("--rename", rule));
}

// Whether some name that starts with `prefix` matches: then a leading part of the glob matches the prefix.
bool may_match_after(const std::string& glob, const std::string& prefix) {
  if (glob.starts_with(prefix)) return true;
  for (size_t length = 1; length <= glob.size(); ++length) {
    if (fnmatch(glob.substr(0, length).c_str(), prefix.c_str(), 0) == 0) return true;
  }
  return false;
}

}  // namespace

Name name_of(const TensorSource& tensor) {
  if (!tensor.pairing_name) return {tensor.name, ""};
  return {*tensor.pairing_name, tensor.name.substr(std::min(tensor.pairing_name->size(), tensor.name.size()))};
}

bool matches_glob(const std::string& glob, const Name& name) {
  const auto matches = [&](const std::string& text) {
    return glob == text || fnmatch(glob.c_str(), text.c_str(), 0) == 0;
  };
  return matches(name.key) || (!name.extension.empty() && matches(name.text()));
}

struct Renamer::CompiledRename {
  std::string spelled;  // as an option
  Substitution substitution;
  size_t longest_name;

  // Empty if the rule does not match.
  std::optional<std::string> apply(const std::string& name) const {
    constexpr size_t kShownBytes = 200;
    try {
      return substitution.apply(name);
    } catch (const Error& error) {
      fail(ErrorKind::kValue, "{} cannot be tried on '{}': {}", spelled, name.substr(0, kShownBytes), error.what());
    }
  }
};

Renamer::Renamer(const std::vector<std::string>& rules) {
  for (const std::string& rule : rules) {
    const size_t separator = find_separator(rule);
    const std::string pattern = rule.substr(0, separator);
    const std::string spelled = advice::with_text("--rename", rule);
    try {
      rules_.push_back(std::make_shared<CompiledRename>(
          CompiledRename{spelled, Substitution(pattern, rule.substr(separator + 1)), longest_name_for(pattern)}));
    } catch (const Error& error) {
      fail(ErrorKind::kValue, "{} has a faulty regular expression: {}", spelled, error.what());
    }
  }
}

Name Renamer::operator()(Name name) const {
  for (const auto& rule : rules_) {
    if (name.key.size() > rule->longest_name) {
      fail(ErrorKind::kValue, "{} takes names of up to {} bytes, but '{}...' has {}", rule->spelled, rule->longest_name,
           name.key.substr(0, 40), name.key.size());
    }
    if (auto key = rule->apply(name.key)) {
      name.key = std::move(*key);
    } else if (name.extension.empty()) {
      continue;
    } else if (const auto text = rule->apply(name.text())) {  // the rule spells out the extension
      name.extension = std::filesystem::path(*text).extension();
      name.key = text->substr(0, text->size() - name.extension.size());
    }
  }
  return name;
}

NameFilter::NameFilter(const PairingOptions& options)
    : renamer_(options.rename), only_(options.only), skip_(options.skip) {}

bool NameFilter::matches(const std::vector<std::string>& globs, const Name& name) const {
  const auto matches_any = [&](const Name& own) {
    return std::ranges::any_of(globs, [&](const std::string& glob) { return matches_glob(glob, own); });
  };
  return !globs.empty() && (matches_any(name) || matches_any(renamer_(name)));
}

bool NameFilter::wants_prefix(const std::string& prefix) const {
  if (only_.empty()) return true;
  const std::string renamed_prefix = renamer_({prefix}).key;
  return std::any_of(only_.begin(), only_.end(), [&](const std::string& glob) {
    return may_match_after(glob, prefix) || may_match_after(glob, renamed_prefix);
  });
}

std::string prefix_rule(std::string_view from, std::string_view to) {
  constexpr std::string_view kSpecial = R"(\^$.|?*+()[]{}=)";
  std::string rule = "^";
  for (const char c : from) rule.append(kSpecial.find(c) == kSpecial.npos ? 0 : 1, '\\') += c;
  rule += '=';
  for (const char c : to) rule.append(c == '$' ? 2 : 1, c);
  return rule;
}

}  // namespace tolera
