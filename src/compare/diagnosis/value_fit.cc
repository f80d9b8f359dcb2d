#include "compare/diagnosis/value_fit.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "compare/views/adapted_readers.h"
#include "core/text.h"
#include "cpu/kernels.h"

namespace tolera::diagnosis {
namespace {

// One to fit a number to, and two to try it on.
constexpr int64_t kLeastToFit = 3;
// The worst mismatches are also those with the most noise, so it is enough that their error is halved.
constexpr double kMostShareLeftOfMismatches = 0.25;
// A rounder number is preferred within this many standard errors of an estimate.
constexpr double kStandardErrors = 6;
// Integers take no rounding but that of the model's own arithmetic.
constexpr double kLeastEpsilon = 0x1p-50;

// The number with the fewest digits within `margin` of an estimate: 2 rather than 1.99999993.
double roundest_near(double estimate, double margin) {
  for (int digits = 1; digits < 17; ++digits) {
    const std::string text = fmt::format("{:.{}e}", estimate, digits - 1);
    double rounded = estimate;
    std::from_chars(text.data(), text.data() + text.size(), rounded);
    if (std::fabs(rounded - estimate) <= margin) return rounded;
  }
  return estimate;
}

double precision_of(const SampledFailure& failure) {
  return failure.dtypes.epsilon() > 0 ? failure.dtypes.epsilon() : kLeastEpsilon;
}

// The user's tolerance, carried through the model, and at least the rounding that storing its result takes.
Criterion tolerance_for(const SampledFailure& failure, const ValueModel& model) {
  Criterion within = allowing_for_rounding(failure);
  const double own_atol = failure.report.criterion.atol * std::fabs(model.factor);
  within.rtol = std::max(within.rtol, precision_of(failure));
  within.atol = std::max(within.atol, own_atol) + within.rtol * std::fabs(model.offset);
  return within;
}

}  // namespace

bool suits_a_value_model(const SampledFailure& failure) {
  return failure.report.mismatches >= kLeastToFit && failure.finite.size() > 0 &&
         is_complex(failure.actual.layout().dtype) == is_complex(failure.expected.layout().dtype);
}

std::vector<Residual> undo(const ValueModel& model, const Pairs& pairs) {
  const int64_t padded = ceil_div(pairs.size(), cpu::kMaxGranule) * cpu::kMaxGranule;
  Pairs lanes = pairs;
  lanes.actual.resize(padded);
  lanes.expected.resize(padded);
  std::vector<double> predicted(padded);
  cpu::pair_kernels().predict(model, lanes.actual.data(), lanes.expected.data(), padded, predicted.data());

  std::vector<Residual> elements;
  elements.reserve(pairs.size());
  for (int64_t i = 0; i < pairs.size(); ++i) {
    const long double actual = pairs.actual[i];
    long double before = std::fabs(actual - pairs.expected[i]);
    // A tiny factor or a narrow dtype takes anything to nearly zero, so it must also beat the guess of zero.
    if (model.offset == 0) before = std::min(before, std::fabs(actual));
    const double guess = std::isfinite(predicted[i]) ? predicted[i] : std::numeric_limits<double>::max();
    elements.push_back({pairs.actual[i], before, std::fabs(actual - guess)});
  }
  return elements;
}

bool clears_the_mismatches(const SampledFailure& failure, const ValueModel& model) {
  return share_left(undo(model, pairs_of(failure.listed).finite()), failure.dtypes) < kMostShareLeftOfMismatches;
}

bool model_explains(const SampledFailure& failure, const ValueModel& model, const DegreesOfFreedom& freedom) {
  return clears_the_mismatches(failure, model) &&
         explains(undo(model, failure.finite), failure.finite, failure.dtypes, freedom);
}

bool model_holds_everywhere(const SampledFailure& failure, const ValueModel& model, const Criterion& within) {
  if (is_complex(failure.actual.layout().dtype)) {
    return agree_everywhere(PartsReader(failure.actual), PartsReader(failure.expected), within, failure.progress,
                            model);
  }
  return agree_everywhere(failure.actual, failure.expected, within, failure.progress, model);
}

std::optional<FittedNumber> confirm_estimate(const SampledFailure& failure, double ValueModel::*parameter,
                                             long double estimate, long double weight) {
  const auto nearest = static_cast<double>(estimate);
  if (!std::isfinite(nearest) || nearest == 0) return {};
  ValueModel model;
  model.*parameter = nearest;
  if (!model_explains(failure, model, {.fitted_numbers = 1})) return {};

  long double residual = 0;
  long double error = 0;
  for (const Residual& element : undo(model, failure.finite)) residual += element.after * element.after;
  for (const Residual& element : undo({}, failure.finite)) error += element.after * element.after;
  long double values = 0;
  for (const long double value : failure.finite.actual) values += value * value;
  const auto left = static_cast<double>(residual / error);
  // Sums of like terms that lack a few are nearly a multiple of the right ones. Only a baseline tells how nearly.
  const bool leaves_noise = is_only_noise(static_cast<double>(std::sqrt(residual / values)), left, failure);
  if (failure.has_baseline && !leaves_noise) return {};
  const auto standard_error = static_cast<double>(std::sqrt(residual / failure.finite.size() / weight));
  // Arithmetic in f32 rounds the constant itself, which biases every element alike.
  const double bias = std::fabs(nearest) * std::min(precision_of(failure), 0x1p-23);
  // A few large values can carry their own rounding into the estimate, which the standard error does not show.
  const double candidates[] = {roundest_near(nearest, kStandardErrors * standard_error + bias), nearest,
                               roundest_near(nearest, std::fabs(nearest) * precision_of(failure))};
  for (const double& candidate : candidates) {
    const bool was_tried = std::find(candidates, &candidate, candidate) != &candidate;
    if (was_tried || candidate == ValueModel{}.*parameter) continue;
    model.*parameter = candidate;
    Criterion within = tolerance_for(failure, model);
    // Small values would show up the least doubt in an offset.
    if (model.offset != 0) within.atol += standard_error * kStandardErrors / 2;
    if (model_holds_everywhere(failure, model, within)) return FittedNumber{candidate, left};
  }

  model.*parameter = candidates[0];
  Pairs undone = failure.finite;
  for (double& value : undone.expected) value = model.factor * value + model.offset;
  const std::optional<Criterion> noise = tolerance_for_noise(undone, left, failure);
  if (!noise || candidates[0] == ValueModel{}.*parameter || !model_holds_everywhere(failure, model, *noise)) return {};
  return FittedNumber{candidates[0], left};
}

}  // namespace tolera::diagnosis
