#include "compare/pairing/outcome.h"

#include <fmt/format.h>

#include <algorithm>

#include "compare/pairing/rules/pair_templates.h"

namespace tolera::pairing {
namespace {

Pair pair_of(const Links& members, const Link& link) {
  const Member& actual = members.member(link, kActual);
  const Member& expected = members.member(link, kExpected);
  return {.name = actual.name.empty() ? expected.name : actual.name,
          .actual = actual.source,
          .expected = expected.source,
          .partner = link.ground == Ground::kName ? std::nullopt : std::optional(expected.name),
          .layout = link.layout,
          .departure = link.departure,
          .is_disputed = link.is_disputed};
}

// " (*+1)" if all the numbers of expected are so much larger.
std::string offset_text(const Links& members, const std::vector<const Link*>& links) {
  const auto offset_in = [&](const Link* link) {
    const std::optional<int64_t> actual = members.member(*link, kActual).place.number;
    const std::optional<int64_t> expected = members.member(*link, kExpected).place.number;
    return actual && expected ? *expected - *actual : 0;
  };
  const int64_t offset = offset_in(links.front());
  const bool is_shared = std::ranges::all_of(links, [&](const Link* link) { return offset_in(link) == offset; });
  return is_shared && offset != 0 ? fmt::format(" (*{:+})", offset) : "";
}

std::vector<PairRule> rules_of(const Links& members, const std::vector<const Link*>& reported) {
  const PairTemplates templates(members);
  std::map<std::pair<std::array<std::string, 2>, std::string>, size_t> places;
  std::vector<std::vector<const Link*>> groups;
  for (const Link* link : reported) {
    const bool is_plain =
        link->layout.empty() && members.member(*link, kActual).name == members.member(*link, kExpected).name;
    if (is_plain || link->is_disputed) continue;
    const auto [place, is_new] = places.try_emplace({templates.of(*link), link->layout.text()}, groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(link);
  }
  std::vector<PairRule> rules;
  for (const std::vector<const Link*>& group : groups) {
    const Link& first = *group.front();
    std::array names{members.member(first, kActual).name, members.member(first, kExpected).name};
    if (group.size() > 1) {
      names = templates.of(first);
      names[kExpected] += offset_text(members, group);
    }
    const auto layout = first.layout.empty() ? std::nullopt : std::optional(first.layout.text());
    rules.push_back({names[kActual], names[kExpected], layout, std::ssize(group)});
  }
  return rules;
}

// One for all, since a shuffled axis is seldom alone.
std::optional<Caveat> caveat_of_shuffles(const std::vector<Pair>& pairs) {
  const auto is_shuffled = [](const Pair& pair) { return pair.layout.is_arbitrary() && pair.departure.empty(); };
  const auto first = std::ranges::find_if(pairs, is_shuffled);
  if (first == pairs.end()) return std::nullopt;
  const auto others = std::ranges::count_if(pairs, is_shuffled) - 1;
  const std::string also = others > 0 ? fmt::format(", as in {} more", others) : "";
  return Caveat{"shuffled", "an axis is in an order that follows no rule" + also, first->name};
}

}  // namespace

Pairing outcome_of(const Links& members, const std::vector<Link*>& chosen) {
  std::vector<const Link*> of_actual(members.side(kActual).size());
  std::vector<bool> is_taken(members.side(kExpected).size());
  for (const Link* link : chosen) {
    of_actual[link->actual] = link;
    is_taken[link->expected] = true;
  }

  Pairing pairing;
  std::vector<const Link*> reported;
  for (size_t number = 0; number < of_actual.size(); ++number) {
    const Link* const link = of_actual[number];
    if (link != nullptr && members.is_reported(*link)) {
      pairing.pairs.push_back(pair_of(members, *link));
      reported.push_back(link);
    } else if (link == nullptr && members.is_reported(kActual, number)) {
      pairing.pairs.push_back({members.side(kActual)[number].name, members.side(kActual)[number].source});
    } else {
      ++pairing.skipped;
    }
  }
  for (size_t number = 0; number < is_taken.size(); ++number) {
    if (is_taken[number]) continue;
    if (members.is_reported(kExpected, number)) {
      pairing.pairs.push_back({members.side(kExpected)[number].name, nullptr, members.side(kExpected)[number].source});
    } else {
      ++pairing.skipped;
    }
  }
  pairing.rules = rules_of(members, reported);
  if (auto caveat = caveat_of_shuffles(pairing.pairs)) pairing.caveats.push_back(std::move(*caveat));
  return pairing;
}

}  // namespace tolera::pairing
