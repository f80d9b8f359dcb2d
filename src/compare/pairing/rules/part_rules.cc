// A checkpoint can hold every value, and still lack a tensor that its loader asks for, or have it in another shape.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compare/pairing/joins/candidates.h"
#include "compare/pairing/rules/rules.h"
#include "core/words.h"

namespace tolera::pairing {
namespace {

template <class Way>
using Ways = std::vector<std::pair<Way, Link*>>;

// Disputes the links that lack the commonest way. In a tie, that is the least.
template <class Way, class Explain>
void hold_to_commonest(const Ways<Way>& ways, const Explain& explain) {
  std::map<Way, int64_t> counts;
  for (const auto& [way, link] : ways) ++counts[way];
  if (counts.size() < 2) return;
  const Way usual = std::ranges::max_element(counts, {}, [](const auto& own) { return own.second; })->first;
  for (const auto& [way, link] : ways) {
    if (way != usual && link->departure.empty()) link->dispute(explain(way, usual));
  }
}

std::string_view word_for_side(int side) { return side == kActual ? "actual" : "expected"; }

// How a tensor lies on the ranks.
struct Placement {
  int64_t ranks;
  std::optional<int> axis{};  // none if each has the whole

  // More ranks come first, since a tensor is more easily lost than made up.
  bool operator<(const Placement& other) const { return std::pair(-ranks, axis) < std::pair(-other.ranks, other.axis); }
  bool operator==(const Placement&) const = default;

  std::string text() const {
    if (axis) return fmt::format("cut along axis {} over {} ranks", *axis, ranks);
    return fmt::format("whole on {} {}", ranks, ranks == 1 ? "rank" : "ranks");
  }
};

std::optional<Placement> placement_of(const Links& links, int side, size_t number) {
  const Member& member = links.side(side)[number];
  const JoinPtr join = links.join_of(side, number);
  const Assembly& assembly = member.assembly;
  if (assembly.ranks > 1) return Placement{assembly.ranks, assembly.rank_axis + join->shape.size()};
  if (join->kind == Join::Kind::kCopies) return Placement{std::ssize(join->parts)};
  if (member.join || std::ranges::none_of(numerals_in(member.name.key), is_rank)) return std::nullopt;
  return Placement{1};
}

bool counts_experts(const Numeral& numeral) { return is_among(word_before(numeral), "expert experts"); }

// Its shape, and its name without the numbers of its rank, layer and expert.
std::string kind_of(const Member& member) {
  const std::string_view name = member.name.key;
  std::string kind = fmt::format("{}", member.source->shape);
  size_t done = 0;
  bool has_layer = false;
  for (const Numeral& numeral : numerals_in(name)) {
    if (!is_rank(numeral) && !counts_experts(numeral)) {
      // A layer has modules in it, unlike the 2 of "mlp.2.weight".
      if (has_layer || std::ranges::count(numeral.after, '.') < 2) continue;
      has_layer = true;
    }
    kind.append(numeral.before.substr(done)).push_back('*');
    done = name.size() - numeral.after.size();
  }
  return kind.append(name.substr(done));
}

void check_ranks(Links& links, int side) {
  std::map<std::string, Ways<Placement>> kinds;
  for (Link* link : links.all()) {
    if (link->paired_by == PairedBy::kName) continue;
    const std::optional<Placement> placement = placement_of(links, side, link->member(side));
    if (!placement) continue;
    const Member& member = links.member(*link, side);
    // All norms are of one kind. A bias may be on one rank only, so that it is added once.
    const bool is_norm = !placement->axis && member.source->shape.size() == 1 && !member.name.key.ends_with("bias");
    kinds[is_norm ? "" : kind_of(member)].emplace_back(*placement, link);
  }
  for (const auto& [kind, ways] : kinds) {
    hold_to_commonest(ways, [&](const Placement& own, const Placement& usual) {
      return fmt::format("in {} it is {}, but others like it are {}", word_for_side(side), own.text(), usual.text());
    });
  }
}

std::set<int64_t> experts_in(const Links& links, int side, const Join& join) {
  std::set<int64_t> experts;
  for (const Piece& piece : pieces_of(join)) {
    for (const Numeral& numeral : numerals_in(links.side(side)[piece.leaf->number].name.key)) {
      if (counts_experts(numeral)) experts.insert(numeral.value);
    }
  }
  return experts;
}

// A router chooses an expert by its place in the stack.
void check_experts(Links& links, int side) {
  Ways<int64_t> firsts;
  for (Link* link : links.all()) {
    const JoinPtr& join = links.member(*link, side).join;
    const std::set<int64_t> experts = join ? experts_in(links, side, *join) : std::set<int64_t>();
    if (experts.size() < 2 || !link->departure.empty()) continue;
    const auto gap = std::ranges::adjacent_find(experts, [](int64_t own, int64_t next) { return next - own > 1; });
    if (gap != experts.end()) {
      link->dispute(fmt::format("the numbers of its experts in {} leave out {}", word_for_side(side), *gap + 1));
    }
    firsts.emplace_back(*experts.begin(), link);
  }
  hold_to_commonest(firsts, [&](int64_t own, int64_t usual) {
    return fmt::format("its experts in {} are numbered from {}, but the others from {}", word_for_side(side), own,
                       usual);
  });
}

}  // namespace

void check_parts(Links& links) {
  for (const int side : kSides) {
    check_ranks(links, side);
    check_experts(links, side);
  }
}

}  // namespace tolera::pairing
