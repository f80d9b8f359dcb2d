#include "compare/match/layout_search.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "compare/match/arrangements.h"
#include "compare/match/slice_order.h"
#include "core/layout.h"
#include "cpu/schedule.h"

namespace tolera {
namespace {

// A layout replaces a simpler one only if it leaves less than this share of the distance.
constexpr double kMostDistanceLeft = 0.5;
// As a share of the spread. A layout that moves even one value in 64 leaves 0.18.
constexpr double kSettledShare = 0.02;

std::string formula_of(const OrderRule& rule, int64_t count) {
  if (rule.form == OrderRule::Form::kThirds) return "";
  if (rule.form == OrderRule::Form::kXor) return fmt::format("i ^ {}", rule.outer);
  const auto [sizes, outer] = rule.split(count);
  if (rule.form == OrderRule::Form::kFlip) return fmt::format("reshape({}).flip({})", fmt::join(sizes, ", "), outer);
  return fmt::format("reshape({}).swapaxes({}, {})", fmt::join(sizes, ", "), outer, outer + 1);
}

class LayoutSearch {
 public:
  explicit LayoutSearch(const SourcePair& pair)
      : actual_(*pair.actual),
        expected_(*pair.expected),
        likely_(pair.likely),
        fingerprint_(sampled_fingerprint(actual_, {})) {}

  // `lead` fits another pair of these shapes, and so is a good guess.
  std::optional<FoundLayout> run(const std::optional<FoundLayout>& lead) {
    for (const Relayout& layout : likely_) offer(layout);
    if (is_settled_) return best_;
    const std::vector<Relayout> ways = arrangements(expected_.shape, actual_.shape);
    offer(ways.front());
    if (lead && !lead->layout.empty()) offer(lead->layout);
    for (const Relayout& way : std::span(ways).subspan(1)) offer(way);
    for (const Relayout& way : std::span(ways).first(std::min(ways.size(), kMostArrangementsToOrder))) {
      for (int axis = 0; axis < actual_.shape.size(); ++axis) offer_orders(way, axis);
    }
    return is_alike_ ? best_ : std::nullopt;
  }

 private:
  bool offer(const Relayout& layout) {
    if (is_settled_ || !tried_.insert(layout.text()).second) return false;
    const Fingerprint other = sampled_fingerprint(expected_, layout);
    const double own = distance(fingerprint_, other);
    const bool is_alike = own <= reach_between(fingerprint_, other);
    if (best_ && !(is_alike && own < kMostDistanceLeft * best_->distance)) return false;
    best_ = {layout, own};
    is_alike_ = is_alike;
    is_settled_ = settles_layout(fingerprint_, other);
    return true;
  }

  void offer_orders(const Relayout& way, int axis) {
    const int64_t count = actual_.shape[axis];
    if (is_settled_ || count < 2 || count > kMostSlicesToOrder) return;
    const SliceOrderSearch search(*open_relaid(actual_, {}), *open_relaid(expected_, way), axis,
                                  std::max(relative_rounding(actual_), relative_rounding(expected_)));
    if (const std::optional<OrderRule> rule = search.best_rule(); rule && count % rule->period() == 0) {
      if (offer(way.then(LayoutStep::take(axis, rule->order(count), formula_of(*rule, count))))) return;
    }
    std::optional<std::vector<int64_t>> order = search.one_to_one();
    if (!order) return;
    // To move just a few slices out of their place is a fault, and no layout.
    const bool moves_most = 2 * count_moved(*order) >= count;
    LayoutStep step = LayoutStep::take(axis, std::move(*order));
    if (moves_most || !step.is_arbitrary) offer(way.then(std::move(step)));
  }

  const TensorSource& actual_;
  const TensorSource& expected_;
  std::span<const Relayout> likely_;
  std::set<std::string> tried_;
  Fingerprint fingerprint_;
  std::optional<FoundLayout> best_;
  bool is_alike_ = false;
  bool is_settled_ = false;
};

}  // namespace

bool settles_layout(const Fingerprint& actual, const Fingerprint& expected) {
  return distance(actual, expected) <= std::max(rounding_between(actual, expected), kSettledShare * expected.spread);
}

std::vector<std::optional<FoundLayout>> find_layouts(std::span<const SourcePair> pairs) {
  const auto listed = [](const Dims& shape) { return std::vector(shape.begin(), shape.end()); };
  // In each wave, a pair is led by the last pair of its shapes that was reordered in an earlier one.
  std::map<std::array<std::vector<int64_t>, 2>, std::optional<FoundLayout>> leads;
  std::vector<std::optional<FoundLayout>*> lead_of;
  for (const SourcePair& pair : pairs)
    lead_of.push_back(&leads[{listed(pair.actual->shape), listed(pair.expected->shape)}]);

  constexpr size_t kFirstWave = 16;
  std::vector<std::optional<FoundLayout>> fits(pairs.size());
  for (size_t begin = 0, end = 0; begin < pairs.size(); begin = end) {
    end = std::min(pairs.size(), std::max(kFirstWave, 4 * begin));
    cpu::for_each_tensor(std::vector<int64_t>(end - begin), [&](size_t i) {
      const SourcePair& pair = pairs[begin + i];
      if (element_count(pair.actual->shape) != element_count(pair.expected->shape)) return;
      fits[begin + i] = LayoutSearch(pair).run(*lead_of[begin + i]);
    });
    for (size_t i = begin; i < end; ++i) {
      if (fits[i] && fits[i]->layout.reorders()) *lead_of[i] = fits[i];
    }
  }
  return fits;
}

LayoutStep regular_take(int axis, std::vector<int64_t> order) {
  const int64_t count = std::ssize(order);
  std::string formula;
  for (const OrderRule& rule : rules_for(count, count)) {
    int64_t same = 0;
    while (same < count && rule.source_of(same) == order[same]) ++same;
    if (same < count) continue;
    formula = formula_of(rule, count);
    break;
  }
  LayoutStep step = LayoutStep::take(axis, std::move(order), formula);
  step.is_arbitrary = false;
  return step;
}

bool fits_as_well(const SourcePair& pair, const Relayout& layout, const FoundLayout& found) {
  if (layout.text() == found.layout.text()) return true;
  if (layout.shape_after(pair.expected->shape) != pair.actual->shape) return false;
  const Fingerprint actual = sampled_fingerprint(*pair.actual, {});
  const Fingerprint expected = sampled_fingerprint(*pair.expected, layout);
  return distance(actual, expected) <= std::max(rounding_between(actual, expected), found.distance / kMostDistanceLeft);
}

}  // namespace tolera
