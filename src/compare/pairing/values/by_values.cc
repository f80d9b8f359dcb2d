#include "compare/pairing/values/by_values.h"

#include <algorithm>
#include <map>

#include "compare/pairing/layouts/arrangements.h"
#include "compare/pairing/values/matching.h"
#include "compare/pairing/values/sampling.h"
#include "compare/views/schedule.h"
#include "core/layout.h"
#include "tolera/error.h"

namespace tolera::pairing {
namespace {

// A tensor of expected is a candidate once for each layout that it may have.
struct Candidate {
  size_t number;
  Relayout layout{};
};

using Candidates = std::array<std::vector<Candidate>, 2>;
using Numbers = std::array<std::vector<size_t>, 2>;
using TakePrint = std::function<Print(const Seen&)>;

class ValuePairing {
 public:
  explicit ValuePairing(Links& links)
      : links_(links),
        is_tied_{std::vector<bool>(links.side(kActual).size()), std::vector<bool>(links.side(kExpected).size())} {}

  std::vector<Tie> run() {
    // A skipped tensor takes its partner along, but is no rival to the others.
    for (const bool with_skipped : {false, true}) {
      for (const auto& [elements, numbers] : by_element_count(with_skipped)) {
        if (!with_skipped || has_skipped(numbers)) pair_among(numbers);
      }
    }
    return std::move(ties_);
  }

 private:
  const TensorSource& source(int side, size_t number) const { return *links_.side(side)[number].source; }
  bool is_open(int side, size_t number) const { return links_.is_free(side, number) && !is_tied_[side][number]; }

  bool has_skipped(const Numbers& numbers) const {
    return std::ranges::any_of(kSides, [&](int side) {
      return std::ranges::any_of(numbers[side], [&](size_t number) { return links_.side(side)[number].is_skipped; });
    });
  }

  std::map<int64_t, Numbers> by_element_count(bool with_skipped) const {
    std::map<int64_t, Numbers> groups;
    for (const int side : kSides) {
      for (size_t number = 0; number < links_.side(side).size(); ++number) {
        if (!is_open(side, number) || (links_.side(side)[number].is_skipped && !with_skipped)) continue;
        groups[element_count(source(side, number).shape)][side].push_back(number);
      }
    }
    return groups;
  }

  void pair_among(const Numbers& numbers) {
    Candidates as_they_lie;
    for (const int side : kSides) {
      for (const size_t number : numbers[side]) as_they_lie[side].push_back({number});
    }
    pair_by_sample(as_they_lie);

    std::map<std::vector<int64_t>, Numbers> by_shape;
    for (const size_t number : numbers[kActual]) {
      const Dims& shape = source(kActual, number).shape;
      if (is_open(kActual, number)) by_shape[{shape.begin(), shape.end()}][kActual].push_back(number);
    }
    for (auto& [shape, own] : by_shape) {
      own[kExpected] = numbers[kExpected];
      pair_by_sample(arranged(own, shape, 1, SIZE_MAX));
    }
    for (const auto& [shape, own] : by_shape) {
      for (int axis = 0; axis < std::ssize(shape); ++axis) {
        const bool has_order = shape[axis] > 1 && shape[axis] <= kMostSlicesToOrder && element_count(shape) > 0;
        if (has_order) pair_reordered(arranged(own, shape, 0, kMostArrangementsToOrder), axis);
      }
    }
  }

  // The open tensors, with those of expected in the arrangements [first, last) that give them a shape.
  Candidates arranged(const Numbers& numbers, const Dims& shape, size_t first, size_t last) const {
    Candidates candidates;
    for (const size_t number : numbers[kActual]) {
      if (is_open(kActual, number)) candidates[kActual].push_back({number});
    }
    if (candidates[kActual].empty()) return candidates;
    for (const size_t number : numbers[kExpected]) {
      if (!is_open(kExpected, number)) continue;
      std::vector<Relayout> ways = arrangements(source(kExpected, number).shape, shape);
      for (size_t i = first; i < std::min(last, ways.size()); ++i)
        candidates[kExpected].push_back({number, std::move(ways[i])});
    }
    return candidates;
  }

  // What is left out need not be readable. Such candidates are dropped.
  std::vector<Print> prints_of(int side, std::vector<Candidate>& candidates, const TakePrint& take_print) const {
    std::vector<std::optional<Print>> taken(candidates.size());
    for_each_tensor(std::vector<int64_t>(candidates.size()), [&](size_t i) {
      try {
        taken[i] = take_print({source(side, candidates[i].number), candidates[i].layout});
      } catch (const Error&) {
        if (links_.is_reported(side, candidates[i].number)) throw;
      }
    });
    std::vector<Print> prints;
    std::vector<Candidate> readable;
    for (size_t i = 0; i < taken.size(); ++i) {
      if (!taken[i]) continue;
      prints.push_back(std::move(*taken[i]));
      readable.push_back(std::move(candidates[i]));
    }
    candidates = std::move(readable);
    return prints;
  }

  struct Group {
    Candidates candidates;
    bool are_twins;

    bool is_single() const { return candidates[kActual].size() == 1 && candidates[kExpected].size() == 1; }
  };

  std::vector<Group> matched(Candidates candidates, const TakePrint& take_print) const {
    if (candidates[kActual].empty() || candidates[kExpected].empty()) return {};
    std::array<std::vector<Print>, 2> prints;
    for (const int side : kSides) prints[side] = prints_of(side, candidates[side], take_print);
    std::vector<Group> groups;
    for (const Match& match : match_prints(prints)) {
      Group& group = groups.emplace_back(Group{{}, match.are_twins});
      for (const int side : kSides) {
        for (const size_t i : match.numbers[side]) group.candidates[side].push_back(std::move(candidates[side][i]));
      }
    }
    return groups;
  }

  void pair_by_sample(const Candidates& candidates) {
    for (const Group& group : matched(candidates, sampled_print)) {
      if (group.is_single()) {
        record(group);
        continue;
      }
      // Tensors that are alike in the sample may differ elsewhere, as sparse ones do.
      for (const Group& smaller : matched(group.candidates, folded_print)) record(smaller);
    }
  }

  void record(const Group& group) {
    Tie tie{.are_twins = group.are_twins};
    for (const int side : kSides) {
      std::vector<size_t>& members = tie.members[side];
      for (const Candidate& candidate : group.candidates[side]) {
        const bool is_new = members.empty() || members.back() != candidate.number;
        if (is_new && is_open(side, candidate.number)) members.push_back(candidate.number);
      }
      if (members.empty()) return;
    }
    if (tie.members[kActual].size() == 1 && tie.members[kExpected].size() == 1) {
      links_.join(tie.members[kActual].front(), tie.members[kExpected].front(), Ground::kValues);
      return;
    }
    for (const int side : kSides) {
      for (const size_t number : tie.members[side]) is_tied_[side][number] = true;
    }
    ties_.push_back(std::move(tie));
  }

  // Sums and quantiles say less than values in their places, so a match counts only if an order is then found.
  void pair_reordered(const Candidates& candidates, int axis) {
    const auto take_print = [axis](const Seen& tensor) { return orderless_print(tensor, axis); };
    const std::vector<Group> groups = matched(candidates, take_print);
    std::vector<SourcePair> pairs;
    pairs.reserve(groups.size());
    for (const Group& group : groups) {
      pairs.push_back({&source(kActual, group.candidates[kActual].front().number),
                       &source(kExpected, group.candidates[kExpected].front().number)});
    }
    std::vector<std::optional<Fit>> fits = find_layouts(pairs);
    for (size_t i = 0; i < groups.size(); ++i) {
      if (!fits[i] || !fits[i]->layout.reorders()) continue;
      record(groups[i]);
      Link* const link = links_.link_of(kActual, groups[i].candidates[kActual].front().number);
      if (link != nullptr && links_.sources(*link).expected == pairs[i].expected) link->fit = std::move(fits[i]);
    }
  }

  Links& links_;
  std::array<std::vector<bool>, 2> is_tied_;
  std::vector<Tie> ties_;
};

}  // namespace

std::vector<Tie> pair_by_values(Links& links) { return ValuePairing(links).run(); }

}  // namespace tolera::pairing
