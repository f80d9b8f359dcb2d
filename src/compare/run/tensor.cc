#include "compare/run/tensor.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>

#include "compare/run/failure.h"
#include "compare/verdict/caveats.h"
#include "compare/verdict/encoding_noise.h"
#include "compare/verdict/figures.h"
#include "compare/verdict/logits.h"
#include "core/dtypes.h"
#include "core/fail.h"
#include "core/float_mode.h"
#include "core/layout.h"
#include "core/number.h"
#include "cpu/comparison/tallier.h"
#include "cuda/comparison/tally.h"

namespace tolera {
namespace {

TensorReport blank_report(const Subject& subject) {
  return {.name = subject.actual.name,
          .actual = side_of(subject.actual),
          .expected = side_of(subject.expected),
          .criterion = subject.rule.criterion,
          .judge = subject.rule.judge};
}

TensorReport report_shapes(OpenSubject& open, const CompareOptions& options) {
  TensorReport report = blank_report(open.subject());
  report.ok = false;
  report.status = TensorReport::Status::kShape;
  if (options.diagnose && open.has_values()) look_into_shapes(open, report);
  return report;
}

// The zeros in place of what the mask leaves out add to no sum, but they were counted, and may have won a tie.
void discount_masked(OpenSubject& open, int64_t masked, tally::Tally& tally) {
  tally.elements -= masked;
  if (tally.max_gap.value != 0) return;
  const Dims& shape = open.subject().expected.shape;
  const Box first{open.subject().mask->first_kept_of(shape), Dims::filled(shape.size(), 1)};
  const auto value_in = [&](const TensorReader& reader) {
    Scratch scratch;
    return load_number(reader.layout().dtype, reader.read(first, scratch).data);
  };
  tally.max_gap.at = {offset_of(first.origin, dense_strides(shape)), value_in(open.actual()),
                      value_in(open.expected())};
}

std::optional<LogitFigures> logits_of(OpenSubject& open, const CompareOptions& options) {
  const RowSources sources = open.rows();
  if (sources.parts() == 1) return measure_logits(sources, options.equal_nan);
  fail(ErrorKind::kType, "'{}' is complex, and so cannot be logits", open.subject().actual.name);
}

void qualify_pass(OpenSubject& open, const CompareOptions& options, const tally::Tally& tally, const Noise* noise,
                  TensorReport& report) {
  const Rule& rule = open.subject().rule;
  report.warnings = warnings_for(tally, rule.judge == Judge::kElements ? rule.criterion : Criterion());
  add_caveats_of_figures(tally, rule, options, report);
  if (noise != nullptr) add_caveats_of_noise(*noise, open.subject().company.is_deep(), report);
  if (rule.encoded) add_caveat_of_factor(tally, *rule.encoded->encoding, report);
  if (report.caveats.empty() && open.has_values() && may_be_biased(tally, rule)) {
    add_caveat_of_bias(open.rows(), *rule.precision, report);
  }
}

TensorReport report_values(OpenSubject& open, const CompareOptions& options, tally::Tally tally,
                           const EncodingNoise* encoded = nullptr) {
  const Subject& subject = open.subject();
  const Rule& rule = subject.rule;
  TensorReport report = blank_report(subject);
  if (subject.mask != nullptr) report.masked = subject.mask->left_out_of(subject.expected.shape);
  if (report.masked > 0) discount_masked(open, *report.masked, tally);
  record_figures(tally, report);
  if (rule.is_logits) report.logits = logits_of(open, options);
  const DType precision = rule.precision.value_or(DType::kF64);
  const NoiseQuestion question{precision, static_cast<double>(tally.max_expected), options.equal_nan,
                               slack_of(options, subject.company, precision), subject.company.is_deep()};
  std::optional<Noise> measured;
  if (rule.judge == Judge::kNoise && tally.elements > 0) measured = measure_noise(open.rows_with_baseline(), question);
  const Noise* const noise = measured ? &*measured : nullptr;
  if (encoded != nullptr && tally.elements > 0) {
    report.gates = encoding_gates(*encoded, *rule.encoded, subject.expected.shape, question.slack);
  }

  judge(rule, options, subject.company, noise, report);
  if (rule.judge != Judge::kElements) {
    // The first pass found only NaN and Inf, which such a judge sees in its own way.
    if (report.ok) report.nonfinite_mismatches = 0;
    report.mismatches = report.nonfinite_mismatches;
    report.first.clear();
  }
  if (report.ok) {
    qualify_pass(open, options, tally, noise, report);
  } else if (encoded != nullptr) {
    look_into_encoding(open, options, *encoded, report);
  } else {
    look_into_failure(open, options, question, noise, report);
  }

  const std::string fault = noise != nullptr ? noise->baseline_fault + subject.baseline_fault : "";
  if (!fault.empty()) report.caveats.push_back({"baseline", "the baseline was not used: " + fault, report.name});
  return report;
}

tally::Tally first_pass(OpenSubject& open, const Progress& progress, tally::Detail detail = tally::Detail::kFigures) {
  const Subject& subject = open.subject();
  if (!subject.actual.on_gpu || !subject.expected.on_gpu || subject.mask != nullptr) {
    const TensorReader& actual = open.actual();
    return tally_pair(actual, open.expected(), subject.rule.criterion, progress, detail);
  }
  tally::Tally tally = cuda::tally_pair(*subject.actual.on_gpu, *subject.expected.on_gpu, subject.rule.criterion);
  if (progress) progress(tally.elements);
  return tally;
}

TensorReport report_encoded(OpenSubject& open, const CompareOptions& options, const Progress& progress) {
  const Subject& subject = open.subject();
  if (!open.has_values()) fail(ErrorKind::kType, "'{}' is encoded, and cannot be judged in parts", subject.actual.name);
  const Rule& rule = subject.rule;
  EncodedPass pass = measure_encoding(open.rows(), *rule.encoded, rule.criterion, options.slack.value_or(1), progress);
  if (subject.mask != nullptr) pass.tally = first_pass(open, open.chance_to_cancel());
  return report_values(open, options, pass.tally, &pass.noise);
}

}  // namespace

tally::Tally tally_pair(const TensorReader& actual, const TensorReader& expected, const Criterion& criterion,
                        const Progress& progress, tally::Detail detail) {
  const Scan scan(actual, expected);
  std::vector<tally::Tally> chunks(scan.chunk_count());
  // A tallier works faster once it holds records, so each thread keeps its own.
  std::map<std::thread::id, cpu::Tallier> talliers;
  std::mutex mutex;
  const auto own_tallier = [&]() -> cpu::Tallier& {
    const std::lock_guard lock(mutex);
    const Layout& layout = actual.layout();
    return talliers
        .try_emplace(std::this_thread::get_id(), layout.dtype, expected.layout().dtype, layout.shape, criterion, detail)
        .first->second;
  };
  scan.share(
      [&](Scan::Cursor& cursor) {
        cpu::Tallier& tallier = own_tallier();
        while (cursor.next_chunk()) {
          while (cursor.next_box()) tallier.add(cursor.actual(), cursor.expected(), cursor.box().origin);
          chunks[cursor.chunk()] = tallier.take();
        }
      },
      progress);
  tally::Tally total;
  for (const tally::Tally& chunk : chunks) total.merge(chunk);
  return total;
}

TensorReport compare_tensor(const Subject& subject, const CompareOptions& options, const Progress& progress) {
  const IeeeFloatMode ieee;
  OpenSubject open(subject, progress);
  if (subject.actual.shape != subject.expected.shape) return report_shapes(open, options);
  if (subject.rule.encoded) return report_encoded(open, options, progress);
  return report_values(open, options, first_pass(open, progress));
}

std::optional<TensorReport> pass_without_figures(const Subject& subject, const CompareOptions& options,
                                                 const Progress& progress) {
  const IeeeFloatMode ieee;
  const Rule& rule = subject.rule;
  if (subject.actual.shape != subject.expected.shape || rule.judge != Judge::kElements || rule.encoded) return {};
  OpenSubject open(subject, progress);
  tally::Tally tally = first_pass(open, progress, tally::Detail::kVerdict);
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

TensorReport report_tensor(const Subject& subject, const CompareOptions& options,
                           const std::optional<tally::Tally>& tally, const Progress& progress) {
  const IeeeFloatMode ieee;
  OpenSubject open(subject, progress);
  if (tally && subject.rule.encoded) return report_encoded(open, options, open.chance_to_cancel());
  return tally ? report_values(open, options, *tally) : report_shapes(open, options);
}

}  // namespace tolera
