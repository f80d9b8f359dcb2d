#include "compare/pairing/pairing.h"

#include <algorithm>

#include "compare/pairing/by_name.h"
#include "compare/pairing/codes_hint.h"
#include "compare/pairing/map/map_file.h"
#include "compare/pairing/map/mapped_links.h"
#include "compare/pairing/outcome.h"
#include "compare/pairing/rules/layout_rules.h"
#include "compare/pairing/rules/name_rules.h"
#include "compare/pairing/rules/numbering.h"
#include "compare/pairing/rules/twins.h"
#include "compare/pairing/values/by_values.h"
#include "core/advice.h"
#include "core/fail.h"
#include "core/float_mode.h"

namespace tolera {
namespace pairing {
namespace {

std::optional<std::string> hint_of_doubt(const Links& links, const std::vector<Tie>& ties) {
  for (const Tie& tie : ties) {
    const auto first_free = [&](int side) {
      return std::ranges::find_if(tie.members[side],
                                  [&](size_t own) { return links.is_free(side, own) && links.is_reported(side, own); });
    };
    if (tie.are_twins ||
        std::ranges::any_of(kSides, [&](int side) { return first_free(side) == tie.members[side].end(); }))
      continue;
    return fmt::format(
        "'{}' is like '{}', but a rival is about as near, so they stay unpaired; {} can say which is meant",
        links.side(kActual)[*first_free(kActual)].name, links.side(kExpected)[*first_free(kExpected)].name,
        advice::name("--map"));
  }
  return std::nullopt;
}

void pair_by_content(Links& links, Pairing& remarks) {
  const std::vector<Tie> ties = pair_by_values(links);
  enforce_name_rules(links);
  remarks.caveats = check_numbering(links);
  pair_twins(links, ties);
  // A twin that has gone wrong is in no tie, and its partner is left over in one.
  extend_name_rules(links);
  if (auto hint = hint_of_doubt(links, ties)) remarks.hints.push_back(std::move(*hint));
}

Pairing pair_beyond_names(const TensorSet& actual, const TensorSet& expected, const Pairing& by_name,
                          const PairingOptions& options) {
  const IeeeFloatMode ieee;
  Links links(actual, expected, by_name, options);
  Pairing remarks{.hints = by_name.hints};
  std::vector<Link> mapped;
  std::vector<Link*> chosen;
  if (options.map.empty()) {
    if (options.pair == PairBy::kContent) pair_by_content(links, remarks);
    if (options.any_layout) std::ranges::move(choose_layouts(links), std::back_inserter(remarks.caveats));
    chosen = links.all();
  } else {
    mapped = links_of_map(links, options);
    for (Link& link : mapped) chosen.push_back(&link);
  }
  Pairing pairing = outcome_of(links, chosen);
  pairing.hints = std::move(remarks.hints);
  std::ranges::move(remarks.caveats, std::back_inserter(pairing.caveats));
  return pairing;
}

}  // namespace
}  // namespace pairing

PairBy pair_by_named(std::string_view word) {
  if (word == "name") return PairBy::kName;
  if (word == "content") return PairBy::kContent;
  fail(ErrorKind::kValue, "{} takes 'name' or 'content', not '{}'", advice::given("--pair"), word);
}

bool goes_beyond_names(const PairingOptions& options) {
  return options.pair == PairBy::kContent || options.any_layout || !options.map.empty();
}

Pairing pair_tensors(const TensorSet& actual, const TensorSet& expected, const PairingOptions& options) {
  Pairing found = pairing::pair_by_name(actual, expected, options);
  if (goes_beyond_names(options)) found = pairing::pair_beyond_names(actual, expected, found, options);
  if (!std::ranges::all_of(found.pairs, &Pair::has_both_sides)) {
    if (auto hint = codes_hint(actual, expected)) found.hints.push_back(std::move(*hint));
  }
  if (std::ranges::none_of(found.pairs, &Pair::has_both_sides)) pairing::refuse_no_pair(found, options, true);
  if (!options.save_map.empty()) pairing::write_map(options.save_map, pairing::map_rows_of(found));
  return found;
}

}  // namespace tolera
