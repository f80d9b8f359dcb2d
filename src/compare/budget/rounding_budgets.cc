#include "compare/budget/rounding_budgets.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "compare/budget/baseline_check.h"
#include "compare/budget/shared_noise.h"

namespace tolera {
namespace {

// Right kernels round a few times where the budget has one rounding, and the errors of a line often share a cause, such
// as the rounding of its sum. A rounded constant gives a bias.
constexpr ErrorBudget::Margins kMarginsOfRounding{
    .whole = 1.75, .block = 1.25, .dependence = 2.5, .bias = 0.4, .most_independent_in_line = 32};

// An unknown result may come from a short chain of steps, which is less even. Its parts get more room only because
// those with a pattern are found by that.
constexpr ErrorBudget::Margins kMarginsOfDefault{
    .whole = 1.95, .block = 1.75, .dependence = 2.5, .bias = 0.6, .most_independent_in_line = 32};

// Nothing is computed in 8 bits, only rounded to them. So the errors are bounded, and many steps are no rare chance.
constexpr ErrorBudget::Margins kMarginsOfCast{.whole = 1.75, .block = 1.25, .dependence = 0.1, .bias = 0.4};

// Results of 16 bits or fewer are summed in f32 and rounded once. In f32 and wider the order of a sum shows, and a
// thousand terms give sqrt(1000) roundings.
constexpr double kRoundingsOfWideSum = 32;
// A module rounds its weights and a few steps.
constexpr double kRoundingsOfModule = 2;
// Thirty layers of a model pile up to ten epsilons.
constexpr double kMostEpsilons = 12;
// Evenly spread over the binades, one rounding has this rel_l2.
constexpr double kEpsilonsOfOneRounding = 0.21;

double roundings_of_module(DType precision) { return std::max(kRoundingsOfModule, roundings_of(precision)); }

enum class Source { kRounding, kBaseline, kReplay };

// The rounding of a weight or a constant moves all of a module's results one way, so in a replay a bias is no fault.
ErrorBudget::Traits traits_of(DType precision, Source source) {
  const double roundings = source == Source::kReplay ? roundings_of_module(precision) : roundings_of(precision);
  const bool judges_bias = source != Source::kReplay && is_low_precision(precision);
  return {.name = "the noise",
          .precision = precision,
          .margins = source == Source::kRounding && size_of(precision) == 1 ? kMarginsOfCast : kMarginsOfRounding,
          .bias = judges_bias ? ErrorBudget::Bias::kFails : ErrorBudget::Bias::kIsExpected,
          .typical_error = kEpsilonsOfOneRounding * epsilon_of(precision) * roundings,
          .has_baseline = source == Source::kBaseline};
}

ErrorBudget::Traits default_traits(DType precision, bool are_both_rounded) {
  ErrorBudget::Traits traits = traits_of(precision, Source::kRounding);
  if (size_of(precision) > 1) traits.margins = kMarginsOfDefault;
  // The rounding of expected adds to the noise, but hides no bias.
  if (are_both_rounded) traits.margins.bias /= std::numbers::sqrt2;
  return traits;
}

// A run that is stored as f32 may have been computed in tf32, which has the digits of f16; one in f64, partly in f32.
double coarsest_epsilon(DType precision) {
  return std::max(epsilon_of(precision), epsilon_of(real_dtype(precision) == DType::kF64 ? DType::kF32 : DType::kF16));
}

}  // namespace

double roundings_of(DType precision) { return is_low_precision(precision) ? 1 : kRoundingsOfWideSum; }

RoundingBudget::RoundingBudget(DType precision) : ErrorBudget(traits_of(precision, Source::kRounding)) {}

Estimate RoundingBudget::estimate(Tile& tile, tally::Scores& /*scores*/) const {
  return share_noise(tile, roundings_of(traits().precision), false);
}

DefaultBudget::DefaultBudget(DType precision, bool are_both_rounded)
    : ErrorBudget(default_traits(precision, are_both_rounded)),
      roundings_(roundings_of(precision) * (are_both_rounded ? std::numbers::sqrt2 : 1)) {}

Estimate DefaultBudget::estimate(Tile& tile, tally::Scores& /*scores*/) const {
  return share_noise(tile, roundings_, false);
}

BaselineBudget::BaselineBudget(DType actual, DType baseline)
    : ErrorBudget(traits_of(baseline, Source::kBaseline)), is_coarser_(epsilon_of(baseline) > epsilon_of(actual)) {}

double BaselineBudget::most_rounding_error(DType precision) { return kMostEpsilons * coarsest_epsilon(precision); }

Estimate BaselineBudget::estimate(Tile& tile, tally::Scores& scores) const {
  const double one_rounding = kEpsilonsOfOneRounding * epsilon_of(traits().precision);
  const BaselineCheck check = check_baseline(tile, one_rounding, coarsest_epsilon(traits().precision));
  scores.ignored_reference += check.ignored;
  if (check.ignored > 0) tile.update_levels();

  // A finer dtype promises more than the baseline gives, so it gets no margin over it.
  if (is_coarser_) return share_noise(tile, 1 / traits().margins.whole, check.cancels);
  // Another order of a sum can add little to a baseline that is noisy for another reason, as one in tf32 is.
  const double roundings =
      std::sqrt(tile.mean(tile.levels[2], 2) * tile.shape.rows() * tile.shape.extent[2] / tile.sums.rounding);
  const double allowance = roundings_of(traits().precision);
  return share_noise(tile, std::clamp(2 * allowance * allowance / roundings, 1.0, allowance), check.cancels);
}

ReplayBudget::ReplayBudget(DType precision, Probe probe)
    : ErrorBudget(traits_of(precision, Source::kReplay)), probe_(probe) {}

Estimate ReplayBudget::estimate(Tile& tile, tally::Scores& /*scores*/) const {
  const double roundings = roundings_of_module(traits().precision);
  const bool has_probe = tile.sums.reference_error > 0;
  const double probed = std::sqrt(tile.sums.reference_error / tile.sums.rounding) / roundings;
  // The allowance is not meant for the probe.
  const double counted = probe_ != Probe::kRounded ? 1 : std::min(kMostMagnification / probed, 1.0);
  const auto share = static_cast<float>(counted / roundings);
  for (int64_t i = 0; i < tile.shape.size(); ++i) {
    const float of_probe = has_probe ? share * std::fabs(tile.reference_error[i]) : 0;
    tile.own[i] = std::max(of_probe, tile.format.rounding_at(tile.truth[i]));
  }
  tile.update_levels();
  return share_noise(tile, roundings, false);
}

EvenBudget::EvenBudget(double noise)
    : ErrorBudget({.precision = DType::kF64,
                   .margins = kMarginsOfRounding,
                   .bias = Bias::kIsExpected,
                   .is_by_stored_values = true}),
      noise_(noise) {}

Estimate EvenBudget::estimate(Tile& tile, tally::Scores& /*scores*/) const {
  const double noise = std::clamp(noise_ * tile.scale, cpu::kLeastTileNoise, cpu::kLargestTileError);
  std::fill_n(tile.own, tile.shape.size(), static_cast<float>(noise));
  return {};
}

}  // namespace tolera
