#include "compare/run/tensor.h"

#include <algorithm>

#include "compare/run/failure.h"
#include "compare/verdict/caveats.h"
#include "compare/verdict/figures.h"
#include "compare/verdict/judge.h"
#include "compare/verdict/logits.h"
#include "compare/views/sample.h"
#include "core/dtypes.h"
#include "core/fail.h"
#include "core/float_mode.h"
#include "core/layout.h"
#include "cuda/comparison/tally.h"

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

TensorReport report_values(OpenPair& open, const CompareOptions& options, tally::Tally tally) {
  const PairInputs& inputs = open.inputs();
  const Rule& rule = inputs.rule;
  TensorReport report = blank_report(inputs);
  if (inputs.mask != nullptr) report.masked = inputs.mask->left_out_of(inputs.expected.shape);
  if (report.masked > 0) discount_masked(open, *report.masked, tally);
  record_figures(tally, report);
  if (rule.is_logits) report.logits = logits_of(open, options);
  judge(rule, options, tally.scores, report);

  if (report.ok) {
    // Under a criterion of the whole tensor, mismatches only locate a failure.
    if (!rule.criterion.is_by_element()) {
      report.mismatches = report.nonfinite_mismatches = 0;
      report.first.clear();
    }
    add_caveats_of_figures(tally, rule, options, report);
    if (std::ranges::all_of(report.caveats, &Caveat::is_warning) && open.has_values() && may_be_biased(tally, rule)) {
      add_caveat_of_bias(open.readers(), *rule.precision, report);
    }
  } else if (open.has_values()) {
    look_into_failure(open, options, tally, report);
  }
  if (tally.scores) add_caveats_of_scores(tally, rule, report);
  if (tally.scores && !inputs.baseline_fault.empty()) {
    report.caveats.push_back({"baseline", "the baseline was not used: " + inputs.baseline_fault, report.name});
  }
  return report;
}

tally::Tally first_pass_of(OpenPair& open, const CompareOptions& options, const Progress& progress,
                           tally::Detail detail) {
  const PairInputs& inputs = open.inputs();
  if (inputs.actual.on_gpu && inputs.expected.on_gpu && inputs.mask == nullptr && !inputs.rule.budget) {
    tally::Tally tally = cuda::tally_pair(*inputs.actual.on_gpu, *inputs.expected.on_gpu, inputs.rule.of_elements());
    if (progress) progress(tally.elements);
    return tally;
  }
  PairReaders readers = open.readers();
  readers.progress = progress;
  return first_pass(readers, inputs.rule, options, {}, detail);
}

}  // namespace

tally::Tally first_pass(const PairReaders& readers, const Rule& rule, const CompareOptions& options,
                        const std::optional<Placement>& part, tally::Detail detail) {
  if (rule.budget) return score_pair(readers, {*rule.budget, options.slack.value_or(1), options.equal_nan}, part);
  if (readers.mask == nullptr) {
    return tally_pair(readers.actual, readers.expected, rule.of_elements(), readers.progress, detail, part);
  }
  return tally_pair(*zeroed_by(*readers.mask, readers.actual), *zeroed_by(*readers.mask, readers.expected),
                    rule.of_elements(), readers.progress, detail, part);
}

TensorReport compare_tensor(const PairInputs& inputs, const CompareOptions& options, const Progress& progress) {
  const IeeeFloatMode ieee;
  OpenPair open(inputs, progress);
  if (inputs.actual.shape != inputs.expected.shape) return report_shapes(open, options);
  return report_values(open, options, first_pass_of(open, options, progress, tally::Detail::kFigures));
}

std::optional<TensorReport> pass_without_figures(const PairInputs& inputs, const CompareOptions& options,
                                                 const Progress& progress) {
  const IeeeFloatMode ieee;
  if (inputs.actual.shape != inputs.expected.shape || !inputs.rule.criterion.is_by_element()) return {};
  OpenPair open(inputs, progress);
  tally::Tally tally = first_pass_of(open, options, progress, tally::Detail::kVerdict);
  if (tally.mismatches > 0) return {};
  return report_values(open, options, std::move(tally));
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
