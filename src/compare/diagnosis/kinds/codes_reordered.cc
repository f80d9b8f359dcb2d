// Codes that were unpacked in another order across channels, each of which has kept its own scales and zero points.
// A channel then follows another one of expected, but for a factor and an offset. The pattern is `reordered`.
#include <algorithm>
#include <numeric>
#include <set>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/slice_sums.h"
#include "compare/diagnosis/slice_wording.h"
#include "compare/match/order_rule.h"
#include "compare/views/copying_readers.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// No quantiser has smaller groups, and no packing has a longer period.
constexpr int64_t kRunOfChannel = 16;
constexpr int64_t kMostChannels = 64;
// Squared correlations of runs: the mean that the noise of three bits leaves, and what few unrelated ones exceed.
constexpr double kLeastLikeness = 0.85;
constexpr double kMostChanceLikeness = 0.3;
constexpr double kMostShareUnlike = 1.0 / 128;

// NaN for a flat run.
double likeness_of(const SliceSums& run) {
  const double covariation = run.variation() + run.products - run.value_sum * run.error_sum / run.count;
  return run.variation() > 0 && run.actual_variation() > 0
             ? covariation * covariation / (run.variation() * run.actual_variation())
             : NAN;
}

// One run of each of some neighbouring channels.
class Channels {
 public:
  Channels(const SampledFailure& failure, int axis, int along)
      : count_(std::gcd(failure.shape()[axis], kMostChannels)) {
    Box box{failure.summary.diagnosis.worst.front().index, Dims::filled(failure.shape().size(), 1)};
    for (const auto& [own, extent] : {std::pair(axis, count_), {along, kRunOfChannel}}) {
      box.origin[own] = std::min(box.origin[own], failure.shape()[own] - extent) / extent * extent;
      box.extent[own] = extent;
    }
    pairs_ = Window(failure, box).pairs;
    stride_ = axis < along ? kRunOfChannel : 1;
    step_ = axis < along ? 1 : count_;
  }

  int64_t count() const { return count_; }

  // Sixteen codes of up to four bits all but never differ from each other, and plain floats nearly always do.
  bool have_levels() const {
    int64_t repeating = 0;
    for (int64_t channel = 0; channel < count_; ++channel) {
      std::set<double> levels;
      for (int64_t i = 0; i < kRunOfChannel; ++i) levels.insert(pairs_.actual[channel * stride_ + i * step_]);
      repeating += std::ssize(levels) + 1 < kRunOfChannel ? 1 : 0;
    }
    return 2 * repeating > count_;
  }

  double likeness(int64_t channel, int64_t source) const {
    SliceSums run;
    for (int64_t i = 0; i < kRunOfChannel; ++i)
      run.add(pairs_.actual[channel * stride_ + i * step_], pairs_.expected[source * stride_ + i * step_]);
    const double own = likeness_of(run);
    return std::isnan(own) ? 0 : own;
  }

 private:
  int64_t count_;
  Pairs pairs_;
  int64_t stride_;
  int64_t step_;
};

// One period of the rule that pairs the channels best.
std::optional<std::vector<int64_t>> order_of_channels(const Channels& channels) {
  const int64_t count = channels.count();
  if (count < 2 || !channels.have_levels()) return {};
  std::vector<double> likeness(count * count);
  for (int64_t i = 0; i < count * count; ++i) likeness[i] = channels.likeness(i / count, i % count);
  // Where the channels are alike, any order fits.
  const double others = std::accumulate(likeness.begin(), likeness.end(), 0.0) - static_cast<double>(count);
  if (others > kMostChanceLikeness * static_cast<double>(count * (count - 1))) return {};
  const auto mean_under = [&](const std::vector<int64_t>& order) {
    double sum = 0;
    for (int64_t i = 0; i < count; ++i) sum += likeness[i * count + order[i]];
    return sum / static_cast<double>(count);
  };
  std::vector<int64_t> unmoved(count);
  std::iota(unmoved.begin(), unmoved.end(), 0);
  std::optional<std::vector<int64_t>> best;
  double most = std::max(kLeastLikeness, (1 + mean_under(unmoved)) / 2);
  for (const OrderRule& rule : rules_for(count, count)) {
    const double mean = count % rule.period() == 0 ? mean_under(rule.order(count)) : 0;
    if (mean <= most) continue;
    best = rule.order(rule.period());
    most = mean;
  }
  return best;
}

// Takes a pass.
bool follows_everywhere(const Failure& failure, int axis, int along, const std::vector<int64_t>& order) {
  const TakenReader guess(failure.expected, axis, order);
  Dims run = Dims::filled(failure.shape().size(), 1);
  run[along] = kRunOfChannel;
  return all_slices({failure.actual, guess, failure.report, failure.progress}, run,
                    [](std::span<const SliceSums> runs) {
                      double count = 0;
                      double sum = 0;
                      double unlike = 0;
                      for (const SliceSums& own : runs) {
                        const double likeness = likeness_of(own);
                        if (std::isnan(likeness)) continue;
                        ++count;
                        sum += likeness;
                        unlike += likeness < kMostChanceLikeness ? 1 : 0;
                      }
                      return sum >= kLeastLikeness * count && unlike <= kMostShareUnlike * count;
                    });
}

}  // namespace

std::optional<Pattern> find_codes_reordered(const SampledFailure& failure) {
  const std::vector<int64_t> axes = long_axes(failure.shape());
  if (!failure.is_real() || failure.dtypes.epsilon() == 0 || axes.size() < 2) return {};
  if (failure.report.nonfinite_mismatches > 0 || failure.summary.one_wrong_value) return {};
  const auto rows = static_cast<int>(axes.end()[-2]);
  const auto columns = static_cast<int>(axes.back());
  for (const auto& [axis, along] : {std::pair(rows, columns), {columns, rows}}) {
    if (failure.shape()[along] < kRunOfChannel) continue;
    const auto order = order_of_channels(Channels(failure, axis, along));
    if (!order || !follows_everywhere(failure, axis, along, *order)) continue;
    return Pattern{.kind = "reordered",
                   .text = fmt::format("the codes along axis {} are in another order, and their scales are not: in "
                                       "each {} indices, {}",
                                       axis, order->size(), order_of_codes_text(*order, 4)),
                   .axis = axis};
  }
  return {};
}

}  // namespace tolera::diagnosis
