#include <algorithm>

#include "compare/match/arrangements.h"
#include "compare/match/sampling.h"
#include "compare/pairing/steps.h"
#include "core/layout.h"
#include "cpu/schedule.h"
#include "tolera/error.h"

namespace tolera::pairing {
namespace {

// They take 64 MiB.
constexpr size_t kMostFullFingerprints = 1 << 16;

// A tensor of expected is a candidate once for each layout that it may have.
struct Candidate {
  size_t number;
  Relayout layout{};
};

using Candidates = std::array<std::vector<Candidate>, 2>;
using TakeFingerprint = std::function<Fingerprint(const TensorSource&, const Relayout&)>;

struct Group {
  Candidates candidates;
  bool are_twins;
  std::optional<double> settled_at{};  // the distance of its first two, if it settles their layout
};

class ValuePairing {
 public:
  explicit ValuePairing(Links& links) : links_(links) {
    for (const int side : kSides) is_tied_[side].resize(links.side(side).size());
  }

  std::vector<MatchedGroup> run() {
    for (const Round round : {Round::kWeights, Round::kSkipped, Round::kExtras}) {
      // Tensors with as many elements may pair; but an extra, such as a mask of zeros, must have the same sizes.
      std::map<std::vector<int64_t>, std::pair<Candidates, bool>> by_size;
      for (const int side : kSides) {
        for (size_t number = 0; number < links_.side(side).size(); ++number) {
          const Round first = round_of(links_.side(side)[number]);
          if (!is_open(side, number) || first > round) continue;
          const Dims& shape = source(side, number).shape;
          auto& [tensors, has_new_ones] =
              by_size[round == Round::kExtras ? sorted_sizes_of(shape) : std::vector{element_count(shape)}];
          tensors[side].push_back({number});
          has_new_ones = has_new_ones || first == round;
        }
      }
      for (const auto& [size, group] : by_size) {
        if (group.second) pair_among(group.first);
      }
    }
    return std::move(ties_);
  }

 private:
  // A skipped tensor takes its partner along, but is no rival to the others. Nor is an extra.
  enum class Round { kWeights, kSkipped, kExtras };

  static Round round_of(const Member& member) {
    if (member.is_skipped) return Round::kSkipped;
    return member.extra_kind.empty() ? Round::kWeights : Round::kExtras;
  }

  const TensorSource& source(int side, size_t number) const { return *links_.side(side)[number].source; }
  bool is_open(int side, size_t number) const { return links_.is_free(side, number) && !is_tied_[side][number]; }

  void pair_among(const Candidates& tensors) {
    pair_by_sample(tensors);
    std::map<std::vector<int64_t>, std::vector<Candidate>> by_shape;
    for (const Candidate& own : tensors[kActual]) {
      const Dims& shape = source(kActual, own.number).shape;
      by_shape[{shape.begin(), shape.end()}].push_back(own);
    }
    for (const auto& [shape, actual] : by_shape) pair_by_sample(arranged(actual, tensors[kExpected], 1, SIZE_MAX));
    for (const auto& [shape, actual] : by_shape) {
      for (int axis = 0; axis < std::ssize(shape); ++axis) {
        const bool has_order = shape[axis] > 1 && shape[axis] <= kMostSlicesToOrder && element_count(shape) > 0;
        if (has_order) pair_reordered(arranged(actual, tensors[kExpected], 0, kMostArrangementsToOrder), axis);
      }
    }
  }

  // The open tensors, with those of expected in the arrangements [first, last) that give them the shape of actual's.
  Candidates arranged(std::vector<Candidate> actual, const std::vector<Candidate>& expected, size_t first,
                      size_t last) const {
    std::erase_if(actual, [&](const Candidate& own) { return !is_open(kActual, own.number); });
    std::vector<Candidate> ways;
    for (const Candidate& own : expected) {
      if (actual.empty() || !is_open(kExpected, own.number)) continue;
      std::vector layouts = arrangements(source(kExpected, own.number).shape, source(kActual, actual[0].number).shape);
      for (size_t i = first; i < std::min(last, layouts.size()); ++i)
        ways.push_back({own.number, std::move(layouts[i])});
    }
    return {std::move(actual), std::move(ways)};
  }

  std::vector<Group> matched(const Candidates& candidates, const TakeFingerprint& take_fingerprint) const {
    if (candidates[kActual].empty() || candidates[kExpected].empty()) return {};
    std::array<std::vector<Fingerprint>, 2> fingerprints;
    for (const int side : kSides) {
      fingerprints[side].resize(candidates[side].size());
      cpu::for_each_tensor(std::vector<int64_t>(candidates[side].size()), [&](size_t i) {
        const auto& [number, layout] = candidates[side][i];
        if (source(side, number).is_faulty()) return;
        try {
          fingerprints[side][i] = take_fingerprint(source(side, number), layout);
        } catch (const Error&) {
          // What is left out need not be readable.
          if (!links_.side(side)[number].is_left_out) throw;
        }
      });
    }
    std::vector<Group> groups;
    for (const MatchedGroup& match : match_fingerprints(fingerprints)) {
      Group& group = groups.emplace_back(Group{{}, match.are_twins});
      for (const int side : kSides) {
        for (const size_t i : match.numbers[side]) group.candidates[side].push_back(candidates[side][i]);
      }
      const Fingerprint& actual = fingerprints[kActual][match.numbers[kActual].front()];
      const Fingerprint& expected = fingerprints[kExpected][match.numbers[kExpected].front()];
      if (settles_layout(actual, expected)) group.settled_at = distance(actual, expected);
    }
    return groups;
  }

  void pair_by_sample(const Candidates& candidates) {
    const bool are_many = candidates[kActual].size() + candidates[kExpected].size() > kMostFullFingerprints;
    for (const Group& group : matched(candidates, are_many ? short_fingerprint : sampled_fingerprint)) {
      if (group.candidates[kActual].size() == 1 && group.candidates[kExpected].size() == 1) {
        Link* const link = record(group);
        // This spares the search for layouts from reading both samples again.
        const bool is_as_stored = link != nullptr && group.candidates[kExpected][0].layout.empty() &&
                                  links_.sources(*link).actual->shape == links_.sources(*link).expected->shape;
        if (is_as_stored && group.settled_at && !are_many) link->found = {{}, *group.settled_at};
        continue;
      }
      // Tensors that are alike in the sample may differ elsewhere, as sparse ones do.
      for (const Group& smaller : matched(group.candidates, folded_fingerprint)) record(smaller);
    }
  }

  // Returns the link, if the group leaves no choice.
  Link* record(const Group& group) {
    MatchedGroup tie{.are_twins = group.are_twins};
    for (const int side : kSides) {
      std::vector<size_t>& numbers = tie.numbers[side];
      for (const Candidate& candidate : group.candidates[side]) {
        const bool is_new = numbers.empty() || numbers.back() != candidate.number;
        if (is_new && is_open(side, candidate.number)) numbers.push_back(candidate.number);
      }
      if (numbers.empty()) return nullptr;
    }
    const auto& [actual, expected] = tie.numbers;
    if (actual.size() == 1 && expected.size() == 1) return &links_.join(actual[0], expected[0], PairedBy::kValues);
    for (const int side : kSides) {
      for (const size_t number : tie.numbers[side]) is_tied_[side][number] = true;
    }
    ties_.push_back(std::move(tie));
    return nullptr;
  }

  // Sums and quantiles say less than values in their places, so a match counts only if an order is then found.
  void pair_reordered(const Candidates& candidates, int axis) {
    const std::vector<Group> groups = matched(candidates, [axis](const TensorSource& tensor, const Relayout& layout) {
      return orderless_fingerprint(tensor, layout, axis);
    });
    std::vector<SourcePair> pairs(groups.size());
    std::ranges::transform(groups, pairs.begin(), [&](const Group& group) {
      const auto& [actual, expected] = group.candidates;
      return SourcePair{&source(kActual, actual[0].number), &source(kExpected, expected[0].number)};
    });
    std::vector<std::optional<FoundLayout>> found = find_layouts(pairs);
    for (size_t i = 0; i < groups.size(); ++i) {
      Link* const link = found[i] && found[i]->layout.reorders() ? record(groups[i]) : nullptr;
      if (link != nullptr && links_.sources(*link).expected == pairs[i].expected) link->found = std::move(found[i]);
    }
  }

  Links& links_;
  std::array<std::vector<bool>, 2> is_tied_;
  std::vector<MatchedGroup> ties_;
};

}  // namespace

std::vector<MatchedGroup> pair_by_values(Links& links) { return ValuePairing(links).run(); }

}  // namespace tolera::pairing
