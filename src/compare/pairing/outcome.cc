#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "compare/pairing/joins/rows.h"
#include "compare/pairing/steps.h"

namespace tolera::pairing {
namespace {

PairRule rule_of(const Links& links, const std::vector<const Link*>& group) {
  const Link& first = *group.front();
  const std::string steps = steps_of(links, first);
  const auto layout = steps.empty() ? std::nullopt : std::optional(steps);
  if (group.size() == 1) return {links.name(first, kActual), links.name(first, kExpected), layout, 1};
  const auto offset_in = [&](const Link* link) { return links.offset(*link).value_or(0); };
  const int64_t offset = offset_in(&first);
  const bool has_offset = offset != 0 && std::ranges::count(group, offset, offset_in) == std::ssize(group);
  const auto [actual, expected] = links.templates(first);
  return {actual, has_offset ? fmt::format("{} (*{:+})", expected, offset) : expected, layout, std::ssize(group)};
}

std::vector<PairRule> rules_of(Links& links) {
  std::map<std::pair<Templates, std::string>, size_t> positions;
  std::vector<std::vector<const Link*>> groups;
  for (const Link* link : links.all()) {
    const bool is_plain = link->layout.empty() && links.name(*link, kActual) == links.name(*link, kExpected);
    if (is_plain || link->is_disputed || !links.is_reported(*link)) continue;
    const auto [position, is_new] =
        positions.try_emplace({links.templates(*link), steps_of(links, *link)}, groups.size());
    if (is_new) groups.emplace_back();
    groups[position->second].push_back(link);
  }
  std::vector<PairRule> rules(groups.size());
  std::ranges::transform(groups, rules.begin(), [&](const auto& group) { return rule_of(links, group); });
  return rules;
}

void leave_out_of_side(std::string_view side, const TensorSource* Pair::*own, const TensorSet& other,
                       Pairing& pairing) {
  std::set<std::string_view> kinds_of_other;
  for (const TensorSource& tensor : other.tensors) kinds_of_other.insert(tensor.extra_kind);

  constexpr size_t kMostNamed = 3;
  std::vector<std::string> names;
  std::set<std::string_view> kinds;
  const size_t count = std::erase_if(pairing.pairs, [&](const Pair& pair) {
    const TensorSource* tensor = pair.*own;
    if (tensor == nullptr || pair.has_both_sides()) return false;
    if (pair.extra_kind.empty() || kinds_of_other.contains(pair.extra_kind)) return false;
    if (names.size() < kMostNamed) names.push_back(fmt::format("'{}'", tensor->name));
    kinds.insert(pair.extra_kind);
    return true;
  });
  if (count == 0) return;
  const std::string rest = count > names.size() ? fmt::format(" and {} more", count - names.size()) : "";
  pairing.hints.push_back(fmt::format("not compared, as only {} has {}: {}{}", side, fmt::join(kinds, " and "),
                                      fmt::join(names, ", "), rest));
}

}  // namespace

void add_outcome(Links& links, Pairing& pairing) {
  std::vector<Row> rows;
  rows.reserve(links.side(kActual).size());
  for (const Link* link : links.all()) add_rows(links, *link, rows, pairing);
  for (const int side : kSides) {
    const std::vector<Member>& members = links.side(side);
    for (size_t number = 0; number < members.size(); ++number) {
      const Member& member = members[number];
      if (member.derived) pairing.derived.push_back(member.derived);
      if (member.join || member.partner || (member.whole && members[*member.whole].partner)) continue;
      if (member.is_left_out) {
        ++pairing.skipped;
        continue;
      }
      Pair pair{.name = member.name.text(), .extra_kind = member.extra_kind};
      (side == kActual ? pair.actual : pair.expected) = member.source;
      rows.push_back({side == kActual ? number : SIZE_MAX, std::move(pair)});
    }
  }
  if (!std::ranges::is_sorted(rows, {}, &Row::place)) std::ranges::stable_sort(rows, {}, &Row::place);
  pairing.pairs.reserve(rows.size());
  for (Row& row : rows) pairing.pairs.push_back(std::move(row.pair));
  pairing.rules = rules_of(links);
}

void leave_out_extras(const TensorSet& actual, const TensorSet& expected, Pairing& pairing) {
  leave_out_of_side("actual", &Pair::actual, expected, pairing);
  leave_out_of_side("expected", &Pair::expected, actual, pairing);
}

}  // namespace tolera::pairing
