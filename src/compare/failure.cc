#include "compare/failure.h"

#include <algorithm>

#include "compare/diagnosis/diagnose.h"
#include "compare/tensor.h"
#include "compare/verdict/figures.h"
#include "compare/verdict/first_jump.h"
#include "compare/verdict/standing_out.h"
#include "core/dtypes.h"
#include "core/layout.h"

namespace tolera {
namespace {

// Under a limit on rel_l2, a mismatch is an error so many times that limit, which no even spread at the limit reaches.
constexpr double kMismatchToRmsError = 4;
// Above so many epsilons of rel_l2, the noise rule need not be tried.
constexpr double kMostNoiseInEpsilons = 2;

// The report of a pass over the whole tensors, masked positions included, under this criterion.
TensorReport seen_under(const Criterion& criterion, const TensorReader& actual, OpenSubject& open) {
  const Layout& layout = open.expected().layout();
  TensorReport report{.status = TensorReport::Status::kDifferent,
                      .ok = false,
                      .actual = {{actual.layout().dtype, layout.shape}},
                      .expected = {{layout.dtype, layout.shape}},
                      .criterion = criterion};
  record_figures(tally_pair(actual, open.expected(), criterion, open.chance_to_cancel()), report);
  return report;
}

Diagnosis diagnose(const TensorReader& actual, OpenSubject& open, const TensorReport& seen) {
  if (seen.mismatches == 0) return {};
  return diagnosis::diagnose({actual, open.expected(), seen, open.chance_to_cancel()});
}

// Such a pattern says where the mismatches lie, and not what happened to the values.
bool is_place(const Pattern& pattern) {
  const auto& kind = pattern.kind;
  return std::holds_alternative<Pattern::Region>(kind) || std::holds_alternative<Pattern::Periodic>(kind) ||
         std::holds_alternative<Pattern::Constant>(kind) || std::holds_alternative<Pattern::Nonfinite>(kind);
}

// Mismatches lie only where the mask lets them, so a box or a period may be the mask's own.
bool may_be_of_mask(const Pattern& pattern, int64_t kept) {
  if (std::holds_alternative<Pattern::Periodic>(pattern.kind)) return true;
  const auto* const region = std::get_if<Pattern::Region>(&pattern.kind);
  if (region == nullptr) return false;
  int64_t volume = 1;
  for (const auto& [begin, end] : region->ranges) volume *= end - begin;
  return 2 * volume > kept;
}

void take_mismatches(const TensorReport& seen, TensorReport& report) {
  report.criterion = seen.criterion;
  report.mismatches = seen.mismatches;
  report.first = seen.first;
}

void look_into_noise(OpenSubject& open, const CompareOptions& options, const NoiseQuestion& question,
                     const Noise& noise, TensorReport& report) {
  if (noise.standing_out + noise.nonfinite_mismatches > 0) {
    RowSources sources = open.rows_with_baseline();
    if (!noise.figures.has_baseline) sources.baseline = nullptr;
    std::unique_ptr<TensorReader> outstanding = standing_out(sources, question, noise);
    const std::unique_ptr<TensorReader> masked = sources.mask ? zeroed_by(*sources.mask, *outstanding) : nullptr;
    const TensorReader& reader = masked ? *masked : *outstanding;
    const TensorReport seen = seen_under({.equal_nan = options.equal_nan}, reader, open);
    take_mismatches(seen, report);
    if (options.diagnose) report.diagnosis = diagnose(reader, open, seen);
    std::erase_if(report.diagnosis.patterns, std::not_fn(is_place));
  }

  // What happened to all the values can show only in all of them.
  if (!options.diagnose || report.gates.front().ok) return;
  const TensorReport seen = seen_under(tolerance_of(noise, question), open.actual(), open);
  std::vector<Pattern> causes = diagnose(open.actual(), open, seen).patterns;
  std::erase_if(causes, is_place);
  if (!causes.empty()) report.diagnosis.patterns = std::move(causes);
}

Criterion criterion_of_mismatches(const Subject& subject, const CompareOptions& options, const TensorReport& report) {
  if (subject.rule.judge == Judge::kRelL2) {
    const double allowed = *options.max_rel_l2 * report.figures.expected_rms.value_or(0);
    return {.atol = allowed > 0 ? kMismatchToRmsError * allowed : 0, .equal_nan = options.equal_nan};
  }
  const DType precision = subject.rule.precision.value_or(subject.actual.dtype);
  return default_criterion(coarser_float(precision, subject.expected.dtype), options.equal_nan);
}

bool passes_as_noise(OpenSubject& open, const NoiseQuestion& question, TensorReport report) {
  const Subject& subject = open.subject();
  if (!subject.rule.precision || is_integral(subject.expected.dtype)) return false;
  const double most = kMostNoiseInEpsilons * epsilon_of(question.precision) * order_allowance_of(question.precision);
  if (report.figures.rel_l2.value_or(0) > most) return false;
  const Noise noise = measure_noise(open.rows(), question);
  judge({.judge = Judge::kNoise}, {}, subject.company, &noise, report);
  return report.ok && noise.overflows == 0;
}

}  // namespace

void look_into_failure(OpenSubject& open, const CompareOptions& options, const NoiseQuestion& question,
                       const Noise* noise, TensorReport& report) {
  const Subject& subject = open.subject();
  if (!open.has_values()) return;
  if (noise != nullptr) {
    look_into_noise(open, options, question, *noise, report);
  } else if (subject.rule.judge != Judge::kElements) {
    const TensorReport seen = seen_under(criterion_of_mismatches(subject, options, report), open.actual(), open);
    take_mismatches(seen, report);
    if (options.diagnose) report.diagnosis = diagnose(open.actual(), open, seen);
  } else if (options.diagnose) {
    TensorReport seen = report;
    seen.elements = element_count(subject.expected.shape);
    report.diagnosis = diagnose(open.actual(), open, seen);
    report.passes_as_noise = subject.rule.is_default && passes_as_noise(open, question, std::move(seen));
  }

  if (report.masked > 0) {
    std::erase_if(report.diagnosis.patterns, [&](const Pattern& own) { return may_be_of_mask(own, report.elements); });
  }
  if (options.diagnose && noise == nullptr && subject.company.tensors > 1 && report.figures.max_abs) {
    report.row_errors = measure_row_errors(open.rows(), report.figures.max_abs->at.index);
  }
}

}  // namespace tolera
