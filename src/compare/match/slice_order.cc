#include "compare/match/slice_order.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <string_view>

#include "compare/match/matching.h"
#include "compare/views/sample.h"
#include "core/boxes.h"

namespace tolera {
namespace {

using Sources = std::vector<int64_t>;
using SlicesOfSides = std::array<std::vector<int64_t>, 2>;

constexpr int64_t kNoSource = -1;
constexpr int64_t kWindow = 4096;
constexpr int64_t kRuleProbes = 64;
constexpr int64_t kMatchProbes = 16;
// Of the squared error, what an order may leave; and what a later one must leave of that to replace it.
constexpr float kMostShareLeftByOrder = 0.25;
constexpr double kClearlyBetter = 0.75;
// No probe counts for more than this many typical ones.
constexpr float kMostProbeWeight = 4;
// The noise of one slice is up to this many times that of another.
constexpr double kNoiseRange = 2;
constexpr int64_t kUnmatchedOneIn = 8;
// Two sorted samples of n values from one distribution differ by about 1 / sqrt(n) of their spread. Those of a vector
// and its shuffle must be this much nearer.
constexpr double kSortedLikeness = 0.15;

Box box_to_search(const Dims& shape, int axis, const Dims& around, bool is_brief) {
  if (shape[axis] <= (is_brief ? kWindow : kMostSlicesToOrder))
    return SliceSamples::box_of(shape, axis, around, 0, shape[axis]);
  const int64_t first = around[axis] / kWindow * kWindow;
  return SliceSamples::box_of(shape, axis, around, first, std::min(kWindow, shape[axis] - first));
}

// Samples are floats, whose squares must neither vanish nor overflow. This takes a typical value to about 1.
double scale_near(const TensorReader& reader, const Dims& index) {
  std::vector<double> values = values_in(reader, box_around(index, reader.layout().shape, kRuleProbes));
  std::erase_if(values, [](double value) { return !std::isnormal(value); });
  return values.empty() ? 1 : std::ldexp(1, -std::ilogb(median_size(values)));
}

std::vector<int64_t> probes_among(int64_t count, int64_t most) {
  std::vector<int64_t> probes(std::min(count, most));
  std::minstd_rand random;
  for (int64_t i = 0; i < std::ssize(probes); ++i)
    probes[i] = count <= most ? i : static_cast<int64_t>(random()) % count;
  return probes;
}

Fingerprint fingerprint_of(std::span<const float> slice, double rounding) {
  return {{slice.begin(), slice.end()}, rounding};
}

// Those of actual that have no source yet, and those of expected that are none.
SlicesOfSides free_slices(const Sources& order) {
  std::vector<bool> is_taken(order.size());
  for (const int64_t source : order) {
    if (source != kNoSource) is_taken[source] = true;
  }
  SlicesOfSides slices;
  for (int64_t i = 0; i < std::ssize(order); ++i) {
    if (order[i] == kNoSource) slices[0].push_back(i);
    if (!is_taken[i]) slices[1].push_back(i);
  }
  return slices;
}

template <class Key>
std::vector<std::pair<double, int64_t>> ranked(const std::vector<int64_t>& slices, const SliceSamples& samples,
                                               const Key& key_of) {
  std::vector<std::pair<double, int64_t>> ranking;
  ranking.reserve(slices.size());
  for (const int64_t slice : slices) ranking.emplace_back(key_of(samples[slice]), slice);
  std::ranges::sort(ranking);
  return ranking;
}

// Single values are too many to be told apart one by one, but keep their ranks.
void join_by_rank(const SliceSamples& actual, const SliceSamples& expected, Sources& order) {
  const SlicesOfSides free = free_slices(order);
  const auto value_of = [](std::span<const float> slice) { return slice.front(); };
  const auto slices = ranked(free[0], actual, value_of);
  const auto sources = ranked(free[1], expected, value_of);
  double squares = 0;
  for (size_t i = 0; i < slices.size(); ++i) squares += std::pow(slices[i].first - sources[i].first, 2);
  if (std::sqrt(squares) > kSortedLikeness * Fingerprint(actual.values, 0).spread / std::sqrt(actual.count)) return;
  for (size_t i = 0; i < slices.size(); ++i) order[slices[i].second] = sources[i].second;
}

// Exact copies need no search.
void join_copies(const SliceSamples& actual, const SliceSamples& expected, Sources& order) {
  const SlicesOfSides free = free_slices(order);
  const auto hash_of = [](std::span<const float> slice) {
    return static_cast<double>(std::hash<std::string_view>()(bytes_of(slice)));
  };
  const auto sources = ranked(free[1], expected, hash_of);
  auto source = sources.begin();
  for (const auto& [hash, slice] : ranked(free[0], actual, hash_of)) {
    while (source != sources.end() && source->first < hash) ++source;
    if (source != sources.end() && source->first == hash) order[slice] = source++->second;
  }
}

void join_nearest(const SliceSamples& actual, const SliceSamples& expected, double rounding, Sources& order) {
  const SlicesOfSides free = free_slices(order);
  std::array<std::vector<Fingerprint>, 2> fingerprints;
  for (const int64_t slice : free[0]) fingerprints[0].push_back(fingerprint_of(actual[slice], rounding));
  for (const int64_t slice : free[1]) fingerprints[1].push_back(fingerprint_of(expected[slice], rounding));
  for (const MatchedGroup& match : match_fingerprints(fingerprints)) {
    for (size_t i = 0; i < std::min(match.numbers[0].size(), match.numbers[1].size()); ++i) {
      order[free[0][match.numbers[0][i]]] = free[1][match.numbers[1][i]];
    }
  }
}

}  // namespace

SliceOrderSearch::SliceOrderSearch(const TensorReader& actual, const TensorReader& expected, int axis, double rounding,
                                   const std::optional<Dims>& mismatch, bool is_brief)
    : axis_size_(actual.layout().shape[axis]),
      box_(box_to_search(actual.layout().shape, axis, mismatch.value_or(middle_of(actual.layout().shape)), is_brief)),
      scale_(scale_near(expected, mismatch.value_or(box_.origin))),
      actual_(actual, box_, axis, scale_),
      expected_(expected, box_, axis, scale_),
      rounding_(rounding),
      rules_(rules_for(actual_.count == axis_size_ ? axis_size_ : std::gcd(axis_size_, kWindow), axis_size_)) {
  if (mismatch) anchor_ = (*mismatch)[axis] - box_.origin[axis];
}

// A slice stays where a rule would take it from beyond the end.
float SliceOrderSearch::squares_between(int64_t slice, int64_t source, float bound) const {
  return squared_distance(actual_[slice], expected_[source < expected_.count ? source : slice], bound);
}

std::optional<OrderRule> SliceOrderSearch::best_rule() const {
  std::vector<int64_t> probes = probes_among(actual_.count, kRuleProbes);
  if (anchor_) probes.push_back(*anchor_);
  std::vector<float> unmoved(probes.size());
  std::ranges::transform(probes, unmoved.begin(), [&](int64_t probe) { return squares_between(probe, probe); });
  const float at_anchor = anchor_ ? unmoved.back() : 0;
  std::ranges::sort(unmoved);
  const float most = std::max(kMostProbeWeight * unmoved[unmoved.size() * 3 / 4], at_anchor);
  double bound = 0;
  for (const float squares : unmoved) bound += kMostShareLeftByOrder * std::min(squares, most);

  std::optional<OrderRule> best;
  for (const OrderRule& rule : rules_) {
    const auto left_at = [&](int64_t slice) { return squares_between(slice, rule.source_of(slice)); };
    if (anchor_ && left_at(*anchor_) >= kMostShareLeftByOrder * at_anchor) continue;
    double left = 0;
    for (size_t i = 0; i < probes.size() && left < bound; ++i) left += std::min(left_at(probes[i]), most);
    if (left >= bound) continue;
    best = rule;
    bound = kClearlyBetter * left;
  }
  return best;
}

NeighbourIndex SliceOrderSearch::index_for(int64_t queries) const {
  return {static_cast<size_t>(expected_.count), [&](size_t slice) { return expected_[static_cast<int64_t>(slice)]; },
          static_cast<size_t>(queries)};
}

int64_t SliceOrderSearch::nearest_to(int64_t slice, const NeighbourIndex& index) const {
  int64_t nearest = slice;
  float least = squares_between(slice, slice);
  for (const size_t candidate : index.candidates(actual_[slice])) {
    const float squares = squares_between(slice, static_cast<int64_t>(candidate), least);
    if (squares < least) nearest = static_cast<int64_t>(candidate);
    least = std::min(least, squares);
  }
  return nearest;
}

// The slices that have stayed, or have moved as the anchor has. None if a few probes show a search to be hopeless.
std::optional<Sources> SliceOrderSearch::sources_at_a_glance() const {
  const int64_t count = actual_.count;
  if (count < axis_size_) return std::nullopt;
  const NeighbourIndex all = index_for(1);
  const auto is_within_reach = [&](int64_t slice, int64_t source) {
    const double reach = fingerprint_of(actual_[slice], rounding_).reach;
    return actual_.width == 1 || squares_between(slice, source) <= reach * reach;
  };
  Sources order(count, kNoSource);
  if (!anchor_) {
    const std::vector<int64_t> probes = probes_among(count, kMatchProbes);
    const auto has_match = [&](int64_t probe) { return is_within_reach(probe, nearest_to(probe, all)); };
    return 2 * std::ranges::count_if(probes, has_match) > std::ssize(probes) ? std::optional(order) : std::nullopt;
  }

  const int64_t partner = nearest_to(*anchor_, all);
  const float left = squares_between(*anchor_, partner);
  if (left >= kMostShareLeftByOrder * squares_between(*anchor_, *anchor_) || !is_within_reach(*anchor_, partner)) {
    return std::nullopt;
  }
  const auto squares_of = [&](int64_t slice) {
    return std::inner_product(actual_[slice].begin(), actual_[slice].end(), actual_[slice].begin(), 0.0);
  };
  // Squared and relative. The anchor's partner shows how large it is.
  const double noise =
      left == 0 ? 0 : std::max(kNoiseRange * kNoiseRange * left / squares_of(*anchor_), rounding_ * rounding_);
  const auto is_near = [&](int64_t slice, int64_t source) {
    return squares_between(slice, source) <= noise * squares_of(slice);
  };
  for (int64_t slice = 0; slice < count; ++slice) {
    if (slice != *anchor_ && is_near(slice, slice)) order[slice] = slice;
  }
  for (int64_t slice = 0; slice < count; ++slice) {
    const int64_t source = (slice + partner - *anchor_ + count) % count;
    if (order[slice] == kNoSource && order[source] != source && is_near(slice, source)) order[slice] = source;
  }
  return order;
}

std::optional<Sources> SliceOrderSearch::one_to_one() const {
  std::optional<Sources> order = sources_at_a_glance();
  if (!order) return std::nullopt;
  if (actual_.width == 1) {
    join_by_rank(actual_, expected_, *order);
  } else {
    join_copies(actual_, expected_, *order);
    join_nearest(actual_, expected_, rounding_, *order);
  }
  const SlicesOfSides free = free_slices(*order);
  if (std::ssize(free[0]) > actual_.count / kUnmatchedOneIn) return std::nullopt;
  // Bad slices get what is left, and fail there.
  for (size_t i = 0; i < free[0].size(); ++i) (*order)[free[0][i]] = free[1][i];
  return count_moved(*order) > 0 ? order : std::nullopt;
}

std::optional<Sources> SliceOrderSearch::with_repeats() const {
  std::optional<Sources> order = sources_at_a_glance();
  if (!order) return std::nullopt;
  const std::vector<int64_t> free = free_slices(*order)[0];
  const NeighbourIndex index = index_for(std::ssize(free));
  for (const int64_t slice : free) (*order)[slice] = nearest_to(slice, index);
  for (int64_t slice = 0; slice < actual_.count; ++slice) {
    // Unwritten slices are no copies of a slice of zeros that expected happens to have.
    const bool is_flat = std::ranges::count(actual_[slice], actual_[slice].front()) == actual_.width;
    if (is_flat && (*order)[slice] != slice) return std::nullopt;
  }
  return free_slices(*order)[1].empty() ? std::nullopt : order;
}

int64_t count_moved(const Sources& order) {
  int64_t moved = 0;
  for (int64_t i = 0; i < std::ssize(order); ++i) moved += order[i] != i ? 1 : 0;
  return moved;
}

}  // namespace tolera
