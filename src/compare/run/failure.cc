#include "compare/run/failure.h"

#include <algorithm>

#include "compare/diagnosis/beyond_noise.h"
#include "compare/diagnosis/claims.h"
#include "compare/diagnosis/diagnose.h"
#include "compare/diagnosis/place.h"
#include "compare/run/first_jump.h"
#include "compare/run/tensor.h"
#include "compare/verdict/encoding_noise.h"
#include "compare/verdict/figures.h"
#include "compare/verdict/standing_out.h"
#include "core/dtypes.h"
#include "core/layout.h"
#include "core/text.h"

namespace tolera {
namespace {

// Under a limit on rel_l2, a mismatch is an error so many times that limit, which no even spread at the limit reaches.
constexpr double kMismatchToRmsError = 4;
// Above so many epsilons of rel_l2, the noise rule need not be tried.
constexpr double kMostNoiseInEpsilons = 2;
// The rel_l2 of one rounding is about a fifth of an epsilon. Both sides are rounded, and some steps before that.
constexpr double kNoiseInEpsilons = 0.5;
// The noisiest right kernel has this many times the error of its baseline.
constexpr double kRightKernelToNoise = 1.7;
// Fewer mismatches than this are no sign of a fault in the whole tensor.
constexpr int64_t kLeastMismatchesOfLayout = 8;
// Every order of five axes.
constexpr int kMostShapes = 120;
// Rounding errs by at most 1.7 times its noise, and clipping by twice that.
constexpr double kReachOfEncoding = 4;
// Heavy tails make the rel_l2 of an encoding up to this many times the typical one.
constexpr double kMostToTypicalError = 1.7;
constexpr const char* kBeyondNoise = "beyond the noise, ";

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

double noise_of_dtypes(const Subject& subject) {
  if (subject.rule.encoded) return kMostToTypicalError * subject.rule.encoded->encoding->typical_error;
  const DType precision = subject.rule.precision.value_or(subject.actual.dtype);
  const std::optional<DType> coarser = coarser_float(precision, subject.expected.dtype);
  return coarser ? kNoiseInEpsilons * epsilon_of(*coarser) * order_allowance_of(*coarser) : 0;
}

diagnosis::Failure failure_of(const TensorReader& actual, OpenSubject& open, const TensorReport& seen, double noise) {
  const Subject& subject = open.subject();
  return {actual,
          open.expected(),
          seen,
          open.chance_to_cancel(),
          noise,
          subject.rule.precision,
          subject.baseline.has_value()};
}

// Where the criterion cuts through the noise, the mismatches lie everywhere, and hide the place of a fault.
void add_places_beyond_noise(OpenSubject& open, const diagnosis::Failure& failure, Diagnosis& found) {
  const std::optional<Criterion> wider = diagnosis::criterion_beyond_noise(failure, found.worst);
  if (!wider) return;
  const TensorReport seen = seen_under(*wider, open.actual(), open);
  if (seen.mismatches < 2 || seen.mismatches >= failure.report.mismatches) return;
  Diagnosis places = diagnose(failure_of(open.actual(), open, seen, failure.noise), diagnosis::Scope::kPlaces);
  std::erase_if(places.patterns, [](const Pattern& own) { return own.kind == "nonfinite"; });
  if (!diagnosis::has_place(places) && !found.patterns.empty()) return;
  for (Pattern& pattern : places.patterns) pattern.text.insert(0, kBeyondNoise);
  diagnosis::take_places(std::move(places), found);
}

// Raw data has only been assumed to have its partner's order of axes.
void try_other_shapes(OpenSubject& open, const diagnosis::Failure& failure, Diagnosis& found) {
  const Subject& subject = open.subject();
  if (!subject.actual_took_shape && !subject.expected_took_shape) return;
  if (subject.mask != nullptr || failure.report.mismatches < kLeastMismatchesOfLayout) return;
  const TensorSource& raw = subject.actual_took_shape ? subject.actual : subject.expected;
  const TensorReport unseen{.criterion = failure.report.criterion};
  Dims shape = raw.shape;
  for (int tried = 0; tried < kMostShapes; ++tried) {
    std::next_permutation(shape.begin(), shape.end());
    if (shape == raw.shape) return;
    const std::unique_ptr<TensorReader> reader = raw.open(shape);
    std::optional<Pattern> permuted = diagnosis::find_order_of_axes(
        {subject.actual_took_shape ? *reader : failure.actual, subject.actual_took_shape ? failure.expected : *reader,
         unseen, failure.progress, failure.noise});
    if (!permuted) continue;
    permuted->text.insert(0, fmt::format("with the raw data read as {}, ", shape));
    found.patterns = {*permuted};
    return;
  }
}

// `places` are those that are already known.
Diagnosis diagnose_values(OpenSubject& open, const TensorReport& seen, double noise, Diagnosis places = {}) {
  if (seen.mismatches == 0) return places;
  const diagnosis::Failure failure = failure_of(open.actual(), open, seen, noise);
  const bool is_by_noise = open.subject().rule.judge == Judge::kNoise;
  Diagnosis found = diagnose(failure, is_by_noise ? diagnosis::Scope::kCauses : diagnosis::Scope::kAll);
  if (!diagnosis::has_cause(found)) try_other_shapes(open, failure, found);
  if (is_by_noise) diagnosis::take_places(std::move(places), found);
  if (diagnosis::lacks_a_place(found) && !failure.has_baseline) add_places_beyond_noise(open, failure, found);
  return found;
}

// Mismatches lie only where the mask lets them, so a box or a period may be the mask's own.
void drop_places_of_mask(Diagnosis& found, int64_t kept) {
  std::erase_if(found.patterns, [&](const Pattern& own) {
    return own.kind == "periodic" ||
           2 * diagnosis::volume_of(own.ranges ? std::vector(1, *own.ranges) : own.boxes) > kept;
  });
}

void take_mismatches(const TensorReport& seen, TensorReport& report) {
  report.criterion = seen.criterion;
  report.mismatches = seen.mismatches;
  report.first = seen.first;
}

void look_into_noise(OpenSubject& open, const CompareOptions& options, const NoiseQuestion& question,
                     const Noise& noise, TensorReport& report) {
  const double most_noise =
      noise.figures.has_baseline ? kRightKernelToNoise * noise.noise_to_signal : noise_of_dtypes(open.subject());
  if (noise.standing_out + noise.nonfinite_mismatches > 0) {
    RowSources sources = open.rows_with_baseline();
    if (!noise.figures.has_baseline) sources.baseline = nullptr;
    std::unique_ptr<TensorReader> outstanding = standing_out(sources, question, noise);
    const std::unique_ptr<TensorReader> masked = sources.mask ? zeroed_by(*sources.mask, *outstanding) : nullptr;
    const TensorReader& reader = masked ? *masked : *outstanding;
    const TensorReport seen = seen_under({.equal_nan = options.equal_nan}, reader, open);
    take_mismatches(seen, report);
    if (options.diagnose && seen.mismatches > 0) {
      report.diagnosis = diagnose(failure_of(reader, open, seen, most_noise), diagnosis::Scope::kPlaces);
    }
  }
  if (!options.diagnose) return;

  // What happened to all the values can show only in all of them. A slight fault may have no element stand out.
  TensorReport seen = seen_under(tolerance_of(noise, question), open.actual(), open);
  const auto has_failed = [&](std::string_view name) {
    return std::any_of(report.gates.begin(), report.gates.end(),
                       [&](const Gate& own) { return own.name == name && !own.ok; });
  };
  if (seen.mismatches < kLeastMismatchesOfLayout && (has_failed("whole") || has_failed("bias"))) {
    seen = seen_under({.equal_nan = options.equal_nan}, open.actual(), open);
  }
  Diagnosis found = diagnose_values(open, seen, most_noise, report.diagnosis);
  report.diagnosis.patterns = std::move(found.patterns);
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
    if (options.diagnose) report.diagnosis = diagnose_values(open, seen, noise_of_dtypes(subject));
  } else if (options.diagnose) {
    TensorReport seen = report;
    seen.elements = element_count(subject.expected.shape);
    report.diagnosis = diagnose_values(open, seen, noise_of_dtypes(subject));
    report.passes_as_noise = subject.rule.is_default && passes_as_noise(open, question, std::move(seen));
  }

  if (report.masked > 0) drop_places_of_mask(report.diagnosis, report.elements);
  if (options.diagnose && noise == nullptr && subject.company.tensors > 1 && report.figures.max_abs) {
    report.row_errors = measure_row_errors(open.rows(), report.figures.max_abs->at.index);
  }
}

void look_into_encoding(OpenSubject& open, const CompareOptions& options, const EncodingNoise& noise,
                        TensorReport& report) {
  const double most_noise = noise_of_dtypes(open.subject());
  const RowSources sources = open.rows();
  const bool has_faults = !noise.faults.empty() && noise.lists_all_faults;
  if (has_faults) {
    const RowSources masked{open.actual(), open.expected(), nullptr, nullptr, sources.progress};
    const std::unique_ptr<TensorReader> faults = with_faults_only(masked, noise.faults);
    const TensorReport seen = seen_under({.equal_nan = options.equal_nan}, *faults, open);
    take_mismatches(seen, report);
    if (options.diagnose && seen.mismatches > 0) {
      report.diagnosis = diagnose(failure_of(*faults, open, seen, most_noise), diagnosis::Scope::kPlaces);
    }
  }
  if (has_faults && !options.diagnose) return;

  // A cause has to hold only as closely as the noisiest group allows.
  const Criterion beyond{.atol = kReachOfEncoding * std::sqrt(noise.loudest), .equal_nan = options.equal_nan};
  const TensorReport seen = seen_under(beyond, open.actual(), open);
  if (!has_faults) take_mismatches(seen, report);
  if (options.diagnose && seen.mismatches > 0) {
    Diagnosis found = diagnose(failure_of(open.actual(), open, seen, most_noise), diagnosis::Scope::kCauses);
    if (!has_faults) report.diagnosis = found;
    if (has_faults) diagnosis::take_places(report.diagnosis, found);
    report.diagnosis.patterns = std::move(found.patterns);
  }
  if (report.masked > 0) drop_places_of_mask(report.diagnosis, report.elements);
}

void look_into_shapes(OpenSubject& open, TensorReport& report) {
  const Subject& subject = open.subject();
  if (!diagnosis::may_be_related(subject.actual.shape, subject.expected.shape)) return;
  // Without the mask, which fits only one of them.
  const RowSources sides = open.rows();
  report.diagnosis =
      diagnosis::diagnose_shapes({sides.actual, sides.expected, report, sides.progress, noise_of_dtypes(subject)});
}

}  // namespace tolera
