#include <algorithm>
#include <set>

#include "compare/pairing/rules/rules.h"

namespace tolera::pairing {
namespace {

// So few layers cannot outvote two that have traded places.
constexpr int64_t kMostLayersWithoutMajority = 4;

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
