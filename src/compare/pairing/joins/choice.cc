#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compare/match/arrangements.h"
#include "compare/match/sampling.h"
#include "compare/pairing/joins/candidates.h"
#include "compare/pairing/steps.h"
#include "core/layout.h"
#include "core/text.h"

namespace tolera::pairing {
namespace {

using Pools = std::array<std::vector<const JoinCandidate*>, 2>;
using Match = std::array<const JoinCandidate*, 2>;

// The operations that made a candidate: whether it is fused and a series, and over how many ranks it is joined.
struct Making {
  bool is_fused;
  bool is_series;
  int64_t ranks;

  explicit Making(const JoinCandidate& own)
      : is_fused(!own.assembly.fused_sizes.empty()), is_series(own.assembly.is_series), ranks(own.assembly.ranks) {}
  int steps() const { return int{is_fused} + int{is_series} + int{ranks > 1}; }
  // A step that both sides take is needless.
  bool complements(const Making& other) const {
    return steps() + other.steps() > 0 && !(is_fused && other.is_fused) && !(is_series && other.is_series) &&
           (ranks == 1 || ranks != other.ranks);
  }
  auto operator<=>(const Making&) const = default;  // NOLINT(modernize-use-nullptr): its hidden `< 0`
};

std::string without_numbers(std::string_view name) {
  std::string text(name);
  std::erase_if(text, [](char c) { return c >= '0' && c <= '9'; });
  return text;
}

// Candidates of one family are the same join in different layers.
std::string family_of(const JoinCandidate& own) {
  const std::string_view word = own.role.word_in(own.name);
  return fmt::format("{} {} {} {}", without_numbers(own.name), word, steps_of(*own.join), own.join->shape);
}

// What a weight and its bias have in common. None for a name that does not end so.
std::optional<std::string> module_before(std::string_view ending, const JoinCandidate& own) {
  std::string_view name = own.name;
  if (name.ends_with(ending) && name.size() > ending.size()) {
    name.remove_suffix(ending.size() + 1);
  } else if (ending == "bias") {
    return std::nullopt;
  }
  return std::string(name);
}

class JoinChoice {
 public:
  explicit JoinChoice(Links& links) : links_(links) {
    for (const int side : kSides) is_taken_[side].resize(links.side(side).size());
  }

  bool run() {
    if (offer(join_candidates)) {
      for_each_pool([&](const Pools& pools) { match_values(pools, true); });
      for_each_pool([&](const Pools& pools) { match_signatures(pools); });
      for_each_pool([&](const Pools& pools) { follow_weights(pools); });
    }
    for (const int side : kSides) add_replicas(side);
    if (offer(neighbour_candidates)) for_each_pool([&](const Pools& pools) { match_values(pools, false); });
    return has_joined_;
  }

 private:
  template <class Wanted>
  std::vector<size_t> untaken(int side, const Wanted& is_wanted) const {
    std::vector<size_t> numbers;
    for (size_t number = 0; number < is_taken_[side].size(); ++number) {
      const Member& member = links_.side(side)[number];
      const bool has_layout = !member.source->shapeless && element_count(member.source->shape) > 0;
      if (!is_taken_[side][number] && has_layout && member.extra_kind.empty() && is_wanted(number))
        numbers.push_back(number);
    }
    return numbers;
  }

  // Returns whether both sides have tensors left.
  template <class List>
  bool offer(const List& list) {
    std::array<std::vector<size_t>, 2> free;
    for (const int side : kSides) free[side] = untaken(side, [&](size_t own) { return links_.is_free(side, own); });
    if (free[kActual].empty() || free[kExpected].empty()) return false;
    for (const int side : kSides) candidates_[side] = list(links_.side(side), free[side]);
    return true;
  }

  bool is_available(int side, const Join& join) const {
    if (join.kind == Join::Kind::kTensor) return !is_taken_[side][join.number];
    return std::ranges::all_of(join.parts, [&](const JoinPtr& part) { return is_available(side, *part); });
  }

  // Visits the candidates that have the same sizes, in any order, and were made in ways that complement each other. The
  // simplest ways come first.
  template <class Visit>
  void for_each_pool(const Visit& visit) {
    std::map<std::vector<int64_t>, std::array<std::map<Making, std::vector<const JoinCandidate*>>, 2>> by_sizes;
    for (const int side : kSides) {
      for (const JoinCandidate& own : candidates_[side]) {
        if (is_available(side, *own.join))
          by_sizes[sorted_sizes_of(own.join->shape)][side][Making(own)].push_back(&own);
      }
    }
    std::multimap<int, Pools> by_steps;
    for (const auto& [sizes, sides] : by_sizes) {
      for (const auto& [first, actual] : sides[kActual]) {
        for (const auto& [second, expected] : sides[kExpected]) {
          if (first.complements(second)) by_steps.emplace(first.steps() + second.steps(), Pools{actual, expected});
        }
      }
    }
    for (auto& [steps, pools] : by_steps) {
      for (const int side : kSides) {
        std::erase_if(pools[side], [&](const JoinCandidate* own) { return !is_available(side, *own->join); });
      }
      if (!pools[kActual].empty() && !pools[kExpected].empty()) visit(pools);
    }
  }

  // Returns the number of its member. None if a part of it has been taken.
  std::optional<size_t> take(int side, const JoinCandidate& own) {
    if (!is_available(side, *own.join)) return std::nullopt;
    for (const Piece& piece : pieces_of(*own.join)) is_taken_[side][piece.leaf->number] = true;
    if (own.join->kind == Join::Kind::kTensor) return own.join->number;
    has_joined_ = true;
    is_sharded_[side] = is_sharded_[side] || own.assembly.ranks > 1;
    return links_.add(side, links_.whole_of(side, own.join, own.name, own.role, own.assembly));
  }

  bool are_available(const Match& match) const {
    return std::ranges::all_of(kSides, [&](int side) { return is_available(side, *match[side]->join); });
  }

  void note_modules(const Match& match) {
    modules_.emplace(*module_before("weight", *match[kActual]), *module_before("weight", *match[kExpected]));
  }

  // It only decides what is joined. The wholes are paired afterwards, with all other tensors.
  void match_values(const Pools& pools, bool has_families) {
    std::array<std::vector<Member>, 2> members;
    for (const int side : kSides) {
      for (const JoinCandidate* own : pools[side]) members[side].push_back(links_.whole_of(side, own->join, own->name));
    }
    Links trial(std::move(members));
    const std::vector<MatchedGroup> ties = pair_by_values(trial);
    std::array<std::set<std::string>, 2> families;
    const auto adopt = [&](int side, const JoinCandidate& own) {
      if (take(side, own) && has_families) families[side].insert(family_of(own));
    };
    for (const Link* link : trial.all()) {
      const Match match{pools[kActual][link->actual], pools[kExpected][link->expected]};
      if (!are_available(match) || std::ranges::any_of(match, is_constant_vector)) continue;
      note_modules(match);
      for (const int side : kSides) adopt(side, *match[side]);
    }
    for (const MatchedGroup& tie : ties) {
      // Matrices that are equal are tied weights. Vectors are untrained biases or norms, which fit anywhere.
      if (!tie.are_twins || has_vectors(*pools[kActual][tie.numbers[kActual][0]])) continue;
      for (const int side : kSides) {
        for (const size_t i : tie.numbers[side]) adopt(side, *pools[side][i]);
      }
    }
    // A layer that is too wrong to be recognised is joined as the others are.
    for (const int side : kSides) {
      for (const JoinCandidate* own : pools[side]) {
        if (own->join->kind != Join::Kind::kTensor && families[side].contains(family_of(*own))) take(side, *own);
      }
    }
  }

  static bool has_vectors(const JoinCandidate& own) { return long_axes(first_part_of(*own.join).shape).size() < 2; }

  static bool is_constant_vector(const JoinCandidate* own) {
    return has_vectors(*own) && sampled_fingerprint(joined(own->join), {}).spread == 0;
  }

  void pair(const Match& match) {
    if (!are_available(match)) return;
    const std::optional<size_t> actual = take(kActual, *match[kActual]);
    links_.join(actual.value(), take(kExpected, *match[kExpected]).value(), PairedBy::kRule);
    note_modules(match);
  }

  // Pairs the candidates that have the same key, first those that also have the same shape.
  template <class KeyOf>
  void pair_by_key(const Pools& pools, const KeyOf& key_of) {
    std::multimap<std::string, const JoinCandidate*> expected;
    for (const JoinCandidate* own : pools[kExpected]) {
      if (const std::optional<std::string> key = key_of(kExpected, *own)) expected.emplace(*key, own);
    }
    for (const bool needs_shape : {true, false}) {
      for (const JoinCandidate* own : pools[kActual]) {
        const std::optional<std::string> key = key_of(kActual, *own);
        if (!key) continue;
        for (auto [other, end] = expected.equal_range(*key); other != end; ++other) {
          if (!needs_shape || own->join->shape == other->second->join->shape) pair({own, other->second});
        }
      }
    }
  }

  // Where values cannot tell, as they are constant or wrong in every layer.
  void match_signatures(const Pools& pools) {
    pair_by_key(pools, [](int /*side*/, const JoinCandidate& own) { return std::optional(signature_of(own)); });
  }

  void follow_weights(const Pools& pools) {
    pair_by_key(pools, [&](int side, const JoinCandidate& own) -> std::optional<std::string> {
      std::optional<std::string> module = module_before("bias", own);
      if (!module || side == kExpected) return module;
      const auto partner = modules_.find(*module);
      return partner == modules_.end() ? std::nullopt : std::optional(partner->second);
    });
  }

  void add_replicas(int side) {
    const auto is_unnamed = [&](size_t own) {
      const Link* const link = links_.link_of(side, own);
      return link == nullptr || link->paired_by != PairedBy::kName;
    };
    std::vector<JoinCandidate> replicas = replica_candidates(links_.side(side), untaken(side, is_unnamed));
    // The stages of a pipeline have the same names too, but each has partners of its own.
    const size_t stages = std::erase_if(replicas, [&](const JoinCandidate& own) {
      const auto is_paired = [&](const JoinPtr& part) { return !links_.is_free(side, part->number); };
      return std::ranges::count_if(own.join->parts, is_paired) > 1;
    });
    if (stages > 0 && !is_sharded_[side]) return;
    for (const JoinCandidate& own : replicas) take(side, own);
  }

  Links& links_;
  std::array<std::vector<bool>, 2> is_taken_;  // by stored tensor
  std::array<std::vector<JoinCandidate>, 2> candidates_;
  std::map<std::string, std::string> modules_;  // of expected, by those of actual
  std::array<bool, 2> is_sharded_{};
  bool has_joined_ = false;
};

}  // namespace

void unlink_resharded(Links& links) {
  std::array<std::set<std::string>, 2> ranks;
  const auto rank_in = [](const Member& member) -> std::string {
    const std::vector<Numeral> numerals = numerals_in(member.name.key);
    const auto rank = std::ranges::find_if(numerals, is_rank);
    return rank == numerals.end() ? "" : std::string(rank->before).append(rank->digits);
  };
  for (const int side : kSides) {
    for (const Member& member : links.side(side)) ranks[side].insert(rank_in(member));
  }
  if (ranks[kActual] == ranks[kExpected]) return;
  const std::vector<Link*> all = links.all();
  const auto is_other_share = [&](const Link* link) {
    const SourcePair pair = links.sources(*link);
    return element_count(pair.actual->shape) != element_count(pair.expected->shape) &&
           !rank_in(links.member(*link, kActual)).empty();
  };
  if (std::ranges::none_of(all, is_other_share)) return;
  for (const Link* link : all) {
    if (!rank_in(links.member(*link, kActual)).empty()) links.unlink(kActual, link->actual);
  }
}

bool choose_joins(Links& links) { return JoinChoice(links).run(); }

}  // namespace tolera::pairing
