#include <algorithm>
#include <set>

#include "compare/pairing/rules/rules.h"

namespace tolera::pairing {
namespace {

// Each tensor is weighed against so many of the other side, which keeps the cost linear.
constexpr size_t kMostTwinsWeighed = 64;

using Twins = std::array<std::vector<size_t>, 2>;

// "blk.3.attn_q" of "blk.3.attn_q.bias"
std::string_view module_of(const Member& member) {
  return std::string_view(member.name.key).substr(0, member.name.key.find_last_of("./"));
}

class TwinPairing {
 public:
  explicit TwinPairing(Links& links) : links_(links) {
    const std::vector<Link*> paired = links.all();
    for (const Link* link : paired) {
      modules_.emplace(module_of(links.member(*link, kActual)), module_of(links.member(*link, kExpected)));
    }
    for (const auto& [names, stacks] : stack_pairs_of(links, paired)) {
      if (!stacks.offset) continue;
      for (const Link* link : stacks.links) {
        const LayerName& actual = links.layer(*link, kActual);
        layer_in_expected_[{actual.stack, *actual.number}] = {links.layer(*link, kExpected).stack,
                                                              *actual.number + *stacks.offset};
      }
    }
  }

  void pair(const Twins& twins) {
    std::map<Layer, Twins> by_layer;
    for (const int side : kSides) {
      for (const size_t number : twins[side]) {
        if (const auto layer = layer_of(side, number)) by_layer[*layer][side].push_back(number);
      }
    }
    // The layers that lack no twin set the rules for those that do.
    for (const bool is_whole : {true, false}) {
      for (const auto& [layer, own] : by_layer) {
        if ((own[kActual].size() == own[kExpected].size()) == is_whole) pair_likeliest(own);
      }
    }
    pair_likeliest(twins);
  }

 private:
  using Layer = std::pair<std::string_view, int64_t>;

  // In the terms of expected.
  std::optional<Layer> layer_of(int side, size_t number) const {
    const LayerName& layer = links_.side(side)[number].layer;
    if (!layer.number) return std::nullopt;
    const Layer own{layer.stack, *layer.number};
    if (side == kExpected) return own;
    const auto found = layer_in_expected_.find(own);
    return found == layer_in_expected_.end() ? std::nullopt : std::optional(found->second);
  }

  // Twins in two different layers are no pair: each of them lacks its partner.
  bool are_in_other_layers(size_t actual, size_t expected) const {
    const std::optional<Layer> own = layer_of(kActual, actual);
    const std::optional<Layer> other = layer_of(kExpected, expected);
    return own && other && own->first == other->first && own->second != other->second;
  }

  void pair_likeliest(Twins twins) {
    std::array<std::vector<std::vector<std::string>>, 2> words;
    for (const int side : kSides) {
      std::erase_if(twins[side], [&](size_t own) { return !links_.is_free(side, own); });
      for (const size_t own : twins[side]) words[side].push_back(words_of(links_.side(side)[own].name.key));
    }
    struct Choice {
      std::tuple<bool, bool, bool, bool, int> likeness;
      size_t actual;
      size_t expected;
    };
    std::vector<Choice> choices;
    for (size_t i = 0; i < twins[kActual].size(); ++i) {
      const Member& own = links_.side(kActual)[twins[kActual][i]];
      const size_t first = i / kMostTwinsWeighed * kMostTwinsWeighed;
      for (size_t k = first; k < std::min(first + kMostTwinsWeighed, twins[kExpected].size()); ++k) {
        if (are_in_other_layers(twins[kActual][i], twins[kExpected][k])) continue;
        const Member& other = links_.side(kExpected)[twins[kExpected][k]];
        const std::tuple likeness(own.source->shape == other.source->shape,
                                  modules_.contains({module_of(own), module_of(other)}),
                                  rules_.contains({own.layer.rest, other.layer.rest}),
                                  own.role.letters.find_first_of(other.role.letters) != std::string::npos,
                                  shared_words(words[kActual][i], words[kExpected][k]));
        choices.push_back({likeness, twins[kActual][i], twins[kExpected][k]});
      }
    }
    std::ranges::stable_sort(choices, std::greater(), &Choice::likeness);
    for (const Choice& choice : choices) {
      if (!links_.is_free(kActual, choice.actual) || !links_.is_free(kExpected, choice.expected)) continue;
      const Link& link = links_.join(choice.actual, choice.expected, PairedBy::kTie);
      const LayerName& own = links_.layer(link, kActual);
      const LayerName& other = links_.layer(link, kExpected);
      if (own.is_in_layer() && other.is_in_layer()) rules_.emplace(own.rest, other.rest);
    }
  }

  Links& links_;
  std::set<std::pair<std::string_view, std::string_view>> modules_;  // that have a pair
  std::set<std::pair<std::string_view, std::string_view>> rules_;    // what follows the numbers of paired twins
  std::map<Layer, Layer> layer_in_expected_;
};

}  // namespace

void pair_twins(Links& links, const std::vector<MatchedGroup>& ties) {
  if (ties.empty()) return;
  TwinPairing pairing(links);
  for (const MatchedGroup& tie : ties) {
    if (tie.are_twins) pairing.pair(tie.numbers);
  }
}

}  // namespace tolera::pairing
