#include "compare/match/matching.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "compare/match/neighbours.h"

namespace tolera {
namespace {

// Along the line from one rival to the other, a fingerprint must be in the quarter next to the winner, and this many
// standard deviations of its noise from the middle.
constexpr double kLeastLead = 0.5;
constexpr double kLeastDeviations = 3;
// Rivals that are this much nearer to each other than to a fingerprint are twins, as seen from there.
constexpr double kTwinShare = 0.25;

constexpr size_t kMostNeighbours = 8;
// Those that are still alone are fewer, and so an index misses less when they are searched again.
constexpr int kMostSearches = 4;
// Among more than these, a fingerprint that has an exact copy is not searched for rivals.
constexpr size_t kMostSearchedInFull = 256;

// Unrelated fingerprints are told apart by about this many values.
constexpr size_t kValuesFetchedAhead = 64;
constexpr size_t kValuesInLine = 16;

struct Neighbour {
  double distance;
  size_t number;  // among the other side's fingerprints
};

// The few nearest that are within reach, the nearest first.
using Neighbours = std::vector<Neighbour>;

void keep(const Neighbour& neighbour, Neighbours& kept) {
  kept.insert(std::ranges::upper_bound(kept, neighbour.distance, {}, &Neighbour::distance), neighbour);
  if (kept.size() > kMostNeighbours) kept.pop_back();
}

// Fingerprints that are the same to the bit are searched for once.
struct Copies {
  std::vector<const Fingerprint*> fingerprints;
  std::vector<std::vector<size_t>> numbers;
  std::unordered_map<std::string_view, size_t> positions;

  explicit Copies(const std::vector<Fingerprint>& all) {
    for (size_t number = 0; number < all.size(); ++number) {
      if (!all[number].is_taken) continue;
      const auto [position, is_new] = positions.try_emplace(bytes_of(all[number].values), fingerprints.size());
      if (is_new) {
        fingerprints.push_back(&all[number]);
        numbers.emplace_back();
      }
      numbers[position->second].push_back(number);
    }
  }
};

enum class Standing { kBeaten, kDoubtful, kTwin };

class Matcher {
 public:
  explicit Matcher(const std::array<std::vector<Fingerprint>, 2>& fingerprints)
      : copies_{Copies(fingerprints[0]), Copies(fingerprints[1])},
        is_balanced_(fingerprints[0].size() == fingerprints[1].size()),
        parents_(copies_[0].fingerprints.size() + copies_[1].fingerprints.size()),
        is_doubtful_(parents_.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
    for (const int side : {0, 1}) neighbours_[side].resize(copies_[side].fingerprints.size());
  }

  std::vector<MatchedGroup> run() {
    if (std::min(neighbours_[0].size(), neighbours_[1].size()) > kMostSearchedInFull) find_exact_copies();
    for (int search = 0; search < kMostSearches; ++search) {
      if (find_neighbours_of_lonely(search)) break;
    }
    for (const int side : {0, 1}) {
      for (size_t own = 0; own < neighbours_[side].size(); ++own) {
        for (const Neighbour& other : neighbours_[side][own]) join_if_mutual(side, own, other);
      }
    }
    std::map<size_t, MatchedGroup> groups = gather();
    if (is_balanced_) add_noisier_copies(groups);
    std::vector<MatchedGroup> matches;
    for (auto& [root, match] : groups) {
      if (match.numbers[0].empty() || match.numbers[1].empty()) continue;
      for (std::vector<size_t>& numbers : match.numbers) std::ranges::sort(numbers);
      matches.push_back(std::move(match));
    }
    return matches;
  }

 private:
  void find_exact_copies() {
    for (const auto& [bytes, own] : copies_[0].positions) {
      const auto other = copies_[1].positions.find(bytes);
      if (other == copies_[1].positions.end()) continue;
      neighbours_[0][own] = {{0, other->second}};
      neighbours_[1][other->second] = {{0, own}};
    }
  }

  // Returns whether it has tried every pair.
  bool find_neighbours_of_lonely(int seed) {
    std::array<std::vector<size_t>, 2> lonely;
    for (const int side : {0, 1}) {
      for (size_t own = 0; own < neighbours_[side].size(); ++own) {
        if (neighbours_[side][own].empty()) lonely[side].push_back(own);
      }
    }
    const auto values_at = [&](size_t i) { return std::span(copies_[1].fingerprints[lonely[1][i]]->values); };
    const NeighbourIndex index(lonely[1].size(), values_at, lonely[0].size(), seed);
    for (const size_t own : lonely[0]) {
      const Fingerprint& a = *copies_[0].fingerprints[own];
      const std::vector<size_t> candidates = index.candidates(a.values);
      // Each is a miss in the cache, and these overlap only if they are asked for together.
      for (const size_t i : index.misses_none() ? std::span<const size_t>() : candidates) {
        const float* const values = copies_[1].fingerprints[lonely[1][i]]->values.data();
        for (size_t k = 0; k < std::min(a.values.size(), kValuesFetchedAhead); k += kValuesInLine)
          __builtin_prefetch(values + k);
      }
      for (const size_t i : candidates) {
        const Fingerprint& b = *copies_[1].fingerprints[lonely[1][i]];
        const double reach = reach_between(a, b);
        const auto bound = static_cast<float>(reach * reach);
        const float squares = squared_distance(a.values, b.values, bound);
        if (squares > bound) continue;
        keep({std::sqrt(squares), lonely[1][i]}, neighbours_[0][own]);
        keep({std::sqrt(squares), own}, neighbours_[1][lonely[1][i]]);
      }
    }
    return index.misses_none();
  }

  size_t node_of(int side, size_t own) const { return side * copies_[0].fingerprints.size() + own; }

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
    const Fingerprint& fingerprint = *copies_[side].fingerprints[own];
    const Fingerprint& rivals_fingerprint = *copies_[1 - side].fingerprints[rival.number];
    const bool is_exact = best.distance == 0 && rivals_fingerprint.rounding <= fingerprint.rounding;
    if (rival.distance <= rounding_between(fingerprint, rivals_fingerprint) && !is_exact) return Standing::kTwin;

    const double apart = distance(*copies_[1 - side].fingerprints[best.number], rivals_fingerprint);
    const double lead = rival.distance * rival.distance - best.distance * best.distance;
    const double deviation = 2 * apart * best.distance / std::sqrt(fingerprint.values.size());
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

  std::map<size_t, MatchedGroup> gather() {
    std::map<size_t, MatchedGroup> groups;
    for (const int side : {0, 1}) {
      for (size_t own = 0; own < copies_[side].numbers.size(); ++own) {
        MatchedGroup& group = groups[root_of(node_of(side, own))];
        const std::vector<size_t>& numbers = copies_[side].numbers[own];
        group.numbers[side].insert(group.numbers[side].end(), numbers.begin(), numbers.end());
        if (is_doubtful_[node_of(side, own)]) group.are_twins = false;
      }
    }
    return groups;
  }

  // Tied weights may have been rounded in two ways. The noisier is beaten, but a twin of its nearest is left for it.
  void add_noisier_copies(std::map<size_t, MatchedGroup>& groups) {
    std::map<std::pair<size_t, int>, std::vector<size_t>> claims;
    for (const int side : {0, 1}) {
      for (size_t own = 0; own < neighbours_[side].size(); ++own) {
        const MatchedGroup& group = groups[root_of(node_of(side, own))];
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
  std::vector<size_t> parents_;  // a forest of the fingerprints that belong together
  std::vector<bool> is_doubtful_;
};

}  // namespace

std::vector<MatchedGroup> match_fingerprints(const std::array<std::vector<Fingerprint>, 2>& fingerprints) {
  return Matcher(fingerprints).run();
}

}  // namespace tolera
