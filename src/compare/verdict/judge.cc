#include "compare/verdict/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tolera {
namespace {

// docs/verdict.md gives the figures of correct kernels and models from which these keep their distance.
constexpr double kWholeLimit = 2.5;
constexpr double kBlockLimit = 4;
constexpr double kElementLimit = 6;
constexpr double kBiasLimit = 0.25;
// Without a baseline, nothing tells which rows and elements are ill-conditioned.
constexpr double kAllowanceWithoutBaseline = 1.25;
// The largest of many chance figures grows with the logarithm of their number.
constexpr double kAllowancePerDoubling = 0.05;
// A module rounds its weights and a few steps, which adds up to about twice one rounding. From f32 on, the allowance
// for the order of a sum covers that.
constexpr double kAllowanceOfModule = 2;

// The typical row of a right port strays from its neighbours' by chance, and the more so the fewer rows there are.
constexpr double kLeastDeparture = 1.55;
constexpr double kDepartureOfOneRow = 1.9;
constexpr size_t kFewestBefore = 8;
constexpr size_t kMostBefore = 16;

double departure_limit(const NoiseFigures& figures, double before, const CompareOptions& options) {
  const double by_chance = 1 + kDepartureOfOneRow / std::sqrt(std::max<int64_t>(figures.rows, 1));
  return options.slack.value_or(1) * std::max(before, 1.0) * std::max(by_chance, kLeastDeparture);
}

std::vector<Gate> noise_gates(const Noise& noise, const CompareOptions& options, const Company& company) {
  const NoiseFigures& figures = noise.figures;
  const double slack = slack_of(options, company, figures.precision);
  const double scale = slack * (1 + kAllowancePerDoubling * std::log2(company.tensors));
  const auto [for_whole, for_block, for_element] = company.as_module.value_or(Widening{1, 1, 1});
  const double local_scale = scale * (figures.has_baseline ? 1 : kAllowanceWithoutBaseline);
  std::vector<Gate> gates{
      at_most("whole", figures.whole, kWholeLimit * scale * for_whole,
              fmt::format("the error is {:.3g} times the noise", figures.whole)),
      at_most("block", figures.block, kBlockLimit * local_scale * for_block,
              fmt::format("in {}, the error is {:.3g} times the noise", noise.worst_block, figures.block)),
      at_most("element", figures.element, kElementLimit * local_scale * for_element,
              fmt::format("one element is {:.3g} times as far off as noise takes any", figures.element))};
  // The rounding of a weight or a constant moves all of a module's results one way.
  if (figures.bias && !company.as_module) {
    const char* const way = noise.leans_to_zero ? "towards" : "away from";
    gates.push_back(at_most("bias", *figures.bias, kBiasLimit * options.slack.value_or(1),
                            fmt::format("the errors lean {} zero, by {:.3g} times the noise", way, *figures.bias)));
  }
  if (company.typical_row_before) {
    const double before = *company.typical_row_before;
    gates.push_back(at_most("typical_row", figures.typical_row, departure_limit(figures, before, options),
                            fmt::format("a typical row has {:.3g} times the baseline's error, up from {:.2g}",
                                        figures.typical_row, before)));
  }
  return gates;
}

std::vector<Gate> logit_gates(const LogitFigures& figures, const CompareOptions& options) {
  std::vector<Gate> gates;
  // A row that is no distribution fails whichever figure was asked for.
  if (options.max_kl || std::isnan(figures.mean_kl)) {
    gates.push_back(at_most("mean_kl", figures.mean_kl, options.max_kl.value_or(INFINITY),
                            fmt::format("the mean KL divergence is {:.3g}", figures.mean_kl)));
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
  return {name, value, limit, value <= limit, fmt::format("{} (limit {:.3g})", what, limit)};
}

double slack_of(const CompareOptions& options, const Company& company, DType precision) {
  const bool is_narrow_module = company.as_module && order_allowance_of(precision) == 1;
  return options.slack.value_or(1) * (is_narrow_module ? kAllowanceOfModule : 1);
}

void judge(const Rule& rule, const CompareOptions& options, const Company& company, const Noise* noise,
           TensorReport& report) {
  bool ok = report.nonfinite_mismatches == 0;
  switch (rule.judge) {
    case Judge::kElements:
      ok = ok && report.mismatches <= allowed_mismatches(options, report.elements);
      break;
    case Judge::kNoise:
      if (noise == nullptr) break;  // an empty tensor
      report.gates = noise_gates(*noise, options, company);
      report.noise = noise->figures;
      report.noise->floor = report.gates.front().limit * noise->noise_to_signal;
      report.nonfinite_mismatches = noise->nonfinite_mismatches;
      ok = noise->nonfinite_mismatches == 0;
      break;
    case Judge::kEncoding:  // its gates come with its figures
      break;
    case Judge::kRelL2: {
      const double error = report.figures.rel_l2.value_or(0);
      report.gates = {at_most("rel_l2", error, *options.max_rel_l2, fmt::format("rel L2 is {:.3g}", error))};
      break;
    }
    case Judge::kLogits:
      if (!report.logits) break;
      report.gates = logit_gates(*report.logits, options);
      // -Inf is a probability of 0, as a very low logit is. NaN and +Inf have made the KL divergence NaN.
      ok = true;
      break;
  }
  report.ok = ok && std::all_of(report.gates.begin(), report.gates.end(), [](const Gate& gate) { return gate.ok; });
  report.status = report.ok ? TensorReport::Status::kClose : TensorReport::Status::kDifferent;
}

std::vector<std::pair<size_t, double>> find_departures(std::span<const TensorReport> tensors,
                                                       std::span<const size_t> sequence,
                                                       const CompareOptions& options) {
  std::vector<std::pair<size_t, double>> departures;
  std::vector<double> seen;
  for (const size_t number : sequence) {
    const std::optional<NoiseFigures>& figures = tensors[number].noise;
    if (!figures || !figures->has_baseline || figures->rows == 0) continue;
    if (tensors[number].ok && seen.size() >= kFewestBefore) {
      std::vector<double> recent(seen.end() - std::min(seen.size(), kMostBefore), seen.end());
      const auto median = recent.begin() + std::ssize(recent) / 2;
      std::nth_element(recent.begin(), median, recent.end());
      if (figures->typical_row > departure_limit(*figures, *median, options)) departures.emplace_back(number, *median);
    }
    seen.push_back(figures->typical_row);
  }
  return departures;
}

}  // namespace tolera
