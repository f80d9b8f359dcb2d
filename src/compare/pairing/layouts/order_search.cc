#include "compare/pairing/layouts/order_search.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "compare/match/order_rule.h"
#include "compare/pairing/values/matching.h"

namespace tolera::pairing {
namespace {

constexpr int64_t kRuleProbes = 64;
// Of the squared error, what an order may leave; and what a later one must leave of that to replace it.
constexpr double kMostShareLeftByRule = 0.25;
constexpr double kClearlyBetter = 0.75;
// No probe counts for more than this many typical ones.
constexpr float kMostProbeWeight = 4;
constexpr int64_t kMatchProbes = 16;
constexpr int64_t kUnmatchedOneIn = 8;
// Two sorted samples of n values from one distribution differ by about 1 / sqrt(n) of their spread. Those of a vector
// and its shuffle must be this much nearer.
constexpr double kSortedLikeness = 0.15;

std::vector<int64_t> probes_among(int64_t count, int64_t most) {
  std::vector<int64_t> probes(std::min(count, most));
  std::iota(probes.begin(), probes.end(), 0);
  if (count <= most) return probes;
  std::minstd_rand random;
  for (int64_t& probe : probes) probe = static_cast<int64_t>(random()) % count;
  return probes;
}

std::string formula_of(const OrderRule& rule, int64_t count) {
  if (rule.form == OrderRule::Form::kThirds) return "";
  if (rule.form == OrderRule::Form::kXor) return fmt::format("i ^ {}", rule.outer);
  const bool swaps = rule.form == OrderRule::Form::kSwap;
  std::vector<int64_t> sizes;
  if (count > rule.period()) sizes.push_back(count / rule.period());
  const size_t outer = sizes.size();
  sizes.push_back(rule.outer);
  if (swaps) sizes.push_back(rule.inner);
  if (rule.block > 1) sizes.push_back(rule.block);
  const std::string move = swaps ? fmt::format("swapaxes({}, {})", outer, outer + 1) : fmt::format("flip({})", outer);
  return fmt::format("reshape({}).{}", fmt::join(sizes, ", "), move);
}

Print print_of_slice(const Slices& slices, int64_t slice, double rounding) {
  return {{slices.at(slice), slices.at(slice) + slices.width}, rounding};
}

// It spares a hopeless search its time and memory.
bool most_probes_have_a_match(const Slices& actual, const Slices& expected, double rounding) {
  const std::vector<int64_t> probes = probes_among(actual.count, kMatchProbes);
  const auto has_match = [&](int64_t probe) {
    const Print print = print_of_slice(actual, probe, rounding);
    const auto bound = static_cast<float>(std::pow(reach_between(print, print), 2));
    for (int64_t other = 0; other < expected.count; ++other) {
      if (squared_distance(actual.at(probe), expected.at(other), actual.width, bound) <= bound) return true;
    }
    return false;
  };
  return 2 * std::ranges::count_if(probes, has_match) > std::ssize(probes);
}

std::optional<std::vector<int64_t>> order_of_slices(const Slices& actual, const Slices& expected, double rounding) {
  if (!most_probes_have_a_match(actual, expected, rounding)) return std::nullopt;
  std::array<std::vector<Print>, 2> prints;
  for (int64_t slice = 0; slice < actual.count; ++slice) {
    prints[0].push_back(print_of_slice(actual, slice, rounding));
    prints[1].push_back(print_of_slice(expected, slice, rounding));
  }
  std::vector<int64_t> order(actual.count, -1);
  std::vector<bool> is_taken(actual.count);
  for (const Match& match : match_prints(prints)) {
    for (size_t i = 0; i < std::min(match.numbers[0].size(), match.numbers[1].size()); ++i) {
      order[match.numbers[0][i]] = static_cast<int64_t>(match.numbers[1][i]);
      is_taken[match.numbers[1][i]] = true;
    }
  }
  if (std::ranges::count(order, -1) > actual.count / kUnmatchedOneIn) return std::nullopt;
  // Bad slices get what is left, and fail there.
  int64_t free = 0;
  for (int64_t& source : order) {
    if (source >= 0) continue;
    while (is_taken[free]) ++free;
    source = free++;
  }
  return order;
}

std::optional<std::vector<int64_t>> order_of_values(const Slices& actual, const Slices& expected) {
  const auto ranking = [](const Slices& slices) {
    std::vector<int64_t> indices(slices.count);
    std::iota(indices.begin(), indices.end(), 0);
    std::ranges::stable_sort(indices, {}, [&](int64_t index) { return slices.values[index]; });
    return indices;
  };
  const std::vector<int64_t> places = ranking(actual);
  const std::vector<int64_t> sources = ranking(expected);
  std::vector<int64_t> order(actual.count);
  double squares = 0;
  for (int64_t rank = 0; rank < actual.count; ++rank) {
    order[places[rank]] = sources[rank];
    squares += std::pow(actual.values[places[rank]] - expected.values[sources[rank]], 2);
  }
  const double most = kSortedLikeness * Print(actual.values, 0).spread / std::sqrt(actual.count);
  return std::sqrt(squares) <= most ? std::optional(order) : std::nullopt;
}

}  // namespace

std::optional<Step> order_by_rule(const Slices& actual, const Slices& expected, int axis) {
  const std::vector<int64_t> probes = probes_among(actual.count, kRuleProbes);
  std::vector<float> unmoved;
  unmoved.reserve(probes.size());
  for (const int64_t probe : probes)
    unmoved.push_back(squared_distance(actual.at(probe), expected.at(probe), actual.width));
  std::ranges::sort(unmoved);
  const float most = kMostProbeWeight * unmoved[unmoved.size() * 3 / 4];
  double bound = 0;
  for (const float squares : unmoved) bound += kMostShareLeftByRule * std::min(squares, most);

  std::optional<OrderRule> best;
  for (const OrderRule& rule : rules_for(actual.count, actual.count)) {
    if (actual.count % rule.period() != 0) continue;
    double left = 0;
    for (size_t i = 0; i < probes.size() && left < bound; ++i) {
      const float* const source = expected.at(rule.source_of(probes[i]));
      left += std::min(squared_distance(actual.at(probes[i]), source, actual.width), most);
    }
    if (left >= bound) continue;
    best = rule;
    bound = kClearlyBetter * left;
  }
  if (!best) return std::nullopt;
  std::vector<int64_t> order(actual.count);
  for (int64_t i = 0; i < actual.count; ++i) order[i] = best->source_of(i);
  return Step::take(axis, std::move(order), formula_of(*best, actual.count));
}

std::optional<Step> order_by_matching(const Slices& actual, const Slices& expected, int axis, double rounding) {
  auto order = actual.width == 1 ? order_of_values(actual, expected) : order_of_slices(actual, expected, rounding);
  if (!order) return std::nullopt;
  int64_t moved = 0;
  for (int64_t i = 0; i < actual.count; ++i) moved += (*order)[i] != i ? 1 : 0;
  Step step = Step::take(axis, std::move(*order));
  if (moved == 0 || (step.is_arbitrary && 2 * moved < actual.count)) return std::nullopt;
  return step;
}

}  // namespace tolera::pairing
