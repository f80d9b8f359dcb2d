#include "compare/pairing/layouts/layout_search.h"

#include <map>

#include "compare/pairing/layouts/arrangements.h"
#include "compare/pairing/layouts/order_search.h"
#include "compare/views/schedule.h"
#include "core/layout.h"

namespace tolera::pairing {
namespace {

// A layout replaces a simpler one only if it leaves less than this share of the distance.
constexpr double kMostDistanceLeft = 0.5;

class LayoutSearch {
 public:
  explicit LayoutSearch(const SourcePair& pair)
      : actual_(*pair.actual), expected_(*pair.expected), print_(sampled_print({actual_})) {}

  // `lead` fits another pair of these shapes, and so is a good guess.
  std::optional<Fit> run(const std::optional<Fit>& lead) {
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
    if (is_settled_) return false;
    const Print other = sampled_print({expected_, layout});
    const double own = distance(print_, other);
    const bool is_alike = own <= reach_between(print_, other);
    if (best_ && !(is_alike && own < kMostDistanceLeft * best_->distance)) return false;
    best_ = {layout, own};
    is_alike_ = is_alike;
    is_settled_ = own <= rounding_between(print_, other);
    return true;
  }

  void offer_orders(const Relayout& way, int axis) {
    if (is_settled_ || actual_.shape[axis] < 2 || actual_.shape[axis] > kMostSlicesToOrder) return;
    const Slices actual = slices_of({actual_}, axis);
    const Slices expected = slices_of({expected_, way}, axis);
    const std::optional<Step> by_rule = order_by_rule(actual, expected, axis);
    if (by_rule && offer(way.then(*by_rule))) return;
    const double rounding = std::max(rounding_of(actual_), rounding_of(expected_));
    if (const auto matched = order_by_matching(actual, expected, axis, rounding)) offer(way.then(*matched));
  }

  const TensorSource& actual_;
  const TensorSource& expected_;
  Print print_;
  std::optional<Fit> best_;
  bool is_alike_ = false;
  bool is_settled_ = false;  // only rounding is left
};

}  // namespace

std::vector<std::optional<Fit>> find_layouts(std::span<const SourcePair> pairs) {
  const auto listed = [](const Dims& shape) { return std::vector(shape.begin(), shape.end()); };
  // In each wave, a pair is led by the last pair of its shapes that was reordered in an earlier one.
  std::map<std::array<std::vector<int64_t>, 2>, std::optional<Fit>> leads;
  std::vector<std::optional<Fit>*> lead_of;
  for (const SourcePair& pair : pairs)
    lead_of.push_back(&leads[{listed(pair.actual->shape), listed(pair.expected->shape)}]);

  constexpr size_t kFirstWave = 16;
  std::vector<std::optional<Fit>> fits(pairs.size());
  for (size_t begin = 0, end = 0; begin < pairs.size(); begin = end) {
    end = std::min(pairs.size(), std::max(kFirstWave, 4 * begin));
    for_each_tensor(std::vector<int64_t>(end - begin), [&](size_t i) {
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

bool fits_as_well(const SourcePair& pair, const Relayout& layout, const Fit& found) {
  if (layout.text() == found.layout.text()) return true;
  if (layout.shape_after(pair.expected->shape) != pair.actual->shape) return false;
  const Print actual = sampled_print({*pair.actual});
  const Print expected = sampled_print({*pair.expected, layout});
  return distance(actual, expected) <= std::max(rounding_between(actual, expected), found.distance / kMostDistanceLeft);
}

}  // namespace tolera::pairing
