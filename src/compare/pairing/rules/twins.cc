#include "compare/pairing/rules/twins.h"

#include <algorithm>
#include <set>

#include "compare/pairing/rules/stacks.h"
#include "compare/pairing/rules/words.h"

namespace tolera::pairing {
namespace {

// Each tensor is weighed against so many of the other side, which keeps the cost linear.
constexpr size_t kMostTwinsWeighed = 64;

using Twins = std::array<std::vector<size_t>, 2>;

// "blk.3.attn_q" of "blk.3.attn_q.bias"
std::string_view module_of(std::string_view name) { return name.substr(0, name.find_last_of("./")); }

class TwinPairing {
 public:
  explicit TwinPairing(Links& links) : links_(links) {
    const std::vector<Link*> paired = links.all();
    for (const Link* link : paired) {
      modules_.emplace(module_of(links.member(*link, kActual).name.key),
                       module_of(links.member(*link, kExpected).name.key));
    }
    for (const auto& [names, stacks] : stack_pairs_of(links, paired)) {
      if (!stacks.offset) continue;
      for (const Link* link : stacks.links) {
        const int64_t number = *links.layer(*link, kActual).number;
        layer_in_expected_[{names[kActual], number}] = {names[kExpected], number + *stacks.offset};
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
        if ((own[kActual].size() == own[kExpected].size()) == is_whole) pair_in_batches(own, false);
      }
    }
    pair_in_batches(twins, true);
  }

 private:
  using Layer = std::pair<std::string, int64_t>;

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

  void pair_in_batches(Twins twins, bool checks_layers) {
    for (const int side : kSides)
      std::erase_if(twins[side], [&](size_t number) { return !links_.is_free(side, number); });
    for (size_t first = 0; first < std::min(twins[kActual].size(), twins[kExpected].size());
         first += kMostTwinsWeighed) {
      const auto batch = [&](int side) {
        return std::span(twins[side]).subspan(first, std::min(kMostTwinsWeighed, twins[side].size() - first));
      };
      pair_likeliest(batch(kActual), batch(kExpected), checks_layers);
    }
  }

  void pair_likeliest(std::span<const size_t> actuals, std::span<const size_t> expecteds, bool checks_layers) {
    struct Choice {
      std::tuple<bool, bool, bool, int> likeness;
      size_t actual;
      size_t expected;
    };
    std::vector<std::vector<std::string>> expected_words;
    for (const size_t expected : expecteds)
      expected_words.push_back(words_of(links_.side(kExpected)[expected].name.key));
    std::vector<Choice> choices;
    for (const size_t actual : actuals) {
      const Member& own = links_.side(kActual)[actual];
      const std::vector<std::string> words = words_of(own.name.key);
      for (size_t i = 0; i < expecteds.size(); ++i) {
        if (checks_layers && are_in_other_layers(actual, expecteds[i])) continue;
        const Member& other = links_.side(kExpected)[expecteds[i]];
        const bool are_siblings = modules_.contains({module_of(own.name.key), module_of(other.name.key)});
        const bool has_one_shape = own.source->shape == other.source->shape;
        const bool follows_a_rule = rules_.contains({own.layer.rest, other.layer.rest});
        const int words_in_common = shared_words(words, expected_words[i]);
        choices.push_back({{has_one_shape, are_siblings, follows_a_rule, words_in_common}, actual, expecteds[i]});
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
