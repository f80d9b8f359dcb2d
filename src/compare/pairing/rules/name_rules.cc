#include <fmt/format.h>

#include <algorithm>

#include "compare/pairing/rules/rules.h"
#include "core/layout.h"

namespace tolera::pairing {
namespace {

// A tensor with a name of its own is held to the rule of its partner only if this many pairs follow that.
constexpr int64_t kLeastVotesAgainstStray = 3;

struct NameRule {
  Templates templates;
  std::array<std::string, 2> stacks;
  int64_t offset;
  int64_t votes;
  int likeness;  // of the templates

  int64_t number_across(int side, int64_t number) const { return side == kActual ? number + offset : number - offset; }
};

// The strongest first.
std::vector<NameRule> name_rules_of(Links& links) {
  std::vector<NameRule> rules;
  for (const auto& [names, stacks] : stack_pairs_of(links, links.all())) {
    if (!stacks.offset) continue;
    std::map<Templates, int64_t> votes;
    for (const Link* link : stacks.links) {
      ++votes[{links.layer(*link, kActual).template_text(), links.layer(*link, kExpected).template_text()}];
    }
    for (const auto& [texts, count] : votes) {
      rules.push_back({texts, names, *stacks.offset, count, shared_words(words_of(texts[0]), words_of(texts[1]))});
    }
  }
  std::ranges::stable_sort(rules, std::greater(),
                           [](const NameRule& own) { return std::pair(own.votes, own.likeness); });
  return rules;
}

// Those whose two names exist.
std::vector<Link> pairs_of(const Links& links, const NameRule& rule) {
  const auto layers = [&](int side) -> const Layers& { return links.layers(side, rule.templates[side]); };
  const int fewer = layers(kActual).size() > layers(kExpected).size() ? kExpected : kActual;
  const Layers& others = layers(1 - fewer);
  std::vector<Link> pairs;
  for (const auto& [number, own] : layers(fewer)) {
    const auto other = others.find(rule.number_across(fewer, number));
    if (other == others.end()) continue;
    Link& pair = pairs.emplace_back();
    pair.actual = fewer == kActual ? own : other->second;
    pair.expected = fewer == kActual ? other->second : own;
  }
  return pairs;
}

bool has_one_size(const SourcePair& pair) {
  return element_count(pair.actual->shape) == element_count(pair.expected->shape);
}

class Enforcement {
 public:
  explicit Enforcement(Links& links) : links_(links) {
    for (const int side : kSides) {
      votes_for_[side].resize(links.side(side).size());
      for (const Member& member : links.side(side)) by_values_[side].push_back(member.partner);
    }
  }

  void run() {
    std::vector<NameRule> applied;
    for (const NameRule& rule : name_rules_of(links_)) {
      if (apply(rule)) applied.push_back(rule);
    }
    for (const NameRule& rule : applied) {
      for (const int side : kSides) mark_strays(rule, side);
    }
    close_swaps();
    for (Link* link : links_.all()) {
      const std::optional<size_t> found = by_values_[kActual][link->actual];
      if (!found || *found == link->expected) continue;
      link->departure = fmt::format("it has the values of '{}', but by its name it should have those of '{}'",
                                    links_.side(kExpected)[*found].name.text(), links_.name(*link, kExpected));
    }
  }

 private:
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
      const Link* const link = links_.link_of(side, pair.member(side));
      const bool fits_only_another = by_values_[side][pair.member(side)] && !has_one_size(links_.sources(pair));
      return fits_only_another || (link != nullptr && link->paired_by == PairedBy::kName);
    });
  }

  bool apply(const NameRule& rule) {
    std::vector<Link> pairs = pairs_of(links_, rule);
    std::erase_if(pairs, [&](const Link& pair) {
      return votes_for_[kActual][pair.actual] > 0 || votes_for_[kExpected][pair.expected] > 0 || !is_possible(pair);
    });
    if (std::ranges::count_if(pairs, [&](const Link& pair) { return contradicts(pair, rule); }) > rule.votes)
      return false;
    for (const Link& pair : pairs) {
      if (links_.side(kActual)[pair.actual].partner != pair.expected)
        links_.join(pair.actual, pair.expected, PairedBy::kRule);
      for (const int side : kSides) votes_for_[side][pair.member(side)] = rule.votes;
    }
    return true;
  }

  // The rule's name for a tensor's partner does not exist, and its values are under a wrong number or an odd name.
  void mark_strays(const NameRule& rule, int side) {
    if (rule.votes < kLeastVotesAgainstStray) return;
    const Layers& layers = links_.layers(side, rule.templates[side]);
    const Layers& others = links_.layers(1 - side, rule.templates[1 - side]);
    // A template that gathers many kinds, as a counter does, has no one rule.
    if (4 * rule.votes < 3 * std::ssize(layers)) return;
    for (const auto& [number, own] : layers) {
      Link* const link = links_.link_of(side, own);
      const int64_t wanted = rule.number_across(side, number);
      const bool follows_a_rule = votes_for_[side][own] > 1;
      if (link == nullptr || link->paired_by != PairedBy::kValues || follows_a_rule || others.contains(wanted))
        continue;
      const LayerName& other = links_.layer(*link, 1 - side);
      // The first and the last of a sequence often have names of their own, such as "stem" and "head".
      const bool is_inner = number != layers.begin()->first && number != layers.rbegin()->first;
      if (!is_inner && other.stack != rule.stacks[1 - side]) continue;
      link->dispute(fmt::format("it pairs with '{}', but the other names follow the rule {} = {}",
                                links_.name(*link, kExpected), rule.templates[kActual], rule.templates[kExpected]));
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
  std::array<std::vector<std::optional<size_t>>, 2> by_values_;  // the partners before any rule
  std::array<std::vector<int64_t>, 2> votes_for_;                // of the rule that has settled a tensor
};

}  // namespace

void enforce_name_rules(Links& links) { Enforcement(links).run(); }

void extend_name_rules(Links& links) {
  for (const NameRule& rule : name_rules_of(links)) {
    for (const Link& pair : pairs_of(links, rule)) {
      if (!links.is_free(kActual, pair.actual) || !links.is_free(kExpected, pair.expected)) continue;
      if (has_one_size(links.sources(pair))) links.join(pair.actual, pair.expected, PairedBy::kRule);
    }
  }
}

}  // namespace tolera::pairing
