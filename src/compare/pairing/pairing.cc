#include "compare/pairing/pairing.h"

#include <algorithm>

#include "compare/pairing/rules/rules.h"
#include "compare/pairing/steps.h"
#include "core/advice.h"
#include "core/fail.h"
#include "core/float_mode.h"

namespace tolera {
namespace pairing {
namespace {

void add_hint_of_doubt(const Links& links, const std::vector<MatchedGroup>& ties, std::vector<std::string>& hints) {
  for (const MatchedGroup& tie : ties) {
    std::vector<std::string> names;
    for (const int side : kSides) {
      const auto is_alone = [&](size_t own) { return links.is_free(side, own) && !links.side(side)[own].is_left_out; };
      const auto first = std::ranges::find_if(tie.numbers[side], is_alone);
      if (first != tie.numbers[side].end()) names.push_back(links.side(side)[*first].name.text());
    }
    if (tie.are_twins || names.size() < 2) continue;
    return hints.push_back(
        fmt::format("'{}' is like '{}', but a rival is about as near, so they stay unpaired; {} can say which is meant",
                    names[kActual], names[kExpected], advice::name("--map")));
  }
}

void link_beyond_names(Links& links, const PairingOptions& options, const PairMap& map, Pairing& remarks) {
  const IeeeFloatMode ieee;
  links.find_layers();
  if (!options.map.empty()) return links.replace(links_of_map(links, map.rows, options));
  if (options.pair == PairBy::kContent) {
    const std::vector<MatchedGroup> ties = pair_by_values(links);
    enforce_name_rules(links);
    check_numbering(links);
    pair_twins(links, ties);
    // A twin that has gone wrong is in no tie, and its partner is left over in one.
    extend_name_rules(links);
    add_hint_of_doubt(links, ties, remarks.hints);
  }
  if (options.any_layout) choose_layouts(links);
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

Pairing pair_tensors(const TensorSet& actual, const TensorSet& expected, const PairingOptions& options,
                     const PairMap& map, std::span<const std::string> globs_of_settings) {
  Pairing found;
  pairing::Links links = pairing::link_by_name(actual, expected, options, found.hints);
  for (const std::string& glob : globs_of_settings) std::erase(found.hints, pairing::unused_glob_hint(glob));
  if (goes_beyond_names(options)) pairing::link_beyond_names(links, options, map, found);
  pairing::add_outcome(links, found);
  if (found.pairs.empty() && !globs_of_settings.empty()) return found;
  if (std::ranges::none_of(found.pairs, &Pair::has_both_sides)) pairing::refuse_no_pair(links, found, options, true);
  if (map.save) map.save(pairing::map_rows_of(found));
  pairing::leave_out_extras(actual, expected, found);
  return found;
}

}  // namespace tolera
