#include "compare/pairing/rules/name_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "compare/pairing/rules/stacks.h"
#include "compare/pairing/rules/words.h"
#include "core/layout.h"

namespace tolera::pairing {
namespace {

// A tensor with a name of its own is held to the rule of its partner only if this many pairs follow that.
constexpr int64_t kLeastVotesAgainstStray = 3;

using Layers = std::map<int64_t, size_t>;  // the tensors of a template, by their numbers

struct NameRule {
  Templates templates;
  int64_t offset;
  const StackPairs::value_type* stacks;
  int64_t votes = 0;
  int likeness = 0;  // of the templates

  int64_t number_across(int side, int64_t number) const { return side == kActual ? number + offset : number - offset; }
};

class NameRules {
 public:
  NameRules(Links& links, const std::vector<Link*>& voters) : links_(links), stacks_(stack_pairs_of(links, voters)) {
    for (const int side : kSides) {
      for (size_t i = 0; i < links.side(side).size(); ++i) {
        const LayerName& layer = links.side(side)[i].layer;
        if (layer.number) layers_[side][layer.template_text()].emplace(*layer.number, i);
      }
    }
    for (const auto& stacks : stacks_) {
      if (stacks.second.offset) add_rules(stacks);
    }
    std::ranges::stable_sort(rules_, std::greater(),
                             [](const NameRule& rule) { return std::pair(rule.votes, rule.likeness); });
  }

  // The strongest first.
  const std::vector<NameRule>& all() const { return rules_; }
  const Layers& layers(int side, const std::string& text) const { return layers_[side].at(text); }

  // Those whose two names exist.
  std::vector<Link> pairs_of(const NameRule& rule) const {
    const int fewer =
        layers(kActual, rule.templates[kActual]).size() > layers(kExpected, rule.templates[kExpected]).size();
    const Layers& others = layers(1 - fewer, rule.templates[1 - fewer]);
    std::vector<Link> pairs;
    for (const auto& [number, own] : layers(fewer, rule.templates[fewer])) {
      const auto other = others.find(rule.number_across(fewer, number));
      if (other == others.end()) continue;
      Link& pair = pairs.emplace_back();
      pair.actual = fewer == kActual ? own : other->second;
      pair.expected = fewer == kActual ? other->second : own;
    }
    return pairs;
  }

 private:
  void add_rules(const StackPairs::value_type& stacks) {
    std::map<Templates, int64_t> votes;
    for (const Link* link : stacks.second.links) {
      ++votes[{links_.layer(*link, kActual).template_text(), links_.layer(*link, kExpected).template_text()}];
    }
    for (const auto& [templates, count] : votes) {
      const int likeness = shared_words(words_of(templates[kActual]), words_of(templates[kExpected]));
      rules_.push_back({templates, *stacks.second.offset, &stacks, count, likeness});
    }
  }

  const Links& links_;
  StackPairs stacks_;
  std::array<std::unordered_map<std::string, Layers>, 2> layers_;
  std::vector<NameRule> rules_;
};

bool has_one_size(const SourcePair& pair) {
  return element_count(pair.actual->shape) == element_count(pair.expected->shape);
}

class Enforcement {
 public:
  explicit Enforcement(Links& links) : links_(links), rules_(links, links.all()) {
    for (const int side : kSides) {
      settled_by_[side].resize(links.side(side).size());
      for (const Member& member : links.side(side)) by_values_[side].push_back(member.partner);
    }
  }

  void run() {
    std::vector<const NameRule*> applied;
    for (const NameRule& rule : rules_.all()) {
      if (apply(rule)) applied.push_back(&rule);
    }
    for (const NameRule* rule : applied) {
      for (const int side : kSides) mark_strays(*rule, side);
    }
    close_swaps();
    for (Link* link : links_.all()) {
      const std::optional<size_t> found = by_values_[kActual][link->actual];
      if (!found || *found == link->expected) continue;
      link->departure = fmt::format("it has the values of '{}', but its place is that of '{}'",
                                    links_.side(kExpected)[*found].name.text(), links_.name(*link, kExpected));
    }
  }

 private:
  bool is_paired_by_name(int side, size_t number) const {
    const Link* const link = links_.link_of(side, number);
    return link != nullptr && link->paired_by == PairedBy::kName;
  }

  // Whether the values of one of them are those of a third template.
  bool contradicts(const Link& pair, const NameRule& rule) const {
    return std::ranges::any_of(kSides, [&](int side) {
      const std::optional<size_t> found = by_values_[side][pair.member(side)];
      return found && links_.side(1 - side)[*found].layer.template_text() != rule.templates[1 - side];
    });
  }

  bool is_possible(const Link& pair) const {
    if (by_values_[kActual][pair.actual] == pair.expected) return true;
    return std::ranges::none_of(kSides, [&](int side) {
      const size_t own = pair.member(side);
      const bool fits_only_another = by_values_[side][own] && !has_one_size(links_.sources(pair));
      return is_paired_by_name(side, own) || fits_only_another;
    });
  }

  bool apply(const NameRule& rule) {
    std::vector<Link> pairs = rules_.pairs_of(rule);
    std::erase_if(pairs, [&](const Link& pair) {
      return settled_by_[kActual][pair.actual] || settled_by_[kExpected][pair.expected] || !is_possible(pair);
    });
    if (std::ranges::count_if(pairs, [&](const Link& pair) { return contradicts(pair, rule); }) > rule.votes)
      return false;
    for (const Link& pair : pairs) {
      if (links_.side(kActual)[pair.actual].partner != pair.expected)
        links_.join(pair.actual, pair.expected, PairedBy::kRule);
      for (const int side : kSides) settled_by_[side][pair.member(side)] = &rule;
    }
    return true;
  }

  // The rule's name for a tensor's partner does not exist, and its values are under a wrong number or an odd name.
  void mark_strays(const NameRule& rule, int side) {
    if (rule.votes < kLeastVotesAgainstStray) return;
    const Layers& layers = rules_.layers(side, rule.templates[side]);
    const Layers& others = rules_.layers(1 - side, rule.templates[1 - side]);
    // A template that gathers many kinds, as a counter does, has no one rule.
    if (4 * rule.votes < 3 * std::ssize(layers)) return;
    for (const auto& [number, own] : layers) {
      Link* const link = links_.link_of(side, own);
      const int64_t wanted = rule.number_across(side, number);
      const bool follows_a_rule = settled_by_[side][own] != nullptr && settled_by_[side][own]->votes > 1;
      if (link == nullptr || link->paired_by != PairedBy::kValues || follows_a_rule || others.contains(wanted))
        continue;
      const LayerName& other = links_.layer(*link, 1 - side);
      // The first and the last of a sequence often have names of their own, such as "stem" and "head".
      const bool is_inner = number != layers.begin()->first && number != layers.rbegin()->first;
      if (!is_inner && other.stack != rule.stacks->first[1 - side]) continue;
      link->dispute(fmt::format("it pairs with '{}', against the rule {} = {}", links_.name(*link, kExpected),
                                rule.templates[kActual], rule.templates[kExpected]));
    }
  }

  // Where a tensor has traded values with one that follows no rule, the two that are left over are a pair.
  void close_swaps() {
    for (size_t actual = 0; actual < by_values_[kActual].size(); ++actual) {
      const std::optional<size_t> found = by_values_[kActual][actual];
      if (!found || !links_.is_free(kActual, actual) || links_.is_free(kExpected, *found)) continue;
      const std::optional<size_t> left = by_values_[kActual][*links_.side(kExpected)[*found].partner];
      if (left && links_.is_free(kExpected, *left)) links_.join(actual, *left, PairedBy::kRule);
    }
  }

  Links& links_;
  NameRules rules_;
  std::array<std::vector<std::optional<size_t>>, 2> by_values_;  // the partners before any rule
  std::array<std::vector<const NameRule*>, 2> settled_by_;
};

}  // namespace

void enforce_name_rules(Links& links) { Enforcement(links).run(); }

void extend_name_rules(Links& links) {
  const NameRules rules(links, links.all());
  for (const NameRule& rule : rules.all()) {
    for (const Link& pair : rules.pairs_of(rule)) {
      if (!links.is_free(kActual, pair.actual) || !links.is_free(kExpected, pair.expected)) continue;
      if (has_one_size(links.sources(pair))) links.join(pair.actual, pair.expected, PairedBy::kRule);
    }
  }
}

}  // namespace tolera::pairing
