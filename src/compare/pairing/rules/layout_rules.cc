#include "compare/pairing/rules/rules.h"

#include <fmt/format.h>

#include <algorithm>

namespace tolera::pairing {
namespace {

// The layouts that most tensors of a template were found in are tried on all of them.
constexpr size_t kMostLayoutsTried = 3;
constexpr size_t kShownLayoutBytes = 72;

std::string described(const Relayout& layout) {
  if (layout.empty()) return "as it lies";
  const std::string text = layout.text();
  return "after " + (text.size() > kShownLayoutBytes ? text.substr(0, kShownLayoutBytes) + "..." : text);
}

std::vector<Relayout> commonest_layouts(const std::vector<Link*>& voters) {
  std::map<std::string, std::pair<int64_t, const Relayout*>> tally;
  for (const Link* link : voters) {
    auto& [votes, layout] = tally[link->found->layout.text()];
    ++votes;
    layout = &link->found->layout;
  }
  std::vector<Relayout> layouts;
  while (!tally.empty() && layouts.size() < kMostLayoutsTried) {
    const auto winner = std::ranges::max_element(tally, {}, [](const auto& entry) { return entry.second.first; });
    layouts.push_back(*winner->second.second);
    tally.erase(winner);
  }
  return layouts;
}

void choose_layout(const Links& links, const std::vector<Link*>& family) {
  std::vector<Link*> voters = family;  // in some layout they are alike
  std::erase_if(voters, [](const Link* link) { return !link->found; });
  if (voters.empty()) return;
  for (const Relayout& layout : commonest_layouts(voters)) {
    std::vector<Link*> against = voters;
    std::erase_if(against, [&](const Link* link) { return fits_as_well(links.sources(*link), layout, *link->found); });
    if (2 * against.size() >= voters.size()) continue;
    for (Link* link : family) {
      const SourcePair pair = links.sources(*link);
      if (layout.shape_after(pair.expected->shape) == pair.actual->shape) link->layout = layout;
    }
    for (Link* link : against) {
      if (!link->departure.empty()) continue;
      link->departure = fmt::format("it agrees {}, but the rest of its template {}", described(link->found->layout),
                                    described(layout));
    }
    return;
  }
  for (Link* link : voters) {
    link->layout = link->found->layout;
    link->dispute(fmt::format("it agrees {}, but its template has no layout that most share", described(link->layout)));
  }
}

}  // namespace

void choose_layouts(Links& links) {
  std::map<std::pair<Templates, std::vector<int64_t>>, std::vector<Link*>> families;
  for (Link* link : links.all()) {
    // Raw data has no layout but its partner's, and what is skipped need not be readable.
    const auto is_unknown = [&](int side) {
      return links.member(*link, side).is_skipped || links.member(*link, side).source->shapeless;
    };
    if (std::ranges::any_of(kSides, is_unknown)) continue;
    const Dims& shape = links.sources(*link).expected->shape;
    families[{links.templates(*link), {shape.begin(), shape.end()}}].push_back(link);
  }
  std::erase_if(families, [&](const auto& family) { return !links.has_reported(family.second); });

  std::vector<Link*> unknown;
  std::vector<SourcePair> pairs;
  for (const auto& [key, family] : families) {
    for (Link* link : family) {
      if (link->found) continue;
      unknown.push_back(link);
      pairs.push_back(links.sources(*link));
    }
  }
  for (size_t i = 0; std::optional<FoundLayout> & found : find_layouts(pairs)) unknown[i++]->found = std::move(found);
  for (const auto& [key, family] : families) choose_layout(links, family);
}

}  // namespace tolera::pairing
