#include "compare/pairing/names.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <regex>

#include "core/fail.h"

namespace tolera {
namespace {

// std::regex recurses for each character and each group or alternative, so a long name would overflow the stack.
size_t longest_name_for(std::string_view pattern) {
  const auto branches = std::count_if(pattern.begin(), pattern.end(), [](char c) { return c == '(' || c == '|'; });
  return 8192 / std::max<size_t>(branches, 4);
}

// The first '=' that is neither escaped nor part of a lookahead.
size_t find_separator(std::string_view rule) {
  for (size_t i = 0; i < rule.size(); ++i) {
    if (rule[i] == '=' && !rule.substr(0, i).ends_with("(?")) return i;
    if (rule[i] == '\\') ++i;
  }
  fail(ErrorKind::kValue, "--rename '{}' is not of the form REGEX=TEXT", rule);
}

// Turns the \1 of sed and Python into the $1 of std::regex.
std::string with_dollar_groups(std::string text) {
  for (size_t i = 0; i + 1 < text.size(); ++i) {
    if (text[i] == '\\' && std::isdigit(static_cast<unsigned char>(text[i + 1]))) text[i] = '$';
  }
  return text;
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

bool matches_any_glob(const std::vector<std::string>& globs, const Name& name) {
  return std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) { return matches_glob(glob, name); });
}

bool names_file(const std::vector<std::string>& globs, const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  return !extension.empty() && std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
    return glob.ends_with(extension) && matches_glob(glob, {path});
  });
}

struct Renamer::Rule {
  std::regex pattern;
  std::string replacement;
  size_t longest_name;
};

Renamer::Renamer(const std::vector<std::string>& rules) {
  for (const std::string& rule : rules) {
    const size_t separator = find_separator(rule);
    try {
      const std::string pattern = rule.substr(0, separator);
      rules_.push_back(std::make_shared<Rule>(
          Rule{std::regex(pattern), with_dollar_groups(rule.substr(separator + 1)), longest_name_for(pattern)}));
    } catch (const std::regex_error& error) {
      fail(ErrorKind::kValue, "--rename '{}' has a faulty regular expression: {}", rule, error.what());
    }
  }
}

Name Renamer::operator()(Name name) const {
  for (const auto& rule : rules_) {
    if (name.key.size() > rule->longest_name) {
      fail(ErrorKind::kValue, "this --rename takes names of up to {} bytes, but '{}...' has {}", rule->longest_name,
           name.key.substr(0, 40), name.key.size());
    }
    if (name.extension.empty() || std::regex_search(name.key, rule->pattern)) {
      name.key = std::regex_replace(name.key, rule->pattern, rule->replacement);
    } else if (std::regex_search(name.text(), rule->pattern)) {  // the rule spells out the extension
      const std::string text = std::regex_replace(name.text(), rule->pattern, rule->replacement);
      name.extension = std::filesystem::path(text).extension();
      name.key = text.substr(0, text.size() - name.extension.size());
    }
  }
  return name;
}

bool is_left_out(const Name& name, const PairingOptions& options) {
  const Name renamed = Renamer(options.rename)(name);
  const auto matches = [&](const auto& globs) {
    return matches_any_glob(globs, name) || matches_any_glob(globs, renamed);
  };
  return matches(options.skip) || (!options.only.empty() && !matches(options.only));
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
