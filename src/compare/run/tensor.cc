#include "compare/run/tensor.h"

#include <algorithm>

#include "compare/run/failure.h"
#include "compare/run/first_pass.h"
#include "compare/verdict/caveats.h"
#include "compare/verdict/figures.h"
#include "compare/verdict/judge.h"
#include "compare/verdict/logits.h"
#include "compare/verdict/usual_tolerance.h"
#include "compare/views/sample.h"
#include "core/dtypes.h"
#include "core/fail.h"
#include "core/float_mode.h"
#include "core/layout.h"

namespace tolera {
namespace {

TensorReport blank_report(const PairInputs& inputs) {
  return {.name = inputs.actual.name,
          .actual = side_of(inputs.actual),
          .expected = side_of(inputs.expected),
          .criterion = inputs.rule.criterion};
}

TensorReport report_shapes(OpenPair& open, const CompareOptions& options) {
  TensorReport report = blank_report(open.inputs());
  report.ok = false;
  report.status = TensorReport::Status::kShape;
  if (options.diagnose && open.has_values()) look_into_shapes(open, report);
  return report;
}

// The zeros in place of what the mask leaves out add to no sum, but they were counted, and may have won a tie.
void discount_masked(OpenPair& open, int64_t masked, tally::Tally& tally) {
  tally.elements -= masked;
  if (tally.max_gap.value != 0) return;
  const Dims& shape = open.inputs().expected.shape;
  const Dims first = open.inputs().mask->first_kept_of(shape);
  const PairReaders sides = open.readers();
  tally.max_gap.at = {offset_of(first, dense_strides(shape)), number_at(sides.actual, first),
                      number_at(sides.expected, first)};
}

std::optional<LogitFigures> logits_of(OpenPair& open, const CompareOptions& options) {
  const PairReaders readers = open.readers();
  if (parts_of(readers) == 1) return measure_logits(readers, options.equal_nan);
  fail(ErrorKind::kType, "'{}' is complex, and so cannot be logits", open.inputs().actual.name);
}

TensorReport report_tally(OpenPair& open, const CompareOptions& options, tally::Tally tally);

// Judges by the tolerance that the default takes after it has seen the size of expected.
TensorReport report_by_tolerance(OpenPair& open, const CompareOptions& options, tally::Tally tally, double atol) {
  PairInputs inputs = open.inputs();
  inputs.rule.criterion.kind = Criterion::Kind::kTolerance;
  inputs.rule.criterion.atol = atol;
  inputs.rule.budget = nullptr;
  OpenPair by_tolerance(inputs, open.progress());
  tally.scores.reset();
  if (tally.max_gap.value <= atol && tally.nonfinite_mismatches == 0) {
    tally.mismatches = 0;
    tally.first.clear();
  } else if (open.has_values()) {
    tally = first_pass_of(by_tolerance, options, open.progress());
  }
  return report_tally(by_tolerance, options, std::move(tally));
}

TensorReport report_values(OpenPair& open, const CompareOptions& options, tally::Tally tally) {
  const std::optional<double> atol = atol_for_size(tally, open.inputs().rule);
  return atol ? report_by_tolerance(open, options, std::move(tally), *atol)
              : report_tally(open, options, std::move(tally));
}

void add_caveat_of_mask(const OpenPair& open, CompareOptions options, TensorReport& report) {
  PairInputs unmasked = open.inputs();
  unmasked.mask = nullptr;
  options.diagnose = false;
  OpenPair whole(unmasked, open.progress());
  const Progress chance_to_cancel = whole.readers().progress;
  if (report_values(whole, options, first_pass_of(whole, options, chance_to_cancel)).ok) return;
  report.caveats.push_back({"masked",
                            fmt::format("the mask {} may fit the shape {} only by chance, and it hides differences",
                                        open.inputs().mask->shape(), unmasked.expected.shape),
                            report.name});
}

TensorReport report_tally(OpenPair& open, const CompareOptions& options, tally::Tally tally) {
  const PairInputs& inputs = open.inputs();
  const Rule& rule = inputs.rule;
  TensorReport report = blank_report(inputs);
  if (inputs.mask != nullptr) report.masked = inputs.mask->left_out_of(inputs.expected.shape);
  if (report.masked > 0) discount_masked(open, *report.masked, tally);
  record_figures(tally, report);
  if (rule.is_logits) report.logits = logits_of(open, options);
  judge(rule, options, tally, report);

  if (report.ok) {
    // Under a criterion of the whole tensor, mismatches only locate a failure.
    if (!rule.criterion.is_by_element()) {
      report.mismatches = report.nonfinite_mismatches = 0;
      report.first.clear();
    }
    add_caveats_of_figures(tally, rule, options, report);
    if (open.has_values() && needs_values(tally, rule)) add_caveats_of_values(tally, rule, open.readers(), report);
    if (report.masked > 0 && inputs.mask_may_fit_by_chance) add_caveat_of_mask(open, options, report);
  } else if (open.has_values()) {
    look_into_failure(open, options, tally, report);
  }
  if (tally.scores) add_caveats_of_scores(tally, rule, report);
  if (tally.scores && !inputs.baseline_fault.empty()) {
    report.caveats.push_back({"baseline", "the baseline was not used: " + inputs.baseline_fault, report.name});
  }
  return report;
}

}  // namespace

TensorReport compare_tensor(const PairInputs& inputs, const CompareOptions& options, const Progress& progress) {
  const IeeeFloatMode ieee;
  OpenPair open(inputs, progress);
  if (inputs.actual.shape != inputs.expected.shape) return report_shapes(open, options);
  return report_values(open, options, first_pass_of(open, options, progress));
}

std::optional<TensorReport> pass_without_figures(const PairInputs& inputs, const CompareOptions& options,
                                                 const Progress& progress) {
  const IeeeFloatMode ieee;
  const bool is_by_element = inputs.rule.criterion.is_by_element();
  const bool is_by_noise = inputs.rule.is_default || options.noise || options.baseline;
  if (inputs.actual.shape != inputs.expected.shape || !(is_by_element || is_by_noise)) return {};
  OpenPair open(inputs, progress);
  // Between an integer and a float, the default needs the largest error.
  const bool needs_figures = is_by_element && inputs.rule.is_default && inputs.rule.criterion.rtol > 0;
  tally::Tally tally =
      first_pass_of(open, options, progress, needs_figures ? tally::Detail::kFigures : tally::Detail::kVerdict);
  if (is_by_element && tally.mismatches > 0) return {};
  TensorReport report = report_values(open, options, std::move(tally));
  return report.ok ? std::optional(std::move(report)) : std::nullopt;
}

TensorReport compare_tensor(const TensorSource& actual, const TensorSource& expected, const CompareOptions& options,
                            const Progress& progress) {
  const IeeeFloatMode ieee;
  check_options(options);
  const Name names[] = {name_of(actual)};
  return compare_tensor({actual, expected, rule_for(options, actual, expected, names)}, options, progress);
}

TensorReport report_tensor(const PairInputs& inputs, const CompareOptions& options,
                           const std::optional<tally::Tally>& tally, const Progress& progress) {
  const IeeeFloatMode ieee;
  OpenPair open(inputs, progress);
  return tally ? report_values(open, options, *tally) : report_shapes(open, options);
}

}  // namespace tolera
