#include "compare/pairing/rules/layout_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "compare/pairing/rules/pair_templates.h"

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

void find_missing_fits(Links& links, const std::vector<Link*>& wanted) {
  std::vector<Link*> unknown = wanted;
  std::erase_if(unknown, [](const Link* link) { return link->fit.has_value(); });
  std::vector<SourcePair> pairs;
  pairs.reserve(unknown.size());
  for (const Link* link : unknown) pairs.push_back(links.sources(*link));
  std::vector<std::optional<Fit>> fits = find_layouts(pairs);
  for (size_t i = 0; i < fits.size(); ++i) unknown[i]->fit = std::move(fits[i]);
}

class Family {
 public:
  Family(const Links& links, const std::vector<Link*>& members) : links_(links), members_(members) {
    std::ranges::copy_if(members, std::back_inserter(voters_), [](const Link* link) { return link->fit.has_value(); });
  }

  // False if they have no layout in common, and need not have one.
  bool choose() const {
    if (voters_.empty()) return true;
    for (const Relayout* layout : commonest_layouts()) {
      std::vector<Link*> against = voters_;
      std::erase_if(against,
                    [&](const Link* link) { return fits_as_well(links_.sources(*link), *layout, *link->fit); });
      if (2 * against.size() >= voters_.size()) continue;
      impose(*layout, against);
      return true;
    }
    for (Link* link : voters_) link->layout = link->fit->layout;
    const auto is_in_layer = [&](int side) { return links_.member(*voters_.front(), side).place.is_in_layer(); };
    if (std::ranges::none_of(kSides, is_in_layer)) return false;
    for (Link* link : voters_) {
      link->departure =
          fmt::format("it agrees {}, but its template has no layout that most share", described(link->layout));
      link->is_disputed = true;
    }
    return true;
  }

 private:
  std::vector<const Relayout*> commonest_layouts() const {
    std::map<std::string, std::pair<int64_t, const Relayout*>> tally;
    for (const Link* link : voters_) {
      auto& [votes, layout] = tally[link->fit->layout.text()];
      ++votes;
      layout = &link->fit->layout;
    }
    std::vector<std::pair<int64_t, const Relayout*>> ranked;
    ranked.reserve(tally.size());
    for (const auto& [text, entry] : tally) ranked.push_back(entry);
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
    std::vector<const Relayout*> layouts;
    for (size_t i = 0; i < std::min(ranked.size(), kMostLayoutsTried); ++i) layouts.push_back(ranked[i].second);
    return layouts;
  }

  void impose(const Relayout& layout, const std::vector<Link*>& against) const {
    for (Link* link : members_) {
      const SourcePair pair = links_.sources(*link);
      if (layout.shape_after(pair.expected->shape) == pair.actual->shape) link->layout = layout;
    }
    for (Link* link : against) {
      if (!link->departure.empty()) continue;
      link->departure =
          fmt::format("it agrees {}, but the rest of its template {}", described(link->fit->layout), described(layout));
    }
  }

  const Links& links_;
  const std::vector<Link*>& members_;
  std::vector<Link*> voters_;  // in some layout they are alike
};

}  // namespace

std::vector<Caveat> choose_layouts(Links& links) {
  const PairTemplates templates(links);
  std::map<std::pair<std::array<std::string, 2>, std::vector<int64_t>>, std::vector<Link*>> families;
  for (Link* link : links.all()) {
    const SourcePair pair = links.sources(*link);
    // Raw data has no layout but its partner's, and what is skipped need not be readable.
    const auto is_unknown = [&](int side) {
      return links.member(*link, side).is_skipped || links.member(*link, side).source->shapeless;
    };
    if (std::ranges::any_of(kSides, is_unknown)) continue;
    families[{templates.of(*link), {pair.expected->shape.begin(), pair.expected->shape.end()}}].push_back(link);
  }
  std::erase_if(families, [&](const auto& family) {
    return std::ranges::none_of(family.second, [&](const Link* link) { return links.is_reported(*link); });
  });

  std::vector<Link*> wanted;
  for (const auto& [key, members] : families) wanted.insert(wanted.end(), members.begin(), members.end());
  find_missing_fits(links, wanted);
  std::vector<Caveat> caveats;
  for (const auto& [key, members] : families) {
    if (Family(links, members).choose()) continue;
    caveats.push_back({"shuffled", fmt::format("the layouts of '{}' follow no rule", key.first[kActual])});
  }
  return caveats;
}

}  // namespace tolera::pairing
