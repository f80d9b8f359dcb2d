#include "compare/run/failure.h"

#include <algorithm>

#include "compare/budget/rounding_budgets.h"
#include "compare/diagnosis/claims.h"
#include "compare/diagnosis/diagnose.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/place.h"
#include "compare/run/first_jump.h"
#include "compare/verdict/figures.h"
#include "compare/verdict/passes.h"
#include "core/layout.h"
#include "core/text.h"

namespace tolera {
namespace {

// The noisiest right results have this many times the error that is typical of their dtype, or that their budget gives.
constexpr double kMostToMeasuredError = 1.7;
constexpr double kMostToTypicalError = 2.4;
// Fewer mismatches than this are no sign of a fault in the whole tensor.
constexpr int64_t kLeastMismatchesOfLayout = 8;
// Every order of five axes.
constexpr int kMostShapes = 120;

// The coarser dtype in which either side was computed; none for integers.
std::optional<DType> coarser_precision(const PairInputs& inputs) {
  return coarser_float(inputs.rule.precision.value_or(inputs.actual.dtype), inputs.expected.dtype);
}

// The largest rel_l2 that rounding explains.
double noise_of(const PairInputs& inputs, const std::optional<tally::Scores>& scores) {
  // Without a reference, a budget knows only actual's rounding.
  const Criterion::Kind kind = inputs.rule.criterion.kind;
  if (scores && scores->truth > 0 &&
      (inputs.reference || kind == Criterion::Kind::kEncoding || kind == Criterion::Kind::kRelL2)) {
    return kMostToMeasuredError * static_cast<double>(std::sqrt(scores->variance / scores->truth));
  }
  const std::optional<DType> precision = coarser_precision(inputs);
  return precision ? kMostToTypicalError * RoundingBudget(*precision).traits().typical_error : 0;
}

// What the diagnosis needs of a pass over the whole tensors, masked positions included.
TensorReport report_of(const tally::Tally& tally, const Criterion& criterion, const PairInputs& inputs) {
  TensorReport report{.actual = side_of(inputs.actual), .expected = side_of(inputs.expected), .criterion = criterion};
  record_figures(tally, report);
  report.elements = element_count(inputs.expected.shape);
  return report;
}

// The same failure, with the mismatches of another criterion.
Diagnosis diagnose_under(const Criterion& criterion, const PairInputs& inputs, const diagnosis::Failure& failure,
                         diagnosis::Scope scope, int64_t most_mismatches) {
  const TensorReport seen =
      report_of(tally_pair(failure.actual, failure.expected, criterion, failure.progress), criterion, inputs);
  if (seen.mismatches < 2 || seen.mismatches > most_mismatches) return {};
  return diagnose({failure.actual, failure.expected, seen, failure.progress, failure.noise, failure.precision,
                   failure.has_baseline, failure.is_encoded},
                  scope);
}

// Where the criterion cuts through the noise, the mismatches lie everywhere, and hide the place of a fault.
void add_places_beyond_noise(const PairInputs& inputs, const diagnosis::Failure& failure, Diagnosis& found) {
  const std::optional<Criterion> wider = diagnosis::criterion_beyond_noise(failure, found.worst);
  if (!wider) return;
  const int64_t most = failure.mismatches_stand_out() ? failure.report.elements : failure.report.mismatches - 1;
  Diagnosis places = diagnose_under(*wider, inputs, failure, diagnosis::Scope::kPlaces, most);
  std::erase_if(places.patterns, [](const Pattern& own) { return own.kind == "nonfinite"; });
  if (places.patterns.empty() || (!diagnosis::has_place(places) && !found.patterns.empty())) return;
  for (Pattern& pattern : places.patterns) pattern.text.insert(0, "beyond the noise, ");
  diagnosis::take_places(std::move(places), failure.shape(), found);
}

// Raw data has only been assumed to have its partner's order of axes.
void try_other_shapes(const PairInputs& inputs, const diagnosis::Failure& failure, Diagnosis& found) {
  if (!inputs.actual_took_shape && !inputs.expected_took_shape) return;
  if (inputs.mask != nullptr || failure.report.mismatches < kLeastMismatchesOfLayout) return;
  const TensorSource& raw = inputs.actual_took_shape ? inputs.actual : inputs.expected;
  const TensorReport unseen{.criterion = failure.report.criterion};
  Dims shape = raw.shape;
  for (int tried = 0; tried < kMostShapes; ++tried) {
    std::next_permutation(shape.begin(), shape.end());
    if (shape == raw.shape) return;
    const std::unique_ptr<TensorReader> reader = raw.open(shape);
    std::optional<Pattern> permuted = diagnosis::find_permuted({inputs.actual_took_shape ? *reader : failure.actual,
                                                                inputs.actual_took_shape ? failure.expected : *reader,
                                                                unseen, failure.progress, failure.noise});
    if (!permuted) continue;
    permuted->text.insert(0, fmt::format("with the raw data read as {}, ", shape));
    found.patterns = {*permuted};
    return;
  }
}

// Mismatches lie only where the mask lets them, so a box or a period may be the mask's own.
void drop_places_of_mask(Diagnosis& found, int64_t kept) {
  std::erase_if(found.patterns, [&](const Pattern& own) {
    return own.kind == "periodic" ||
           (diagnosis::is_place(own) &&
            2 * diagnosis::volume_of(own.ranges ? std::vector(1, *own.ranges) : own.boxes) > kept);
  });
}

// `scored` finds the mismatches of the tally, unless the criterion does.
Diagnosis diagnose_values(OpenPair& open, const tally::Tally& tally, const ScoredMismatches* scored) {
  const PairInputs& inputs = open.inputs();
  const Criterion exact{.equal_nan = inputs.rule.criterion.equal_nan};
  const TensorReport seen = report_of(tally, scored != nullptr ? exact : inputs.rule.criterion, inputs);
  const bool has_baseline = inputs.rule.budget && inputs.rule.budget->traits().has_baseline;
  const PairReaders sides = open.readers();
  const auto actual = sides.mask != nullptr ? zeroed_by(*sides.mask, sides.actual) : nullptr;
  const auto expected = sides.mask != nullptr ? zeroed_by(*sides.mask, sides.expected) : nullptr;
  const diagnosis::Failure failure{actual ? *actual : sides.actual,
                                   expected ? *expected : sides.expected,
                                   seen,
                                   sides.progress,
                                   noise_of(inputs, tally.scores),
                                   inputs.rule.precision,
                                   has_baseline,
                                   inputs.rule.criterion.kind == Criterion::Kind::kEncoding,
                                   scored};
  Diagnosis found = seen.mismatches > 0 ? diagnose(failure, diagnosis::Scope::kAll) : Diagnosis();
  if (!diagnosis::has_cause(found)) try_other_shapes(inputs, failure, found);
  const bool knows_noise = has_baseline || failure.is_encoded;
  if (!knows_noise && seen.mismatches > 0 && diagnosis::lacks_a_place(found))
    add_places_beyond_noise(inputs, failure, found);
  if (scored != nullptr && seen.mismatches < kLeastMismatchesOfLayout && !diagnosis::has_cause(found)) {
    // A slight fault of all the values may have none stand out.
    const Diagnosis of_all = diagnose_under(exact, inputs, failure, diagnosis::Scope::kAll, seen.elements);
    if (diagnosis::has_cause(of_all)) found.patterns = of_all.patterns;
  }
  return found;
}

// The budget that picks the mismatches under a criterion that has none.
std::shared_ptr<const ErrorBudget> budget_of_mismatches(const PairInputs& inputs, const CompareOptions& options,
                                                        const TensorReport& report) {
  if (inputs.rule.criterion.kind == Criterion::Kind::kRelL2) {
    return std::make_shared<EvenBudget>(*options.max_rel_l2 * report.figures.expected_rms.value_or(0));
  }
  return std::make_shared<RoundingBudget>(coarser_precision(inputs).value_or(DType::kF64));
}

}  // namespace

void look_into_failure(OpenPair& open, const CompareOptions& options, const tally::Tally& tally, TensorReport& report) {
  const PairInputs& inputs = open.inputs();
  const Rule& rule = inputs.rule;
  if (rule.criterion.is_by_element()) {
    if (!options.diagnose) return;
    report.diagnosis = diagnose_values(open, tally, nullptr);
  } else {
    const auto budget = rule.budget ? rule.budget : budget_of_mismatches(inputs, options, report);
    const Scoring scoring{*budget, options.slack.value_or(1), rule.criterion};
    const PairReaders readers = open.readers();
    const tally::Tally scored = tally.scores ? tally : score_pair(readers, scoring);
    if (!tally.scores) {
      report.mismatches = scored.mismatches;
      report.first = report_of(scored, rule.criterion, inputs).first;
    }
    if (!options.diagnose) return;
    const ScoredMismatches mismatches(readers, scoring);
    report.diagnosis = diagnose_values(open, scored, &mismatches);
  }

  if (report.masked > 0) drop_places_of_mask(report.diagnosis, report.elements);
  if (!allows_for_earlier_steps(report) && inputs.is_one_of_many && report.figures.max_abs) {
    report.row_errors = measure_row_errors(open.readers(), report.figures.max_abs->at.index);
  }
}

void look_into_shapes(OpenPair& open, TensorReport& report) {
  const PairInputs& inputs = open.inputs();
  if (!diagnosis::may_be_related(inputs.actual.shape, inputs.expected.shape)) return;
  // Without the mask, which fits only one of them.
  const PairReaders sides = open.readers();
  report.diagnosis =
      diagnosis::diagnose_shapes({sides.actual, sides.expected, report, sides.progress, noise_of(inputs, {})});
}

}  // namespace tolera
