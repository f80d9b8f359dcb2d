#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "compare/pairing/steps.h"

namespace tolera::pairing {
namespace {

Pair pair_of(const Links& links, const Link& link) {
  const std::string actual = links.name(link, kActual);
  const std::string expected = links.name(link, kExpected);
  const bool is_shuffled = link.layout.is_arbitrary() && link.departure.empty() && link.paired_by != PairedBy::kMap;
  return {.name = actual.empty() ? expected : actual,
          .actual = links.sources(link).actual,
          .expected = links.sources(link).expected,
          .partner = link.paired_by == PairedBy::kName ? std::nullopt : std::optional(expected),
          .layout = link.layout,
          .departure = is_shuffled ? "it agrees only with an axis in an order that follows no rule" : link.departure,
          .is_disputed = link.is_disputed || is_shuffled};
}

PairRule rule_of(const Links& links, const std::vector<const Link*>& group) {
  const Link& first = *group.front();
  const auto layout = first.layout.empty() ? std::nullopt : std::optional(first.layout.text());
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
    const auto [position, is_new] = positions.try_emplace({links.templates(*link), link->layout.text()}, groups.size());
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
    if (tensor->extra_kind.empty() || kinds_of_other.contains(tensor->extra_kind)) return false;
    if (names.size() < kMostNamed) names.push_back(fmt::format("'{}'", tensor->name));
    kinds.insert(tensor->extra_kind);
    return true;
  });
  if (count == 0) return;
  const std::string rest = count > names.size() ? fmt::format(" and {} more", count - names.size()) : "";
  pairing.hints.push_back(fmt::format("not compared, as only {} has {}: {}{}", side, fmt::join(kinds, " and "),
                                      fmt::join(names, ", "), rest));
}

}  // namespace

void add_outcome(Links& links, Pairing& pairing) {
  for (size_t number = 0; number < links.side(kActual).size(); ++number) {
    const Member& member = links.side(kActual)[number];
    const Link* const link = links.link_of(kActual, number);
    if (link != nullptr ? !links.is_reported(*link) : member.is_left_out) {
      ++pairing.skipped;
    } else {
      pairing.pairs.push_back(link != nullptr ? pair_of(links, *link) : Pair{member.name.text(), member.source});
    }
  }
  for (const Member& member : links.side(kExpected)) {
    if (!member.partner && member.is_left_out) ++pairing.skipped;
    if (!member.partner && !member.is_left_out) pairing.pairs.push_back({member.name.text(), nullptr, member.source});
  }
  pairing.rules = rules_of(links);
}

void leave_out_extras(const TensorSet& actual, const TensorSet& expected, Pairing& pairing) {
  leave_out_of_side("actual", &Pair::actual, expected, pairing);
  leave_out_of_side("expected", &Pair::expected, actual, pairing);
}

}  // namespace tolera::pairing
