#include "compare/verdict/caveats.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "compare/budget/rounding_budgets.h"
#include "compare/verdict/judge.h"
#include "compare/verdict/passes.h"
#include "compare/views/sample.h"
#include "core/advice.h"
#include "core/dtypes.h"
#include "core/number.h"
#include "core/text.h"

namespace tolera {
namespace {

// The data's size is its largest value, unless that is an outlier itself.
constexpr double kMostSizeToRms = 4;

// An order of magnitude above nine in ten of the others, of which there must be a few.
constexpr double kFarAbove = 10;
constexpr double kUsualShare = 0.9;
constexpr size_t kFewestOthers = 3;

// Errors that follow the truth less than this are not worth a pass to measure their bias.
constexpr double kLeastCorrelation = 0.2;

// Values that vary by no more than so many epsilons of their own dtype are a constant but for rounding.
constexpr double kEpsilonsOfConstant = 4;
// One rounding of normal numbers gives at most half of this rel_l2, in any dtype.
constexpr double kErrorOfUnderflow = 0.125;

using Kind = Criterion::Kind;

void add(TensorReport& report, const char* kind, std::string text) {
  report.caveats.push_back({kind, std::move(text), report.name});
}

bool is_within_tolerance_of_zero(const tally::Tally& tally, const Criterion& criterion) {
  return criterion.kind == Kind::kTolerance &&
         (criterion.rtol >= 1 || tally.max_expected * (1 - criterion.rtol) <= criterion.atol);
}

void add_warnings(const tally::Tally& tally, const Criterion& criterion, TensorReport& report) {
  const auto warn = [&](const char* kind, const char* text) {
    report.caveats.push_back({kind, text, report.name, true});
  };
  if (tally.elements == 0) return;
  if (tally.actual_nan == tally.elements && tally.expected_nan == tally.elements) warn("all_nan", "every value is NaN");
  if (tally.actual_inf == tally.elements) warn("all_infinite", "every value is infinite");
  if (tally.expected_nan + tally.expected_inf > 0) return;
  if (tally.max_expected == 0 && tally.max_gap.value == 0) {
    // Zero is an ordinary index, count or zero point, as in a g_idx with one group.
    if (!is_integral(report.expected->dtype)) warn("all_zero", "both sides are all zero");
  } else if (is_within_tolerance_of_zero(tally, criterion)) {
    warn("zeros_would_pass", "all zeros would have passed too");
  }
}

bool would_zeros_pass(const tally::Tally& tally, const Rule& rule, const CompareOptions& options) {
  if (rule.criterion.kind == Kind::kRelL2) return *options.max_rel_l2 >= 1;
  if (rule.criterion.kind == Kind::kLogits) {
    // Small logits, such as probabilities given in their place, are half their mean square from a uniform distribution.
    return !options.min_top1_percent && tally.expected_inf == 0 && tally.max_expected <= 1 &&
           tally.expected_squares / tally.elements / 2 <= *options.max_kl;
  }
  // Being expected, rightly rounded, proves as much as anything can. And a residual is meant to be zero.
  if (!rule.criterion.is_by_element() || tally.max_steps == 0 || (rule.is_default && tally.max_expected == 0))
    return false;
  return allowed_mismatches(options, tally.elements) >= tally.elements ||
         is_within_tolerance_of_zero(tally, rule.criterion);
}

// Of a passing tensor, so that actual is much the same.
bool holds_nothing(const TensorReport& tensor) {
  const bool is_identical = !tensor.figures.max_abs || to_double(tensor.figures.max_abs->value) == 0;
  // Infinities among zeros are a mask.
  return is_identical &&
         (!tensor.figures.expected_rms || (tensor.figures.expected_rms == 0 && tensor.expected->inf == 0));
}

bool has_underflowed(const TensorReport& report) {
  const std::optional<DType> coarser = coarser_float(report.actual->dtype, report.expected->dtype);
  const double size = report.figures.expected_rms.value_or(0);
  return coarser && size > 0 && size < std::ldexp(1.0, float_format(*coarser).min_exponent) &&
         report.figures.rel_l2 > kErrorOfUnderflow;
}

// The variation that does not show, as a share of the values.
double resolution_of(const Rule& rule) {
  const DType precision = rule.budget ? rule.budget->traits().precision : *rule.precision;
  return std::max(epsilon_of(precision) / 2, rule.criterion.has_usual_tolerance() ? rule.criterion.atol : 0);
}

// The largest of normal values is within eight standard deviations.
bool may_be_constant(const tally::Tally& tally, const Rule& rule) {
  const int64_t finite = tally.elements - tally.nonfinite;
  if (!rule.precision || tally.max_gap.value <= 0 || tally.max_expected == 0 || finite < 2) return false;
  return tally.max_expected <= std::sqrt(tally.expected_squares / finite) * (1 + 8 * resolution_of(rule));
}

void add_caveat_of_constant(const PairReaders& readers, const Rule& rule, TensorReport& report) {
  const DType stored = report.expected->dtype;
  if (is_complex(stored) || is_integral(stored) || readers.mask != nullptr) return;
  const std::vector<double> values = Sample(readers.actual, readers.expected, {}).pairs().finite().expected;
  if (values.empty()) return;
  double sum = 0, squares = 0;
  for (const double value : values) {
    sum += value / values[0] - 1;
    squares += std::pow(value / values[0] - 1, 2);
  }
  const auto count = static_cast<double>(values.size());
  const double variation = std::sqrt(squares / count - std::pow(sum / count, 2));
  const double least = is_low_precision(stored) ? 0 : kEpsilonsOfConstant * epsilon_of(stored);
  if (!(variation > least && variation <= resolution_of(rule))) return;
  add(report, "erased",
      fmt::format("the values vary by only {:.2g} of their size, which rounding hides: a constant would pass too",
                  variation));
}

bool may_be_biased(const tally::Tally& tally, const Rule& rule) {
  const bool is_by_tolerance = rule.criterion.is_by_element() || rule.criterion.kind == Kind::kRelL2;
  if (!is_by_tolerance || !rule.precision || !is_low_precision(*rule.precision)) return false;
  const long double outward = tally.products - tally.expected_squares;
  return tally.max_steps > 0 && tally.max_expected > 0 &&
         std::fabs(outward) > kLeastCorrelation * std::sqrt(tally.gap_squares * tally.expected_squares);
}

void add_caveat_of_bias(const PairReaders& readers, DType precision, TensorReport& report) {
  const RoundingBudget budget(precision);
  const tally::Scores scores = *score_pair(readers, {budget}).scores;
  if (bias_gate(scores, budget, 1).ok) return;
  add(report, "biased",
      scores.bias < 0 ? "the errors are biased towards zero, as after a truncating cast"
                      : "the errors are biased away from zero");
}

void add_caveats_of_outliers(const std::vector<TensorReport*>& tensors, DType coarser) {
  if (tensors.size() <= kFewestOthers) return;
  std::vector<double> errors(tensors.size());
  std::transform(tensors.begin(), tensors.end(), errors.begin(), [](auto* tensor) { return *tensor->figures.rel_l2; });
  std::sort(errors.begin(), errors.end());
  const double usual = errors[std::lround(kUsualShare * static_cast<double>(errors.size() - 2))];
  const double rounding = RoundingBudget(coarser).traits().typical_error;
  for (TensorReport* tensor : tensors) {
    const double error = *tensor->figures.rel_l2;
    if (error <= kFarAbove * std::max(usual, rounding) || !std::ranges::all_of(tensor->caveats, &Caveat::is_warning))
      continue;
    add(*tensor, "outlier_tensor",
        fmt::format("it passes with a rel L2 of {:.3g}, where most others have at most {:.3g}", error, usual));
  }
}

}  // namespace

void add_caveats_of_figures(const tally::Tally& tally, const Rule& rule, const CompareOptions& options,
                            TensorReport& report) {
  add_warnings(tally, rule.criterion, report);
  const auto gap = static_cast<double>(tally.max_gap.value);
  if (gap <= 0) return;
  const double error = *report.figures.rel_l2;
  const auto largest = static_cast<double>(tally.max_expected);
  const double size = std::min(largest, kMostSizeToRms * *report.figures.expected_rms);
  if (tally.actual_squares == 0) {
    add(report, "actual_all_zero", fmt::format("actual is all zero, but expected reaches {:.3g}", largest));
  } else if (would_zeros_pass(tally, rule, options)) {
    add(report, "zeros_would_pass", "the sides differ, and all zeros would have passed too");
  } else if (rule.criterion.is_by_element() && report.mismatches > 0 && gap > size) {
    add(report, "excused_outlier",
        fmt::format("{} excused an error of {:.3g}, in data of size {:.3g}", advice::name("--max-mismatch"), gap,
                    size));
  } else if (error > kLargeError && rule.criterion.kind != Kind::kLogits && !(rule.is_default && largest == 0)) {
    add(report, "large_error", fmt::format("it passes with a rel L2 of {:.3g}", error));
  } else if (has_underflowed(report)) {
    add(report, "erased",
        fmt::format("the values are too small for {}, so an error of {:.0f}% does not show",
                    *coarser_float(report.actual->dtype, report.expected->dtype), 100 * error));
  }
  if (report.logits && options.max_kl && report.logits->max_kl > kFarAbove * *options.max_kl) {
    add(report, "outlier_row",
        fmt::format("{} limits only the mean, and one row has a KL divergence of {:.3g}", advice::name("--max-kl"),
                    report.logits->max_kl));
  }
}

void add_caveats_of_scores(const tally::Tally& tally, const Rule& rule, TensorReport& report) {
  const tally::Scores& scores = *tally.scores;
  const ErrorBudget::Traits& traits = rule.budget->traits();
  // A pass has not needed what was ignored, but most of a baseline being wrong is worth knowing.
  if (traits.has_baseline && scores.ignored_reference > (report.ok ? report.elements / 2 : 0)) {
    add(report, "baseline",
        fmt::format(
            "the baseline was not used at {} of {} positions, where its own error is more than rounding explains",
            scores.ignored_reference, report.elements));
  }
  if (!report.ok) return;
  const double own_error = report.noise ? report.noise->baseline_rel_l2.value_or(0) : 0;
  const double rounded_away = report.noise ? 2 * static_cast<double>(std::sqrt(scores.rounding / scores.truth)) : 0;
  if (own_error > std::max(BaselineBudget::most_rounding_error(traits.precision), rounded_away) &&
      scores.ignored_reference <= report.elements / 2) {
    add(report, "baseline",
        fmt::format(
            "the baseline has a rel L2 of {:.3g}, more than rounding in {} explains, so an equally large error passes",
            own_error, traits.precision));
  }
}

bool needs_values(const tally::Tally& tally, const Rule& rule) {
  return may_be_biased(tally, rule) || may_be_constant(tally, rule);
}

void add_caveats_of_values(const tally::Tally& tally, const Rule& rule, const PairReaders& readers,
                           TensorReport& report) {
  if (may_be_constant(tally, rule)) add_caveat_of_constant(readers, rule, report);
  if (may_be_biased(tally, rule) && std::ranges::all_of(report.caveats, &Caveat::is_warning)) {
    add_caveat_of_bias(readers, *rule.precision, report);
  }
}

std::vector<Caveat> add_caveats_of_run(std::span<TensorReport> tensors, std::optional<DType> computed_in) {
  bool has_substance = false;
  std::map<DType, std::vector<TensorReport*>> by_dtype;
  for (TensorReport& tensor : tensors) {
    if (!tensor.actual || !tensor.expected) continue;
    has_substance |= !tensor.ok || !holds_nothing(tensor);
    const std::optional<DType> coarser = coarser_float(tensor.actual->dtype, tensor.expected->dtype);
    // The other criteria have held each tensor to its own noise, or do not go by its values.
    const bool by_tolerance = tensor.criterion.is_by_element() || tensor.criterion.kind == Kind::kRelL2;
    if (tensor.ok && coarser && by_tolerance && tensor.figures.rel_l2) {
      by_dtype[*coarser_float(*coarser, computed_in.value_or(*coarser))].push_back(&tensor);
    }
  }
  for (const auto& [dtype, alike] : by_dtype) add_caveats_of_outliers(alike, dtype);
  if (has_substance) return {};
  return {{"nothing_compared", "everything that was compared is zero, NaN, infinite or empty"}};
}

}  // namespace tolera
