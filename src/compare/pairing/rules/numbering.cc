#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compare/pairing/rules/rules.h"

namespace tolera::pairing {
namespace {

// So few layers cannot outvote two that have traded places.
constexpr int64_t kMostLayersWithoutMajority = 4;
// With fewer, two thirds of them may be in order by chance.
constexpr size_t kLeastCounted = 6;

// `counted` have names of one template on the side of the counter. It should run through the layers of the other side,
// and through each layer in the same way. Returns whether most of it does.
bool check_counter(const Links& links, std::vector<Link*> counted, int counter) {
  if (counted.size() < kLeastCounted) return false;
  const auto layer = [&](const Link* link) -> const LayerName& { return links.layer(*link, 1 - counter); };
  std::ranges::stable_sort(counted, {}, [&](const Link* link) { return *links.layer(*link, counter).number; });

  std::map<int64_t, int64_t> seen_in_layer;
  std::map<std::string_view, std::vector<int64_t>> turns;  // of a template, in each layer
  for (const Link* link : counted) turns[layer(link).rest].push_back(seen_in_layer[*layer(link).number]++);
  for (auto& [rest, own] : turns) std::ranges::sort(own);
  std::vector<Link*> wanted = counted;
  std::ranges::stable_sort(wanted, {}, [&](const Link* link) {
    const std::vector<int64_t>& own = turns.at(layer(link).rest);
    return std::pair(*layer(link).number, own[own.size() / 2]);
  });

  std::vector<size_t> misplaced;
  for (size_t i = 0; i < counted.size(); ++i) {
    if (counted[i] != wanted[i]) misplaced.push_back(i);
  }
  if (3 * misplaced.size() > counted.size()) return false;
  for (const size_t i : misplaced) {
    // Its name on the counter's side would go with the other name of the link that belongs here.
    const Link& named =
        counter == kActual ? *wanted[i] : *counted[std::ranges::find(wanted, counted[i]) - wanted.begin()];
    counted[i]->dispute(fmt::format(
        "it has the values of '{}', but by the order of the numbers in the names it should have those of '{}'",
        links.name(*counted[i], kExpected), links.name(named, kExpected)));
  }
  return true;
}

bool check_counters(const Links& links, const StackPair& stacks) {
  for (const int counter : kSides) {
    std::map<std::string_view, std::vector<Link*>> by_template;
    for (Link* link : stacks.links) by_template[links.layer(*link, counter).rest].push_back(link);
    bool is_ordered = true;
    for (const auto& [rest, counted] : by_template) is_ordered = check_counter(links, counted, counter) && is_ordered;
    if (is_ordered) return true;
  }
  return false;
}

void find_offset(const Links& links, StackPair& stacks) {
  std::array<std::set<int64_t>, 2> numbers;
  std::array<std::set<std::string_view>, 2> templates;
  std::map<int64_t, int64_t> votes;
  bool are_layers = true;
  for (const Link* link : stacks.links) {
    for (const int side : kSides) {
      const LayerName& layer = links.layer(*link, side);
      numbers[side].insert(*layer.number);
      templates[side].insert(layer.rest);
      are_layers = are_layers && layer.is_in_layer();
    }
    ++votes[*links.offset(*link)];
  }
  stacks.has_same_numbers = numbers[kActual] == numbers[kExpected];

  // Any other offset would leave the first layer of a side over.
  const int64_t between_firsts = *numbers[kExpected].begin() - *numbers[kActual].begin();
  const int64_t offset = votes[between_firsts] > votes[0] ? between_firsts : 0;
  const int64_t count = std::ssize(stacks.links);
  if (count < 2) return;
  const bool has_majority = 2 * votes[offset] > count;
  // The layers of a model keep their numbers, however few of them do so here.
  const bool has_blocks = templates[kActual].size() > 1 && templates[kExpected].size() > 1;
  const bool must_keep_numbers =
      are_layers && stacks.has_same_numbers && (has_blocks || count <= kMostLayersWithoutMajority);
  if (has_majority || must_keep_numbers) stacks.offset = offset;
}

}  // namespace

void check_numbering(Links& links) {
  std::vector<Link*> found = links.all();
  std::erase_if(found, [](const Link* link) { return link->paired_by != PairedBy::kValues; });
  for (const auto& [names, stacks] : stack_pairs_of(links, found)) {
    if (stacks.offset || stacks.links.size() < 2 || check_counters(links, stacks) || !stacks.has_same_numbers) continue;
    for (Link* link : stacks.links) {
      if (!link->departure.empty() || links.offset(*link) == 0) continue;
      link->dispute(fmt::format(
          "it has the values of '{}'; both sides use the same numbers in their names, but in an irregular order",
          links.name(*link, kExpected)));
    }
  }
}

StackPairs stack_pairs_of(const Links& links, const std::vector<Link*>& chosen) {
  StackPairs pairs;
  for (Link* link : chosen) {
    if (!links.offset(*link)) continue;
    pairs[{links.layer(*link, kActual).stack, links.layer(*link, kExpected).stack}].links.push_back(link);
  }
  for (auto& [names, stacks] : pairs) find_offset(links, stacks);
  return pairs;
}

}  // namespace tolera::pairing
