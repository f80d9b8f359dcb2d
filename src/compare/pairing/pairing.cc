#include "compare/pairing/pairing.h"

#include <algorithm>

#include "compare/pairing/rules/rules.h"
#include "compare/pairing/steps.h"
#include "core/advice.h"
#include "core/fail.h"
#include "core/float_mode.h"
#include "core/freed_memory.h"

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
    return hints.push_back(fmt::format(
        "'{}' resembles '{}', but another tensor is about as close, so they stay unpaired; {} can say which is meant",
        names[kActual], names[kExpected], advice::name("--map")));
  }
}

void link_by_content(Links& links, const Model& model, Pairing& remarks) {
  unlink_resharded(links);
  const bool are_graphs = std::ranges::count(model.formats, Model::Format::kOnnx) == 2;
  const std::vector<Link> namesakes = are_graphs ? unlink_generated_names(links) : std::vector<Link>();
  std::vector<MatchedGroup> ties = pair_by_values(links);
  if (choose_joins(links)) ties = pair_by_values(links);
  return_freed_memory(links.side(kActual).size() + links.side(kExpected).size());  // that of the fingerprints
  links.find_layers();
  enforce_name_rules(links);
  check_numbering(links);
  check_order_of_numbers(links);
  check_roles(links);
  pair_twins(links, ties);
  // A twin that has gone wrong is in no tie, and its partner is left over in one.
  extend_name_rules(links);
  pair_by_place(links);
  for (const Link& link : namesakes) {
    if (links.is_free(kActual, link.actual) && links.is_free(kExpected, link.expected))
      links.join_by_name(link.actual, link.expected);
  }
  check_parts(links);
  pair_copies(links, model);
  excuse_graph_leftovers(model, links);
  add_hint_of_doubt(links, ties, remarks.hints);
}

void link_beyond_names(Links& links, const Model& model, const PairingOptions& options, const PairMap& map,
                       Pairing& remarks) {
  const IeeeFloatMode ieee;
  if (options.pair == PairBy::kContent) apply_format_conventions(model, links, remarks.hints);
  if (!options.map.empty()) {
    link_by_map(links, map.rows, options);
    return links.find_layers();
  }
  links.find_roles();
  options.pair == PairBy::kContent ? link_by_content(links, model, remarks) : links.find_layers();
  for (const auto& caveat :
       {choose_layouts(links, model, options.any_layout),
        options.pair == PairBy::kContent && options.allow_missing ? caveat_of_lookalikes(links) : std::nullopt}) {
    if (caveat) remarks.caveats.push_back(*caveat);
  }
}

}  // namespace
}  // namespace pairing

PairBy pair_by_named(std::string_view word) {
  if (word == "name") return PairBy::kName;
  if (word == "content") return PairBy::kContent;
  fail(ErrorKind::kValue, "{} takes 'name' or 'content', not '{}'", advice::given("--pair"), word);
}

bool pairs_by_content(const TensorSet& actual, const TensorSet& expected, const PairingOptions& options) {
  if (options.pair != PairBy::kFormat) return options.pair == PairBy::kContent;
  return pairing::Model::format_of(actual) != pairing::Model::format_of(expected);
}

bool goes_beyond_names(const PairingOptions& options) {
  return options.pair == PairBy::kContent || options.any_layout || !options.map.empty();
}

Pairing pair_tensors(const TensorSet& actual, const TensorSet& expected, const PairingOptions& given,
                     const PairMap& map, std::span<const std::string> globs_of_settings) {
  PairingOptions options = given;
  options.pair = pairs_by_content(actual, expected, given) ? PairBy::kContent : PairBy::kName;
  Pairing found;
  pairing::Links links = pairing::link_by_name(actual, expected, options, found.hints);
  for (const std::string& glob : globs_of_settings) std::erase(found.hints, pairing::unused_glob_hint(glob));
  if (goes_beyond_names(options)) pairing::link_beyond_names(links, {actual, expected}, options, map, found);
  pairing::add_outcome(links, found);
  if (found.pairs.empty() && !globs_of_settings.empty()) return found;
  if (std::ranges::none_of(found.pairs, &Pair::has_both_sides)) pairing::refuse_no_pair(links, found, options, true);
  if (map.save) map.save(pairing::map_rows_of(links, found));
  pairing::leave_out_extras(actual, expected, found);
  return found;
}

}  // namespace tolera
