#include "compare/verdict/caveats.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "compare/verdict/baseline.h"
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

// With fewer rows, a column may be small by chance.
constexpr int64_t kFewestRowsOfColumn = 16;

constexpr int64_t kSampleRows = 64;
constexpr int64_t kSampleElements = 4096;
// A bias is at least 0.4 times the noise of rounding, holds most of the error, and is far beyond chance.
constexpr double kLeastBiasInSteps = 0.115;
constexpr double kLeastLeaningShare = 0.6;
constexpr double kLeastStandardErrors = 6;
constexpr double kLeastCorrelation = 0.2;

// A factor is a fault, and no accident of an encoding, once it makes up this share of the error's size.
constexpr double kLeastShareOfFactor = 0.3;
constexpr int64_t kFewestForFactor = 1024;

void add(TensorReport& report, const char* kind, std::string text) {
  report.caveats.push_back({kind, std::move(text), report.name});
}

bool would_zeros_pass(const tally::Tally& tally, const Rule& rule, const CompareOptions& options) {
  if (rule.judge == Judge::kRelL2) return *options.max_rel_l2 >= 1;
  if (rule.judge == Judge::kLogits) {
    // Small logits, such as probabilities given in their place, are half their mean square from a uniform distribution.
    return !options.min_top1_percent && tally.expected_inf == 0 && tally.max_expected <= 1 &&
           tally.expected_squares / tally.elements / 2 <= *options.max_kl;
  }
  // Being expected, rightly rounded, proves as much as anything can.
  if (rule.judge != Judge::kElements || tally.max_steps == 0) return false;
  if (allowed_mismatches(options, tally.elements) >= tally.elements) return true;
  const Criterion& criterion = rule.criterion;
  if (criterion.kind != Criterion::Kind::kTolerance) return false;
  return criterion.rtol >= 1 || tally.max_expected * (1 - criterion.rtol) <= criterion.atol;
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
  const double rounding = epsilon_of(coarser) / 4 * order_allowance_of(coarser);
  for (TensorReport* tensor : tensors) {
    const double error = *tensor->figures.rel_l2;
    if (error <= kFarAbove * std::max(usual, rounding) || !tensor->caveats.empty()) continue;
    add(*tensor, "outlier_tensor",
        fmt::format("it passes with a rel L2 of {:.3g}, where most others have at most {:.3g}", error, usual));
  }
}

}  // namespace

void add_caveats_of_figures(const tally::Tally& tally, const Rule& rule, const CompareOptions& options,
                            TensorReport& report) {
  const auto gap = static_cast<double>(tally.max_gap.value);
  if (gap <= 0) return;
  const double error = *report.figures.rel_l2;
  const auto largest = static_cast<double>(tally.max_expected);
  const double size = std::min(largest, kMostSizeToRms * *report.figures.expected_rms);
  if (tally.actual_squares == 0) {
    add(report, "actual_all_zero", fmt::format("actual is all zero, but expected reaches {:.3g}", largest));
  } else if (would_zeros_pass(tally, rule, options)) {
    add(report, "zeros_would_pass", "the sides differ, and all zeros would have passed too");
  } else if (rule.judge == Judge::kElements && report.mismatches > 0 && gap > size) {
    add(report, "excused_outlier",
        fmt::format("{} excused an error of {:.3g}, in data of size {:.3g}", advice::name("--max-mismatch"), gap,
                    size));
  } else if (error > kLargeError && rule.judge != Judge::kLogits) {
    add(report, "large_error", fmt::format("it passes with a rel L2 of {:.3g}", error));
  }
}

void add_caveats_of_noise(const Noise& noise, bool is_deep, TensorReport& report) {
  if (noise.overflows > 0) {
    add(report, "overflow",
        fmt::format("actual is infinite at {} of the positions, where expected is too large for {}", noise.overflows,
                    noise.figures.precision));
  }
  const NoiseModel& model = noise.model;
  const double unseen = model.precision.epsilon * model.order_allowance / model.typical_column;
  const bool is_exact = report.figures.max_ulp && to_double(*report.figures.max_ulp) == 0;
  if (unseen > kLargeError && noise.figures.rows >= kFewestRowsOfColumn && !is_exact) {
    add(report, "loud_columns", "a few large columns set the noise, so the others could be wholly wrong");
  }
  if (noise.infinities_of_baseline > 0) {
    add(report, "baseline",
        fmt::format("actual is infinite at {} of the positions where expected is not, which passes only because the "
                    "baseline is too",
                    noise.infinities_of_baseline));
  }
  const DType precision = noise.figures.precision;
  if (noise.baseline_rel_l2 > most_rounding_error(precision, is_deep)) {
    add(report, "baseline",
        fmt::format("the baseline has a rel L2 of {:.3g}, more than rounding in {} explains, and excuses as much",
                    noise.baseline_rel_l2, precision));
  }
}

void add_caveat_of_factor(const tally::Tally& tally, const Encoding& encoding, TensorReport& report) {
  if (!encoding.has_scales() || tally.elements < kFewestForFactor || tally.expected_squares == 0) return;
  const auto factor = static_cast<double>(tally.products / tally.expected_squares);
  const double error = report.figures.rel_l2.value_or(0);
  // The rounding of a few large values is a factor too, and so are scales of least squares, by the squared error.
  const double by_chance =
      kLeastStandardErrors * static_cast<double>(tally.max_expected / std::sqrt(tally.expected_squares));
  if (std::fabs(factor - 1) <= error * (kLeastShareOfFactor + error + by_chance) || error < epsilon_of(DType::kF16))
    return;
  add(report, "biased",
      fmt::format("actual is about {:.4g} times expected, which the noise of {} hides", factor, encoding.name));
}

bool may_be_biased(const tally::Tally& tally, const Rule& rule) {
  const bool judges_bias_itself = rule.judge != Judge::kElements && rule.judge != Judge::kRelL2;
  if (judges_bias_itself || !rule.precision || order_allowance_of(*rule.precision) > 1) return false;
  const long double outward = tally.products - tally.expected_squares;
  return tally.max_steps > 0 &&
         std::fabs(outward) > kLeastCorrelation * std::sqrt(tally.gap_squares * tally.expected_squares);
}

void add_caveat_of_bias(const RowSources& sources, DType precision, TensorReport& report) {
  const FloatFormat format = float_format(precision);
  double count = 0, lean = 0, distance = 0, squares = 0;
  RowReader reader(sources);
  for (const Stretch& stretch : RowGrid::for_statistics(sources.shape()).sample(kSampleRows, kSampleElements)) {
    const cpu::RowValues row = reader.read(stretch);
    for (int64_t i = 0; i < row.size; ++i) {
      const double truth = row.expected[i];
      if (truth == 0 || !std::isfinite(row.actual[i] - truth) || (row.kept != nullptr && row.kept[i] == 0)) continue;
      const double step = std::ldexp(1.0, std::max(std::ilogb(truth), format.min_exponent) - format.mantissa_bits);
      // From the right rounding, away from zero, and capped so that values near zero do not drown the others.
      const double steps = (row.actual[i] / step - std::nearbyint(truth / step)) * std::copysign(1.0, truth);
      const double capped = std::clamp(steps, -1.0, 1.0);
      count += 1;
      lean += capped;
      distance += std::fabs(capped);
      squares += capped * capped;
    }
  }
  const double least =
      std::max({kLeastBiasInSteps * count, kLeastLeaningShare * distance, kLeastStandardErrors * std::sqrt(squares)});
  if (std::fabs(lean) <= least) return;
  add(report, "biased",
      lean < 0 ? "the errors lean towards zero, as after a truncating cast" : "the errors lean away from zero");
}

std::vector<Caveat> add_caveats_of_run(std::span<TensorReport> tensors, std::optional<DType> computed_in) {
  bool has_substance = false;
  std::map<DType, std::vector<TensorReport*>> by_dtype;
  for (TensorReport& tensor : tensors) {
    if (!tensor.actual || !tensor.expected) continue;
    has_substance |= !tensor.ok || !holds_nothing(tensor);
    const std::optional<DType> coarser = coarser_float(tensor.actual->dtype, tensor.expected->dtype);
    // The other judges have held each tensor to its own noise, or do not go by its values.
    const bool by_tolerance = tensor.judge == Judge::kElements || tensor.judge == Judge::kRelL2;
    if (tensor.ok && coarser && by_tolerance && tensor.figures.rel_l2) {
      by_dtype[*coarser_float(*coarser, computed_in.value_or(*coarser))].push_back(&tensor);
    }
  }
  for (const auto& [dtype, alike] : by_dtype) add_caveats_of_outliers(alike, dtype);
  if (has_substance) return {};
  return {{"nothing_compared", "everything that was compared is zero, NaN or empty"}};
}

}  // namespace tolera
