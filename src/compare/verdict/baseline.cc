#include "compare/verdict/baseline.h"

#include <algorithm>
#include <cmath>

#include "compare/verdict/criteria.h"
#include "core/advice.h"
#include "core/dtypes.h"
#include "core/text.h"

namespace tolera {
namespace {

// A fault is an error many times the typical one, and larger than anyone would call rounding.
struct Fault {
  double to_typical;
  double least;

  double limit(const NoiseModel& model) const { return std::max(to_typical * model.typical_baseline_error, least); }
};

// Deep in a language model, as uneven as data gets, elements reach 90 times the typical error and rows 27.
constexpr Fault kElementFault{256, 0.1};
constexpr Fault kRowFault{64, 0.01};
// A baseline that is typically just rounded is far more even, with 30 and 2.5. Errors that actual shares are held to
// that.
constexpr double kJustRoundedEpsilons = 0.3;
constexpr Fault kSharedElementFault{48, 0.05};
constexpr Fault kSharedRowFault{8, 0.005};

// Thirty layers pile up to 10 epsilons inside a model, and to 3 in its result.
constexpr double kMostEpsilons = 32;
constexpr double kMostEpsilonsOfOneResult = 6;
// Rounding does not lean one way, so such an error is a fault much sooner.
constexpr double kMostLean = 0.5;
constexpr double kMostLeaningEpsilons = 4;

constexpr double kMostBaselineError = 0.5;
constexpr double kMostInfiniteShare = 0.125;

// A run that is stored as f32 may have been computed in tf32, which has the digits of f16; one in f64, partly in f32.
double coarse_epsilon(DType precision) {
  return std::max(epsilon_of(precision), epsilon_of(real_dtype(precision) == DType::kF64 ? DType::kF32 : DType::kF16));
}

}  // namespace

ScoreLimits baseline_limits(const NoiseModel& model) {
  const double just_rounded = kJustRoundedEpsilons * model.precision.epsilon * model.order_allowance;
  const bool is_even = model.typical_baseline_error <= just_rounded;
  return {.elements = {.baseline_error = kElementFault.limit(model),
                       .shared_error = (is_even ? kSharedElementFault : kElementFault).limit(model)},
          .baseline_error = kRowFault.limit(model),
          .shared_error = (is_even ? kSharedRowFault : kRowFault).limit(model)};
}

double baseline_rel_l2_of(const Scores& scores) {
  const bool only_rounded = scores.baseline_error <= kFreeRoundings * scores.rounding;
  return only_rounded ? 0 : std::sqrt(scores.baseline_error / scores.truth);
}

std::string fault_of_baseline(const Scores& scores, DType precision, bool is_deep) {
  const Specials& specials = scores.specials;
  if (specials.baseline_nan > 0) return "it has other NaNs than expected";
  const auto positions = scores.count + static_cast<double>(specials.excused_by_baseline + specials.mismatches);
  if (specials.baseline_inf > std::max(kMostInfiniteShare * positions, 1.0)) return "much of it is infinite";

  const double error = baseline_rel_l2_of(scores);
  if (!(error <= kMostBaselineError)) return fmt::format("it is far from expected itself (rel L2 {:.2g})", error);
  if (scores.baseline_faults > 0) return "some of its values are far more wrong than the rest";
  const bool is_shared = 4 * scores.gap_to_baseline < scores.baseline_error;
  if (is_shared && error > most_rounding_error(precision, is_deep)) {
    return fmt::format("it shares with actual an error that is too large for {} (rel L2 {:.2g})", precision, error);
  }
  if (scores.lean.of_baseline() > kMostLean && error > kMostLeaningEpsilons * coarse_epsilon(precision)) {
    return fmt::format("its errors lean one way (rel L2 {:.2g})", error);
  }
  return "";
}

double most_rounding_error(DType precision, bool is_deep) {
  return (is_deep ? kMostEpsilons : kMostEpsilonsOfOneResult) * coarse_epsilon(precision);
}

std::string fault_of_dtype(DType baseline, DType expected, DType precision) {
  if (is_integral(baseline)) return fmt::format("it is {}", baseline);
  if (epsilon_of(baseline) > epsilon_of(precision)) {
    return fmt::format("it is {}, and actual {}; if both were computed so, give {}", baseline, precision,
                       advice::with_word("--computed-in", name_of(baseline)));
  }
  const bool is_swapped = epsilon_of(baseline) < epsilon_of(expected) && epsilon_of(expected) >= epsilon_of(precision);
  return is_swapped ? fmt::format("it is {}, and expected only {}: are the two swapped?", baseline, expected) : "";
}

}  // namespace tolera
