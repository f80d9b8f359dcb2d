#include "compare/verdict/caveats.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "compare/budget/rounding_budgets.h"
#include "compare/verdict/judge.h"
#include "compare/verdict/passes.h"
#include "core/advice.h"
#include "core/dtypes.h"
#include "core/number.h"
#include "core/text.h"

namespace tolera {
namespace {

// Beyond this, the two sides have less in common than not.
constexpr double kLargeError = 0.5;
// The data's size is its largest value, unless that is an outlier itself.
constexpr double kMostSizeToRms = 4;

// An order of magnitude above nine in ten of the others, of which there must be a few.
constexpr double kFarAbove = 10;
constexpr double kUsualShare = 0.9;
constexpr size_t kFewestOthers = 3;

// Errors that follow the truth less than this are not worth a pass to measure their bias.
constexpr double kLeastCorrelation = 0.2;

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
  if (tally.expected_nan + tally.expected_inf > 0) return;
  if (tally.max_expected == 0 && tally.max_gap.value == 0) {
    warn("all_zero", "both sides are all zero");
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
  // Being expected, rightly rounded, proves as much as anything can.
  if (!rule.criterion.is_by_element() || tally.max_steps == 0) return false;
  return allowed_mismatches(options, tally.elements) >= tally.elements ||
         is_within_tolerance_of_zero(tally, rule.criterion);
}

// Of a passing tensor, so that actual is much the same.
bool holds_nothing(const TensorReport& tensor) {
  const bool is_identical = !tensor.figures.max_abs || to_double(tensor.figures.max_abs->value) == 0;
  return is_identical && tensor.figures.expected_rms.value_or(0) == 0 && tensor.expected->inf == 0;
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
  } else if (error > kLargeError && rule.criterion.kind != Kind::kLogits) {
    add(report, "large_error", fmt::format("it passes with a rel L2 of {:.3g}", error));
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
  if (scores.overflows > 0) {
    add(report, "overflow",
        fmt::format("actual is infinite at {} of the positions, where expected is too large for {}", scores.overflows,
                    traits.precision));
  }
  if (scores.overflows_of_reference > 0) {
    add(report, "baseline",
        fmt::format("actual is infinite at {} of the positions where expected is not, which passes only because the "
                    "baseline is too",
                    scores.overflows_of_reference));
  }
  const double own_error = report.noise ? report.noise->baseline_rel_l2.value_or(0) : 0;
  const double rounded_away = report.noise ? 2 * static_cast<double>(std::sqrt(scores.rounding / scores.truth)) : 0;
  if (own_error > std::max(BaselineBudget::most_rounding_error(traits.precision), rounded_away) &&
      scores.ignored_reference <= report.elements / 2) {
    add(report, "baseline",
        fmt::format("the baseline has a rel L2 of {:.3g}, more than rounding in {} explains, and excuses as much",
                    own_error, traits.precision));
  }
  if (traits.bias == ErrorBudget::Bias::kIsCaveat && !bias_gate(scores, *rule.budget, 1).ok) {
    add(report, "biased",
        fmt::format("actual is about {:.4g} times expected, which {} hides",
                    static_cast<double>(tally.products / tally.expected_squares), traits.name));
  }
}

bool may_be_biased(const tally::Tally& tally, const Rule& rule) {
  const bool is_by_tolerance = rule.criterion.is_by_element() || rule.criterion.kind == Kind::kRelL2;
  if (!is_by_tolerance || !rule.precision || !is_low_precision(*rule.precision)) return false;
  const long double outward = tally.products - tally.expected_squares;
  return tally.max_steps > 0 &&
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
  return {{"nothing_compared", "everything that was compared is zero, NaN or empty"}};
}

}  // namespace tolera
