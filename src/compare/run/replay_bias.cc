#include "compare/run/replay_bias.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare/verdict/judge.h"
#include "compare/verdict/limits.h"
#include "compare/views/sample.h"
#include "core/dtypes.h"

namespace tolera {
namespace {

// With fewer, the spread of the values says too little of their mean's error.
constexpr double kFewestForSlope = 16;
// Two modules may lie just under their limits by chance.
constexpr int64_t kFewestBiased = 3;
// All rows share the errors of a channel's weights, so a quantised module has only about so many independent ones.
constexpr double kIndependentChannels = 256;

std::optional<Slope> mean_slope(const Pairs& pairs) {
  const double least = median_size(pairs.expected);
  double count = 0, sum = 0, squares = 0;
  for (int64_t i = 0; i < pairs.size(); ++i) {
    if (pairs.expected[i] == 0 || std::fabs(pairs.expected[i]) < least) continue;
    const double slope = pairs.actual[i] / pairs.expected[i] - 1;
    count += 1;
    sum += slope;
    squares += slope * slope;
  }
  if (count < kFewestForSlope || !std::isfinite(squares)) return {};
  const double mean = sum / count;
  return Slope{mean, std::sqrt(std::max(squares / count - mean * mean, 0.0) / (count - 1))};
}

std::optional<Slope> slope_over_expected(const TensorReader& tensor, const PairReaders& readers) {
  const Sample sample(tensor, readers.expected, {});
  const Pairs& all = sample.pairs();
  const std::vector<double> kept = readers.mask != nullptr ? sample.values_of(*readers.mask) : std::vector<double>();
  return mean_slope(all.where([&](int64_t i) { return kept.empty() || kept[i] != 0; }).finite());
}

// Rounding a constant, such as the scale of attention, moves a result by up to half an epsilon, and alike in every
// layer. So only what lies beyond that counts. Constants in f32 are often written with just seven digits.
double most_slope_of_rounding(const TensorReport& tensor) {
  return std::max(epsilon_of(tensor.noise->precision) / 2, tensor.criterion.rtol);
}

void fail_by(Gate gate, TensorReport& tensor) {
  gate.ok = tensor.ok = false;
  tensor.gates.push_back(std::move(gate));
  tensor.status = TensorReport::Status::kDifferent;
}

}  // namespace

std::optional<Slope> slope_of(const PairReaders& readers) { return slope_over_expected(readers.actual, readers); }

void judge_slope_by_probe(const PairReaders& readers, double noise, double slack, TensorReport& tensor) {
  if (!tensor.ok) return;
  const std::optional<Slope> own = slope_of(readers), probed = slope_over_expected(*readers.reference, readers);
  if (!own || !probed) return;
  // Values that are quantised to zero shrink a result, and another scheme may lose twice as many as the probe.
  const double error = std::hypot(own->standard_error, noise / std::sqrt(kIndependentChannels));
  const double limit = slack * (2 * std::fabs(probed->value) + standard_errors_by_chance() * error);
  const Gate gate = at_most("factor", std::fabs(own->value), limit,
                            fmt::format("the values are {:.3g} times the reference's, and quantisation explains no "
                                        "factor that is {:.2g} from 1",
                                        1 + own->value, std::fabs(own->value)));
  if (!gate.ok) fail_by(gate, tensor);
}

std::optional<std::string> fail_shared_bias(std::span<TensorReport> tensors,
                                            std::span<const std::optional<Slope>> slopes, double slack) {
  // In units of the least error that would fail the tensor by itself.
  std::vector<double> excesses(tensors.size());
  double sum = 0, squares = 0;
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (!slopes[i] || !tensors[i].noise || !(tensors[i].noise->floor > 0)) continue;
    const double allowed =
        slack * most_slope_of_rounding(tensors[i]) + standard_errors_by_chance() * slopes[i]->standard_error;
    const double beyond = std::max(std::fabs(slopes[i]->value) - allowed, 0.0);
    excesses[i] = std::copysign(beyond / tensors[i].noise->floor, slopes[i]->value);
    sum += excesses[i];
    squares += excesses[i] * excesses[i];
  }
  if (std::fabs(sum) <= 1) return {};
  // Those that make up the sum, and not one that is barely beyond rounding by chance.
  double total = 0;
  for (const double excess : excesses) total += std::fabs(excess);
  const auto is_biased = [&](double excess) { return excess * sum > 0 && std::fabs(excess) >= squares / total / 2; };
  const int64_t count = std::ranges::count_if(excesses, is_biased);
  if (count < kFewestBiased) return {};

  double product = 1;
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (!is_biased(excesses[i])) continue;
    const double slope = slopes[i]->value;
    product *= 1 + slope;
    fail_by({"run_bias", std::fabs(slope), slack * most_slope_of_rounding(tensors[i]), false,
             fmt::format("the values are {:.2g}% too {}, and {} other tensors of this run have such a bias",
                         100 * std::fabs(slope), sum > 0 ? "large" : "small", count - 1)},
            tensors[i]);
  }
  return fmt::format(
      "{} tensors are each a little too {}. Each would pass by itself, but their factors multiply to {:.6g}, which "
      "rounding does not explain",
      count, sum > 0 ? "large" : "small", product);
}

}  // namespace tolera
