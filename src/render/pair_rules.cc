#include "render/pair_rules.h"

#include <fmt/format.h>

#include <algorithm>

namespace tolera::render {
namespace {

constexpr size_t kShownOfLayout = 100;

std::vector<const PairRule*> shown_rules(const Report& report, size_t most) {
  std::vector<const PairRule*> rules;
  rules.reserve(report.rules.size());
  for (const PairRule& rule : report.rules) rules.push_back(&rule);
  if (rules.size() <= most) return rules;
  const auto weight = [](const PairRule* rule) { return std::pair(rule->layout.has_value(), rule->tensors); };
  std::ranges::stable_sort(rules, std::greater(), weight);
  rules.resize(most - 1);
  std::ranges::sort(rules);
  return rules;
}

std::string rule_text(const PairRule& rule) {
  std::string text = name_text(rule.actual);
  if (rule.expected != rule.actual) text += " = " + name_text(rule.expected);
  return rule.layout ? fmt::format("{} after {}", text, layout_text(*rule.layout)) : text;
}

std::string rest_text(const Report& report, size_t shown) {
  return fmt::format("... and {}", count_text(static_cast<int64_t>(report.rules.size() - shown), "more rule"));
}

}  // namespace

std::vector<std::string> rule_lines(const Report& report, size_t most_lines, Painter paint) {
  if (report.rules.empty()) return {};
  const std::vector<const PairRule*> rules = shown_rules(report, std::max<size_t>(most_lines, 2) - 1);
  std::vector<std::string> lines{paint(Ink::kDim, "tensors  rule")};
  for (const PairRule* rule : rules)
    lines.push_back(fmt::format("{:>7}  {}", count_text(rule->tensors), rule_text(*rule)));
  if (rules.size() < report.rules.size())
    lines.push_back("         " + paint(Ink::kDim, rest_text(report, rules.size())));
  return lines;
}

std::vector<Remark> rule_remarks(const Report& report, size_t most) {
  std::vector<Remark> remarks;
  for (const PairRule* rule : shown_rules(report, most)) {
    remarks.push_back({"rule", fmt::format("{} ({})", rule_text(*rule), count_text(rule->tensors, "tensor"))});
  }
  if (remarks.size() < report.rules.size()) remarks.push_back({"rule", rest_text(report, remarks.size())});
  return remarks;
}

std::string layout_text(const std::string& layout) {
  return printable(layout.size() > kShownOfLayout ? layout.substr(0, layout.rfind(' ', kShownOfLayout)) + " ..."
                                                  : layout);
}

}  // namespace tolera::render
