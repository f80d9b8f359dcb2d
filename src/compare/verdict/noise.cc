#include "compare/verdict/noise.h"

#include <algorithm>
#include <cmath>

#include "compare/verdict/baseline.h"
#include "compare/verdict/criteria.h"
#include "core/dtypes.h"
#include "core/layout.h"
#include "core/text.h"

namespace tolera {
namespace {

// Normal noise gets this far once in 500 million elements.
constexpr double kStandingOut = 6;
// An element is judged against the baseline's own worst score, and against no less than this.
constexpr double kLeastBaselinePeak = 2;

NoiseFigures figures_of(const Scores& scores, DType precision) {
  NoiseFigures figures{.precision = precision, .rows = static_cast<int64_t>(scores.rows)};
  const bool has_bias = order_allowance_of(precision) == 1;
  if (has_bias) figures.bias = 0;
  if (scores.count == 0) return figures;
  figures.whole = std::sqrt(scores.against_row / scores.count) / (1 + kStandardErrors / std::sqrt(scores.count));
  figures.block = scores.worst.score;
  figures.element = scores.largest / std::max(kLeastBaselinePeak, scores.largest_of_baseline);
  if (has_bias) figures.bias = scores.lean.beyond_baseline(scores.count, scores.squares);
  figures.typical_row = scores.rows > 0 ? std::exp(scores.log_ratios / scores.rows) : 0;
  return figures;
}

}  // namespace

ScoreLimits score_limits(const NoiseModel& model, const NoiseQuestion& question) {
  ScoreLimits limits = baseline_limits(model);
  limits.elements.error_scale = 1 / model.order_allowance;
  limits.elements.standing_out = kStandingOut * question.slack;
  return limits;
}

Noise measure_noise(const RowSources& sources, const NoiseQuestion& question) {
  NoiseModel model = fit_noise(sources, question.precision, question.largest_truth);
  const Scores scores = score_rows(sources, model, score_limits(model, question), question.equal_nan);
  const std::string fault =
      sources.baseline != nullptr ? fault_of_baseline(scores, question.precision, question.is_deep) : "";
  if (!fault.empty()) {
    Noise alone = measure_noise({sources.actual, sources.expected, nullptr, sources.mask, sources.progress}, question);
    alone.baseline_fault = fault;
    return alone;
  }

  const int64_t worst_position = model.grid.at(scores.worst.row).begin + scores.worst.column / sources.parts();
  const double noise_to_signal = scores.truth > 0 ? model.order_allowance * std::sqrt(scores.noise / scores.truth) : 0;
  Noise noise{.model = std::move(model),
              .figures = figures_of(scores, question.precision),
              .noise_to_signal = noise_to_signal,
              .baseline_rel_l2 = baseline_rel_l2_of(scores),
              .worst_block = fmt::format("the {} at {}", scores.worst.kind, unravel(worst_position, sources.shape())),
              .leans_to_zero = scores.lean.actual < 0,
              .standing_out = static_cast<int64_t>(scores.standing_out),
              .nonfinite_mismatches = scores.specials.mismatches,
              .overflows = scores.specials.overflows,
              .infinities_of_baseline = scores.specials.excused_by_baseline};
  noise.figures.has_baseline = sources.baseline != nullptr;
  return noise;
}

Criterion tolerance_of(const Noise& noise, const NoiseQuestion& question) {
  const NoiseModel& model = noise.model;
  const double times_noise = kStandingOut * question.slack * model.order_allowance;
  return {.rtol = times_noise * std::max(model.typical_baseline_error, model.precision.epsilon / 4),
          .atol = times_noise * model.median_noise / model.precision.scale,
          .equal_nan = question.equal_nan};
}

}  // namespace tolera
