#include "compare/verdict/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare/verdict/limits.h"
#include "compare/verdict/usual_tolerance.h"
#include "core/layout.h"
#include "core/text.h"

namespace tolera {
namespace {

// A baseline with such a rel_l2 shows that the truth is zero but for rounding, and so that no result can be near it.
constexpr double kErrorOfResidue = 2;

// The share of values that are not at their nearest level, in a weight that was only rounded.
constexpr double kMostMoved = 0.01;
// The share of rows that GPTQ may give up, or in a small weight their number.
constexpr double kMostOutlierRows = 0.04;
constexpr double kLeastOutlierRows = 2;

std::string text_of_block(const tally::WorstPart& part, const ErrorBudget::Traits& traits, const Dims& shape) {
  const Dims start = unravel(part.position, shape);
  if (part.axis == tally::WorstPart::kBlock && traits.block_shares_a_scale) {
    return fmt::format("in the {} values at {}", traits.block[2], start);
  }
  if (part.axis == tally::WorstPart::kBlock || shape.size() < 2) return fmt::format("in the block at {}", start);
  if (part.axis == shape.size() - 1) return fmt::format("in the row at {}", start);
  if (shape.size() == 2) return fmt::format("in the column at {}", start);
  return fmt::format("along axis {} from {}", part.axis, start);
}

tally::WorstPart worst_element(const tally::Scores& scores, double elements) {
  tally::WorstPart worst = scores.beside_zeros;
  const double noise = scores.finest_tile.score > 0 ? scores.finest_tile.limit
                                                    : static_cast<double>(std::sqrt(scores.variance / elements));
  if (worst.score > 0) worst.score = std::min(worst.score / noise, cpu::kLargestScore);
  worst.merge(scores.element);
  return worst;
}

void add_gates_of_groups(const tally::Scores& scores, const ErrorBudget::Traits& traits, double slack,
                         const Dims& shape, std::vector<Gate>& gates) {
  const auto add = [&](const char* name, const tally::WorstPart& group, std::string_view what) {
    gates.push_back(at_most(name, group.score, slack * group.limit,
                            fmt::format("the group of values at {} {}", unravel(group.position, shape), what)));
  };
  add("group_scale", scores.group_scale,
      fmt::format("is lost or has a wrong scale: its factor differs from 1 by {:.3g}", scores.group_scale.score));
  add("group_offset", scores.group_offset, fmt::format("is shifted by {:.3g} steps", scores.group_offset.score));
  const auto count = static_cast<double>(std::max<int64_t>(scores.count, 1));
  const auto add_share = [&](const char* name, double limit, std::string_view what) {
    const double share = static_cast<double>(scores.moved) / count;
    Gate& gate = gates.emplace_back(Gate{name, share, limit, share <= limit});
    if (!gate.ok) gate.text = fmt::format("{:.3g}% of the values {} (limit {:.3g}%)", 100 * share, what, 100 * limit);
  };
  // A slack allows errors of more than half a step, however many.
  if (traits.holds_to_nearest)
    add_share("moved", slack > 1 ? 1 : kMostMoved, "were not rounded to their nearest level");
  if (!traits.has_moved_values || shape.empty()) return;
  const double limit = std::max(kMostOutlierRows, kLeastOutlierRows * static_cast<double>(shape.back()) / count);
  add_share("outlier_rows", slack * std::min(limit, 0.25), "lie in rows that have a large error throughout");
}

std::vector<Gate> score_gates(const tally::Scores& scores, const ErrorBudget& budget, double slack, const Dims& shape) {
  const ErrorBudget::Traits& traits = budget.traits();
  const auto gate = [&](const char* name, const std::string& where, double value, double limit) {
    return at_most(name, value, limit, fmt::format("{}the error is {:.3g} times {}", where, value, traits.name));
  };
  const auto count = static_cast<double>(std::max<int64_t>(scores.count, 1));
  const auto elements = static_cast<double>(element_count(shape));
  const double lines = shape.empty() ? 1 : elements / static_cast<double>(std::ranges::max(shape));
  const tally::WorstPart& block = scores.block;
  const tally::WorstPart element = worst_element(scores, elements);
  std::vector<Gate> gates{
      gate("whole", "", std::sqrt(scores.squares / count), slack * limit_of(traits.margins, count, 1, lines)),
      gate("block", text_of_block(block, traits, shape) + ", ", block.score,
           block.score > 0 ? block.limit : slack * traits.margins.block * limit_of(traits.margins, count, elements)),
      gate("element", fmt::format("at {}, ", unravel(element.position, shape)), element.score,
           slack * limit_of(traits.margins, 1, elements))};
  if (traits.bias == ErrorBudget::Bias::kFails) gates.push_back(bias_gate(scores, budget, slack));
  if (traits.judges_groups) add_gates_of_groups(scores, traits, slack, shape, gates);
  if (traits.block_shares_a_scale) {
    const int64_t rows = scores.unrelated_rows;
    gates.push_back(
        {"unrelated_rows", static_cast<double>(rows), 0, rows == 0,
         fmt::format("the row at {} is unrelated to the other side's{}", unravel(scores.unrelated.position, shape),
                     rows > 1 ? fmt::format(", and so are {} more", rows - 1) : "")});
  }
  return gates;
}

NoiseFigures noise_figures(const tally::Scores& scores, const ErrorBudget::Traits& traits, const TensorReport& report) {
  const auto share_of_truth = [&](long double squares) {
    return scores.truth > 0 ? static_cast<double>(std::sqrt(squares / scores.truth)) : 0;
  };
  const std::vector<Gate>& gates = report.gates;
  NoiseFigures figures{.whole = gates[0].value,
                       .block = gates[1].value,
                       .element = gates[2].value,
                       .floor = gates[0].limit * share_of_truth(scores.variance),
                       .precision = traits.precision};
  if (traits.bias == ErrorBudget::Bias::kFails) figures.bias = gates[3].value;
  if (traits.has_baseline) {
    figures.baseline_rel_l2 = share_of_truth(scores.reference_error);
    figures.typical_row = scores.lines > 0 ? std::exp(scores.log_scores_of_lines / scores.lines) : 1;
    figures.rows = std::llround(scores.lines);
  }
  return figures;
}

NoiseFigures unscored_figures(const Rule& rule, const TensorReport& report) {
  const ErrorBudget::Traits& traits = rule.budget->traits();
  const double error = std::max(traits.typical_error, report.figures.rel_l2.value_or(0));
  return {.is_scored = false,
          .floor = std::max(traits.margins.whole * error, rule.criterion.atol),
          .precision = traits.precision};
}

// The tolerance takes the place of the gates on the size of the error. It excuses no bias, wrong line or lost value.
void allow_usual_tolerance(const tally::Tally& tally, const Rule& rule, TensorReport& report) {
  report.noise->floor = std::max(report.noise->floor, rule.criterion.atol);
  const auto is_on_size = [](const Gate& gate) { return gate.name != "bias"; };
  const auto fails = [&](bool on_size) {
    return std::ranges::any_of(report.gates, [&](const Gate& gate) { return !gate.ok && is_on_size(gate) == on_size; });
  };
  if (fails(false) || tally.nonfinite_mismatches > 0) return;
  if (const tally::WorstPart& line = tally.scores->wrong_line; line.score > 0) {
    if (fails(true)) return;
    report.gates[1] =
        at_most("block", line.score, line.limit,
                fmt::format("{}, the values are scaled or lost: the error is {:.3g} times the noise",
                            text_of_block(line, rule.budget->traits(), report.expected->shape), line.score));
    return;
  }
  if (const tally::WorstPart& lost = tally.scores->lost_value; lost.score > allowance_of_lost_value(tally, rule)) {
    if (fails(true)) return;
    report.gates.push_back({"lost_value", lost.score, allowance_of_lost_value(tally, rule), false,
                            fmt::format("at {}, an error of {:.3g} is too large for that value",
                                        unravel(lost.position, report.expected->shape), lost.score)});
    return;
  }
  if (!fails(true)) return;
  const double excess = report.figures.passing_atol.value_or(0);
  const Gate tolerance = at_most("passing_atol", excess, usual_allowance(tally, rule),
                                 fmt::format("beyond an rtol of {}, the error is {:.3g}", rule.criterion.rtol, excess));
  if (!tolerance.ok) return;
  std::erase_if(report.gates, is_on_size);
  report.gates.insert(report.gates.begin(), tolerance);
  report.noise = unscored_figures(rule, report);
}

// Rounding that leaves nothing of the values is a failure too. None if they are kept.
std::optional<Gate> gate_of_lost_values(const tally::Tally& tally, const Rule& rule, const TensorReport& report) {
  if (tally.max_gap.value <= 0) return {};
  const auto gap = static_cast<double>(tally.max_gap.value);
  if (!rule.budget && gap >= 0.5 && (is_integral(report.actual->dtype) || is_integral(report.expected->dtype))) {
    return Gate{"max_abs", gap, 0.5, false,
                fmt::format("at {}, the float does not round to the integer", report.figures.max_abs->at.index)};
  }
  if (tally.max_expected == 0 || (report.noise && report.noise->baseline_rel_l2 > kErrorOfResidue)) return {};
  const double error = *report.figures.rel_l2;
  double limit = kLargeError;
  if (rule.budget) limit = std::max(limit, rule.budget->traits().margins.whole * rule.budget->traits().typical_error);
  if (tally.actual_squares == 0) {
    return Gate{
        "rel_l2", error, kLargeError, false,
        fmt::format("actual is all zero, but expected reaches {:.3g}", static_cast<double>(tally.max_expected))};
  }
  if (error <= limit) return {};
  return at_most("rel_l2", error, limit,
                 fmt::format("most of the values are lost to rounding: rel L2 is {:.3g}", error));
}

std::vector<Gate> logit_gates(const LogitFigures& figures, const CompareOptions& options) {
  std::vector<Gate> gates;
  // A row that is no distribution fails whichever figure was asked for.
  if (options.max_kl || std::isnan(figures.mean_kl)) {
    gates.push_back(at_most("mean_kl", figures.mean_kl, options.max_kl.value_or(INFINITY),
                            fmt::format("the mean KL divergence is {:.3g}", figures.mean_kl)));
    if (std::isnan(figures.mean_kl)) gates.back().text = "NaN or Inf keeps a row from being a distribution";
  }
  if (options.min_top1_percent) {
    const double least = *options.min_top1_percent / 100;
    // 29 rows of 100 are 29%, however the two divisions round.
    const bool ok = figures.top1 * (1 + 0x1p-50) >= least;
    const std::string text = fmt::format("the top entry is the same in {:.4g}% of the rows (at least {}% must be)",
                                         100 * figures.top1, *options.min_top1_percent);
    gates.push_back({"top1", figures.top1, least, ok, text});
  }
  return gates;
}

}  // namespace

Gate at_most(const char* name, double value, double limit, std::string_view what) {
  // Only a failure is ever put into words, and a run may have a million gates.
  if (value <= limit) return {name, value, limit};
  return {name, value, limit, false, fmt::format("{} (limit {:.3g})", what, limit)};
}

Gate bias_gate(const tally::Scores& scores, const ErrorBudget& budget, double slack) {
  const double by_chance = standard_errors_by_chance() * std::sqrt(scores.bias_variance);
  const double beyond = std::fabs(scores.bias) - std::fabs(scores.reference_bias) - by_chance;
  const double bias = beyond > 0 ? beyond / scores.full_bias : 0;
  return at_most("bias", bias, slack * budget.traits().margins.bias,
                 fmt::format("the errors are biased {} zero, by {:.3g} times the noise",
                             scores.bias < 0 ? "towards" : "away from", bias));
}

void judge(const Rule& rule, const CompareOptions& options, const tally::Tally& tally, TensorReport& report) {
  using Kind = Criterion::Kind;
  const Kind kind = rule.criterion.kind;
  if (is_clear_pass(tally, rule)) {
    report.noise = unscored_figures(rule, report);
  } else if (tally.scores) {
    report.gates = score_gates(*tally.scores, *rule.budget, options.slack.value_or(1), report.expected->shape);
    if (kind == Kind::kNoise) report.noise = noise_figures(*tally.scores, rule.budget->traits(), report);
    if (rule.criterion.has_usual_tolerance()) allow_usual_tolerance(tally, rule, report);
  } else if (kind == Kind::kRelL2) {
    const double error = report.figures.rel_l2.value_or(0);
    report.gates = {at_most("rel_l2", error, *options.max_rel_l2, fmt::format("rel L2 is {:.3g}", error))};
  } else if (kind == Kind::kLogits && report.logits) {
    report.gates = logit_gates(*report.logits, options);
  }
  // In logits, -Inf is a probability of 0, as a very low one is. NaN and +Inf have made the KL divergence NaN.
  report.ok = (report.nonfinite_mismatches == 0 || (kind == Kind::kLogits && report.logits)) &&
              (!rule.criterion.is_by_element() || report.mismatches <= allowed_mismatches(options, report.elements)) &&
              std::ranges::all_of(report.gates, &Gate::ok);
  const bool has_excused = rule.criterion.is_by_element() && report.mismatches > 0;
  if (report.ok && (rule.budget || rule.is_default) && !has_excused) {
    if (const std::optional<Gate> gate = gate_of_lost_values(tally, rule, report)) {
      report.gates.push_back(*gate);
      report.ok = false;
    }
  }
  report.status = report.ok ? TensorReport::Status::kClose : TensorReport::Status::kDifferent;
}

}  // namespace tolera
