#include "compare/pairing/values/matching.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>
#include <unordered_map>

#include "compare/pairing/values/neighbours.h"

namespace tolera::pairing {
namespace {

// Along the line from one rival to the other, a print must be in the quarter next to the winner, and this many standard
// deviations of its noise from the middle.
constexpr double kLeastLead = 0.5;
constexpr double kLeastDeviations = 3;
// Rivals that are this much nearer to each other than to a print are twins, as seen from there.
constexpr double kTwinShare = 0.25;

// Prints that are the same to the bit are searched for once.
struct Copies {
  std::vector<const Print*> prints;
  std::vector<std::vector<size_t>> numbers;

  explicit Copies(const std::vector<Print>& all) {
    std::unordered_map<std::string_view, size_t> places;
    for (size_t number = 0; number < all.size(); ++number) {
      const std::vector<float>& values = all[number].values;
      const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
      const auto [place, is_new] = places.try_emplace(bytes, prints.size());
      if (is_new) {
        prints.push_back(&all[number]);
        numbers.emplace_back();
      }
      numbers[place->second].push_back(number);
    }
  }
};

enum class Standing { kBeaten, kDoubtful, kTwin };

class Matcher {
 public:
  explicit Matcher(const std::array<std::vector<Print>, 2>& prints)
      : copies_{Copies(prints[0]), Copies(prints[1])},
        neighbours_(find_neighbours({copies_[0].prints, copies_[1].prints})),
        is_balanced_(prints[0].size() == prints[1].size()),
        parents_(copies_[0].prints.size() + copies_[1].prints.size()),
        is_doubtful_(parents_.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::vector<Match> run() {
    for (const int side : {0, 1}) {
      for (size_t own = 0; own < neighbours_[side].size(); ++own) {
        for (const Neighbour& other : neighbours_[side][own]) join_if_mutual(side, own, other);
      }
    }
    std::map<size_t, Match> groups = gather();
    if (is_balanced_) add_noisier_copies(groups);
    std::vector<Match> matches;
    for (auto& [root, match] : groups) {
      if (match.numbers[0].empty() || match.numbers[1].empty()) continue;
      for (std::vector<size_t>& numbers : match.numbers) std::ranges::sort(numbers);
      matches.push_back(std::move(match));
    }
    return matches;
  }

 private:
  size_t node_of(int side, size_t own) const { return side * copies_[0].prints.size() + own; }

  size_t root_of(size_t node) {
    while (parents_[node] != node) {
      parents_[node] = parents_[parents_[node]];
      node = parents_[node];
    }
    return node;
  }

  // Of a neighbour, against the nearest one.
  Standing standing_of(int side, size_t own, const Neighbour& rival) const {
    const Neighbour& best = neighbours_[side][own].front();
    if (rival.number == best.number) return Standing::kTwin;
    const Print& print = *copies_[side].prints[own];
    const Print& rivals_print = *copies_[1 - side].prints[rival.number];
    const bool is_exact = best.distance == 0 && rivals_print.rounding <= print.rounding;
    if (rival.distance <= rounding_between(print, rivals_print) && !is_exact) return Standing::kTwin;

    const double apart = distance(*copies_[1 - side].prints[best.number], rivals_print);
    const double lead = rival.distance * rival.distance - best.distance * best.distance;
    const double deviation = 2 * apart * best.distance / std::sqrt(print.values.size());
    if (lead > kLeastLead * apart * apart && lead > kLeastDeviations * deviation) return Standing::kBeaten;
    return apart <= kTwinShare * best.distance ? Standing::kTwin : Standing::kDoubtful;
  }

  void join_if_mutual(int side, size_t own, const Neighbour& other) {
    const Standing there = standing_of(side, own, other);
    if (there == Standing::kBeaten) return;
    const Standing back = standing_of(1 - side, other.number, {other.distance, own});
    if (back == Standing::kBeaten) return;
    parents_[root_of(node_of(side, own))] = root_of(node_of(1 - side, other.number));
    if (there == Standing::kDoubtful || back == Standing::kDoubtful) is_doubtful_[node_of(side, own)] = true;
  }

  std::map<size_t, Match> gather() {
    std::map<size_t, Match> groups;
    for (const int side : {0, 1}) {
      for (size_t own = 0; own < copies_[side].numbers.size(); ++own) {
        Match& group = groups[root_of(node_of(side, own))];
        const std::vector<size_t>& numbers = copies_[side].numbers[own];
        group.numbers[side].insert(group.numbers[side].end(), numbers.begin(), numbers.end());
        if (is_doubtful_[node_of(side, own)]) group.are_twins = false;
      }
    }
    return groups;
  }

  // Tied weights may have been rounded in two ways. The noisier is beaten, but a twin of its nearest is left for it.
  void add_noisier_copies(std::map<size_t, Match>& groups) {
    std::map<std::pair<size_t, int>, std::vector<size_t>> claims;
    for (const int side : {0, 1}) {
      for (size_t own = 0; own < neighbours_[side].size(); ++own) {
        const Match& group = groups[root_of(node_of(side, own))];
        if (neighbours_[side][own].empty() || !group.numbers[1 - side].empty()) continue;
        std::vector<size_t>& claim = claims[{root_of(node_of(1 - side, neighbours_[side][own].front().number)), side}];
        claim.insert(claim.end(), group.numbers[side].begin(), group.numbers[side].end());
      }
    }
    for (const auto& [key, claim] : claims) {
      const auto [root, side] = key;
      std::vector<size_t>& own = groups[root].numbers[side];
      const bool fills_it = own.size() + claim.size() == groups[root].numbers[1 - side].size();
      if (fills_it && !own.empty()) own.insert(own.end(), claim.begin(), claim.end());
    }
  }

  std::array<Copies, 2> copies_;
  std::array<std::vector<Neighbours>, 2> neighbours_;
  bool is_balanced_;
  std::vector<size_t> parents_;  // a forest of the prints that belong together
  std::vector<bool> is_doubtful_;
};

}  // namespace

std::vector<Match> match_prints(const std::array<std::vector<Print>, 2>& prints) { return Matcher(prints).run(); }

}  // namespace tolera::pairing
