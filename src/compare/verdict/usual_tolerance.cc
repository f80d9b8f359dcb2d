#include "compare/verdict/usual_tolerance.h"

#include <algorithm>
#include <cmath>

namespace tolera {
namespace {

// The relative error of a tally's sums.
constexpr double kErrorOfSums = 1e-5;

// Three steps of a value are more than this many epsilons of it. Two steps between sides that are both rounded have a
// score of 4.9, which is no mismatch, so only a bias could fail them.
constexpr double kEpsilonsUnderThreeSteps = 1.5;
// The gate on bias allows nearly three times as much.
constexpr int64_t kValuesPerHarmlessStep = 16;

DType precision_of(const Rule& rule) { return rule.budget->traits().precision; }

// Errors of up to an epsilon that all point one way make `outward` at least their squares over that epsilon.
bool rules_out_bias(const tally::Tally& tally, double epsilon) {
  const long double outward = std::fabs(tally.products - tally.expected_squares);
  return 2 * epsilon * (outward + kErrorOfSums * tally.expected_squares) <= tally.gap_squares;
}

}  // namespace

Criterion criterion_of_clear_pass(const Rule& rule) {
  return {
      .rtol = rule.criterion.rtol, .atol = smallest_step_of(precision_of(rule)), .equal_nan = rule.criterion.equal_nan};
}

// Each error is small beside its own value, so no row or channel can hide a fault, however small it is.
bool may_pass_clearly(const tally::Tally& part, const Rule& rule) {
  if (part.nonfinite_mismatches > 0) return false;
  const DType precision = precision_of(rule);
  const bool is_within_rtol = part.max_excess <= smallest_step_of(precision) && (part.scores || part.mismatches == 0);
  if (!is_low_precision(precision)) return is_within_rtol;
  const long double ratio = std::min<long double>(part.max_ratio.value, rule.criterion.rtol);
  return part.max_steps <= 1 ||
         (part.max_steps == 2 && is_within_rtol && ratio <= kEpsilonsUnderThreeSteps * epsilon_of(precision) &&
          part.nonzero_expected > 0);
}

bool is_clear_pass(const tally::Tally& tally, const Rule& rule) {
  if (!rule.criterion.has_usual_tolerance() || !may_pass_clearly(tally, rule)) return false;
  const DType precision = precision_of(rule);
  if (!is_low_precision(precision) || tally.max_steps == 0) return true;
  // The sums show only the bias of the large values.
  const bool is_even = tally.net_steps * kValuesPerHarmlessStep <= tally.nonzero_expected;
  return is_even && rules_out_bias(tally, epsilon_of(precision));
}

std::optional<double> atol_for_size(const tally::Tally& tally, const Rule& rule) {
  if (!rule.is_default || rule.criterion.rtol == 0 || tally.max_gap.value <= 0) return {};
  if (tally.max_expected == 0) return rule.budget ? std::optional(rule.criterion.atol) : std::nullopt;
  const auto size = static_cast<double>(std::sqrt(tally.expected_squares / (tally.elements - tally.nonfinite)));
  const double atol = std::max(rule.criterion.atol * size, rule.precision ? smallest_step_of(*rule.precision) : 0);
  return !rule.budget && atol < rule.criterion.atol && tally.max_excess > atol ? std::optional(atol) : std::nullopt;
}

// Fills and massive values would excuse any error beside them, so the size is the harmonic mean over the tiles, without
// those. But the residues beside a peak may have its rounding, for as long as that stays within `atol` itself.
double usual_allowance(const tally::Tally& tally, const Rule& rule) {
  const tally::Scores& scores = *tally.scores;
  const long double of_all = std::sqrt(tally.expected_squares / std::max<int64_t>(scores.count, 1));
  const long double of_data = scores.inverse_sizes > 0 ? scores.count / scores.inverse_sizes : 0;
  const auto size = static_cast<double>(std::max(of_data, std::min(of_all, 1.0L)));
  return std::max(rule.criterion.atol * size, smallest_step_of(precision_of(rule)));
}

// A value that is tiny beside the others may be their residue or a number in its own right. No size relative to them
// can tell which, so `atol` itself is the most.
double allowance_of_lost_value(const tally::Tally& tally, const Rule& rule) {
  return std::max(std::min(usual_allowance(tally, rule), rule.criterion.atol), smallest_step_of(precision_of(rule)));
}

}  // namespace tolera
