#include <algorithm>
#include <charconv>
#include <cmath>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/slice_wording.h"
#include "compare/diagnosis/value_fit.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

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

struct FittedNumber {
  double value;
  double share_left;
  std::string proviso{};  // to end the text with
};

// Fits the parameter by least squares, checks it, and drops the digits that the data do not bear out.
std::optional<FittedNumber> fit_parameter(const SampledFailure& failure, double ValueModel::*parameter) {
  if (!suits_a_value_model(failure)) return {};
  const bool is_factor = parameter == &ValueModel::factor;
  long double products = 0;
  long double weight = 0;
  for (int64_t i = 0; i < failure.finite.size(); ++i) {
    const long double expected = failure.finite.expected[i];
    products += is_factor ? expected * failure.finite.actual[i] : failure.finite.actual[i] - expected;
    weight += is_factor ? expected * expected : 1;
  }
  const auto nearest = static_cast<double>(products / weight);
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
  const auto relative_left = static_cast<double>(std::sqrt(residual / values));
  if ((failure.has_baseline || failure.is_encoded) && !is_only_noise(relative_left, left, failure)) return {};
  const auto standard_error = static_cast<double>(std::sqrt(residual / failure.finite.size() / weight));
  // Arithmetic in f32 rounds the constant itself, which biases every element alike.
  const double bias = std::fabs(nearest) * std::min(precision_of(failure), 0x1p-23);
  const double value = roundest_near(nearest, kStandardErrors * standard_error + bias);
  if (value == ValueModel{}.*parameter) return {};
  model.*parameter = value;
  Criterion within = tolerance_for(failure, model);
  // Small values would show up the least doubt in an offset.
  if (!is_factor) within.atol += standard_error * kStandardErrors / 2;
  if (model_holds_everywhere(failure, model, within)) return FittedNumber{value, left};

  Pairs undone = failure.finite;
  for (double& expected : undone.expected) expected = model.factor * expected + model.offset;
  const std::optional<Criterion> noise = tolerance_for_noise(undone, left, failure);
  if (!noise || !model_holds_everywhere(failure, model, *noise)) return {};
  return FittedNumber{value, left, quantisation_text(failure, relative_left)};
}

}  // namespace

std::optional<Cause> find_scaled(const SampledFailure& failure) {
  const std::optional<FittedNumber> factor = fit_parameter(failure, &ValueModel::factor);
  if (!factor) return {};
  if (auto by_slice = find_rival_by_slice(failure, Term::kFactor)) return by_slice;
  std::string text = fmt::format("actual is expected times {:.9g}{}", factor->value, factor->proviso);
  if (failure.is_encoded) text += guess_from_levels(failure, Term::kFactor, failure.shape());
  return Cause{{.kind = "scaled", .text = text, .factor = factor->value}, factor->share_left};
}

std::optional<Cause> find_offset(const SampledFailure& failure) {
  const auto offset = failure.is_real() ? fit_parameter(failure, &ValueModel::offset) : std::nullopt;
  if (!offset) return {};
  if (auto by_slice = find_rival_by_slice(failure, Term::kOffset)) return by_slice;
  const std::string text = fmt::format("actual is expected {} {:.9g}{}", offset->value > 0 ? "plus" : "minus",
                                       std::fabs(offset->value), offset->proviso);
  return Cause{{.kind = "offset", .text = text, .value = offset->value}, offset->share_left};
}

}  // namespace tolera::diagnosis
