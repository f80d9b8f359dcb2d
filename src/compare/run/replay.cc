#include "compare/run/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "compare/budget/rounding_budgets.h"
#include "compare/run/other_tensor.h"
#include "compare/run/tensor.h"
#include "core/dtypes.h"

namespace tolera {
namespace {

// A probe with so many times the usual error has met more than a few further steps.
constexpr double kLeastMagnification = 4;
// The probe and the port round differently, and where rounding is magnified a few rows make most of the error.
constexpr double kMostErrorToProbe = 3;

double error_of_probe(const PairInputs& inputs, const Progress& progress) {
  const CompareOptions options{.max_rel_l2 = 1, .diagnose = false};
  const PairInputs probed{.actual = *inputs.reference,
                          .expected = inputs.expected,
                          .rule = rule_for(options, inputs.reference->dtype, inputs.expected.dtype),
                          .mask = inputs.mask};
  return compare_tensor(probed, options, progress).figures.rel_l2.value_or(0);
}

double magnification_of(const PairInputs& inputs, const TensorReport& report, const Progress& progress) {
  const double probed = error_of_probe(inputs, progress);
  const double times = probed / inputs.rule.budget->traits().typical_error;
  const bool explains = report.nonfinite_mismatches == 0 && report.figures.rel_l2 <= kMostErrorToProbe * probed;
  return explains && times > kLeastMagnification ? times : 0;
}

// A gradient that is zero but for rounding has no right digit, and nor has its probe.
void excuse_residue(const PairInputs& inputs, const Progress& progress, TensorReport& report) {
  const auto failure = std::ranges::find(report.gates, false, &Gate::ok);
  if (failure == report.gates.end() || failure->name != "rel_l2") return;
  if (failure->value > kMostErrorToProbe * error_of_probe(inputs, progress)) return;
  report.gates.erase(failure);
  report.ok = true;
  report.status = TensorReport::Status::kClose;
}

}  // namespace

Replay::Replay(const FurtherSets& further, const CompareOptions& options, const PairingOptions& pairing_options,
               bool by_modules)
    : further_(further),
      options_(options),
      pairing_options_(pairing_options),
      by_modules_(by_modules),
      filter_(pairing_options) {
  if (further.mask && further.mask->tensors.size() == 1) mask_.emplace(further.mask->tensors.front());
  if (!further.baseline) return;
  for (const TensorSource& own : further.baseline->tensors) baselines_.emplace(filter_.renamed(name_of(own)).key, own);
}

PairInputs Replay::inputs_of(const ReplayPair& pair, const CompareOptions& options) {
  const Name names[] = {filter_.renamed({pair.expected.name}), {pair.actual.name}, {pair.expected.name}};
  PairInputs inputs{.actual = pair.actual,
                    .expected = pair.expected,
                    .rule = rule_for(options, pair.actual, pair.expected, names),
                    .is_one_of_many = true};
  inputs.actual.name = inputs.expected.name = names[0].key;
  check_logits(inputs);
  // The gradient at a masked position is summed into those of the weights.
  if (mask_ && !pair.is_gradient) add_mask(*mask_, most_axes_under_mask_, inputs);
  if (inputs.mask != nullptr) most_axes_under_mask_ = std::max(most_axes_under_mask_, pair.expected.shape.size());
  if (further_.baseline) {
    const auto found = baselines_.find(names[0].key);
    add_baseline(found != baselines_.end() ? std::optional(found->second) : std::nullopt, options, inputs);
  } else if (by_modules_ && inputs.rule.criterion.kind == Criterion::Kind::kNoise) {
    use_replay(options, inputs.rule);
    inputs.reference = pair.probe;
    if (pair.is_quantised && pair.probe) {
      inputs.rule.criterion = {.kind = Criterion::Kind::kEncoding, .equal_nan = options.equal_nan};
      inputs.rule.budget = std::make_shared<ReplayBudget>(*inputs.rule.precision, ReplayBudget::Probe::kQuantised);
    } else if (pair.is_gradient && pair.probe) {
      // The usual tolerance would hold each value to its own size, however little of it has been left by cancelling.
      inputs.rule.criterion = {.kind = Criterion::Kind::kNoise, .equal_nan = options.equal_nan};
      inputs.rule.budget = std::make_shared<ReplayBudget>(*inputs.rule.precision, ReplayBudget::Probe::kOfGradient);
    }
  }
  return inputs;
}

const Replay::Verdict* Replay::judge(const ReplayPair& pair, const Progress& progress) {
  const Name actual{pair.actual.name}, expected{pair.expected.name};
  if (filter_.skips(actual) || filter_.skips(expected) || !(filter_.wants(actual) || filter_.wants(expected))) {
    return nullptr;
  }
  CompareOptions options = options_;
  if (pair.precision) options.computed_in = pair.precision;
  const PairInputs inputs = inputs_of(pair, options);
  Verdict& verdict = verdicts_[pair.expected.name] = {compare_tensor(inputs, options, progress)};
  TensorReport& report = verdict.report;
  if (!by_modules_ || !inputs.rule.budget || !(report.figures.rel_l2 > 0)) return &verdict;

  OpenPair open(inputs, progress);
  if (pair.is_quantised && inputs.reference) {
    judge_slope_by_probe(open.readers(), error_of_probe(inputs, progress), options.slack.value_or(1), report);
  } else if (pair.is_gradient && !report.ok) {
    if (inputs.reference) excuse_residue(inputs, progress, report);
  } else if (report.ok) {
    verdict.slope = slope_of(open.readers());
  } else if (inputs.reference) {
    verdict.magnification = magnification_of(inputs, report, progress);
  }
  return &verdict;
}

Report Replay::report(const TensorSet& actual, const TensorSet& expected, const ReplayFacts& facts,
                      const Progress& progress) const {
  const Comparison comparison(actual, expected, further_, options_, pairing_options_);
  std::vector<TensorReport> compared(comparison.pairs().size());
  std::vector<std::optional<Slope>> slopes(compared.size());
  for (size_t number = 0; number < compared.size(); ++number) {
    if (!comparison.has_both_sides(number)) continue;
    const Verdict& verdict = verdicts_.at(comparison.pairs()[number].expected->name);
    compared[number] = verdict.report;
    slopes[number] = verdict.slope;
  }
  const std::optional<std::string> bias = fail_shared_bias(compared, slopes, options_.slack.value_or(1));

  Report report = comparison.report(std::move(compared));
  if (options_.diagnose) find_other_tensors(comparison, options_, progress, report);
  if (bias) report.hints.insert(report.hints.begin(), *bias);
  blame_first_failure(expected, facts, report);
  if (!report.ok) std::ranges::copy(facts.hints_on_failure, std::back_inserter(report.hints));
  std::ranges::copy(facts.caveats, std::back_inserter(report.caveats));
  judge_unpaired(facts, report);
  report.ok &= !options_.strict || report.caveats.empty();
  if (report.ok) std::ranges::copy(facts.hints_on_pass, std::back_inserter(report.hints));
  return report;
}

void Replay::blame_first_failure(const TensorSet& expected, const ReplayFacts& facts, Report& report) const {
  std::unordered_set<std::string_view> failures;
  for (const TensorReport& tensor : report.tensors) {
    if (!tensor.ok && tensor.actual && tensor.expected) failures.insert(tensor.name);
  }
  report.order = Order::kExecution;
  report.first_jump.reset();
  for (const TensorSource& output : expected.tensors) {
    const std::string name = filter_.renamed({output.name}).text();
    if (!failures.contains(name)) continue;
    report.first_jump = name;
    const auto own = facts.hints_if_first.find(output.name);
    if (own != facts.hints_if_first.end()) report.first_jump_hints = own->second;
    return;
  }
}

void Replay::judge_unpaired(const ReplayFacts& facts, Report& report) const {
  std::unordered_map<std::string, std::string_view> required;
  for (const auto& [name, verb] : facts.required) required.emplace(filter_.renamed({name}).text(), verb);
  std::map<std::string, std::vector<std::string_view>> missing;  // by what is said of them
  for (TensorReport& tensor : report.tensors) {
    if (tensor.actual && tensor.expected) continue;
    if (const auto own = required.find(tensor.name); own != required.end()) {
      tensor.ok = report.ok = false;
      missing[fmt::format("only the {} {}", tensor.actual ? "port" : "reference", own->second)].push_back(tensor.name);
    } else if (tensor.ok) {
      report.caveats.push_back({"unpaired",
                                tensor.actual ? "the reference has no such output, so it was not checked"
                                              : "it has no recorded partner, and was not checked",
                                tensor.name});
    }
  }
  for (const auto& [said, names] : missing) {
    const std::string more = names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "";
    report.hints.push_back(fmt::format("{} '{}'{}; if that is meant, give skip or rename", said, names.front(), more));
  }
}

bool is_within_reach_of_probe(const TensorReport& tensor) {
  if (tensor.ok || !tensor.noise || tensor.nonfinite_mismatches > 0) return false;
  return std::ranges::all_of(tensor.gates, [](const Gate& gate) {
    return gate.name != "whole" || gate.value <= ReplayBudget::kMostMagnification * gate.limit;
  });
}

}  // namespace tolera
