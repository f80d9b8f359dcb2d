#include "compare/diagnosis/diagnose.h"

#include <algorithm>

#include "compare/diagnosis/claims.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/place.h"

namespace tolera::diagnosis {
namespace {

// A later cause takes the place of an earlier one only if it leaves less of the error than sampling could account for.
constexpr double kClearlyLess = 0.9;

// Mismatches that fill so much of a box or a lattice need no finer description.
constexpr double kFull = 0.95;

using FindCause = std::optional<Cause> (*)(const SampledFailure&);

std::optional<Cause> best_of(std::initializer_list<FindCause> kinds, const SampledFailure& failure) {
  std::optional<Cause> best;
  for (const FindCause find : kinds) {
    if (best && best->share_left == 0) break;
    std::optional<Cause> rival = find(failure);
    if (rival && (!best || rival->share_left < kClearlyLess * best->share_left)) best = std::move(rival);
  }
  return best;
}

Diagnosis only(Pattern pattern) { return {.patterns = {std::move(pattern)}}; }

// The simpler a cause, the earlier it is tried: those that fit no number, then one number, then one for each slice.
Diagnosis simplest_cause(const SampledFailure& failure) {
  if (auto found = find_reinterpreted(failure)) return only(*found);
  if (auto found = find_overflow(failure)) return only(*found);
  if (auto found = find_permuted(failure)) return only(found->pattern);
  if (auto found = find_reversed(failure)) return only(*found);
  const std::optional<Cause> fitted = best_of({find_rounded, find_scaled, find_offset, find_shifted}, failure);
  if (fitted && !fitted->pattern.factor) return only(fitted->pattern);
  // Within the tolerance, one factor also fits a truncating cast, and factors that are nearly alike.
  if (auto found = find_biased(failure)) return only(*found);
  if (auto found = fitted ? std::nullopt : find_reordered(failure)) return only(*found);
  if (auto found = find_slice_scaled(failure, fitted ? *fitted->pattern.factor : 1)) return only(*found);
  if (fitted) return only(fitted->pattern);
  if (auto found = find_rotated(failure)) return only(*found);
  return {};
}

// None if the bounding box, or the periods, already say all that boxes could.
std::optional<Pattern> finer_boxes(const SampledFailure& failure, const std::vector<Pattern>& periods, bool is_constant,
                                   bool allows_strays) {
  Dims slots = bounding_box(failure).extent;
  for (const Pattern& pattern : periods) {
    slots[*pattern.axis] = ceil_div(slots[*pattern.axis], *pattern.period);
  }
  const TensorReport& report = failure.report;
  const auto volume = static_cast<double>(element_count(slots));
  if (report.mismatches >= kFull * volume && (!periods.empty() || 2 * volume <= report.elements)) return {};
  std::optional<Pattern> found = find_boxes(failure, is_constant, allows_strays);
  if (!found || periods.empty()) return found;
  return volume_of(found->boxes) <= kClearlyLess * volume ? found : std::nullopt;
}

Diagnosis describe_mismatches(const SampledFailure& failure, bool allows_strays) {
  Diagnosis found{.patterns = find_periodic(failure)};
  std::optional<Pattern> constant = find_constant(failure, false);
  const std::optional<Pattern> boxes = finer_boxes(failure, found.patterns, constant.has_value(), allows_strays);
  if (boxes && boxes->boxes.size() > 1) {
    found = only(*boxes);
  } else {
    // A box with regular gaps is better described by its period, unless it also confines the fault to a small part.
    const bool box_is_small = 4 * element_count(bounding_box(failure).extent) <= failure.report.elements;
    if (found.patterns.empty() || box_is_small) {
      if (const auto region = find_region(failure, constant.has_value())) found.patterns.push_back(*region);
    }
    const bool is_region = boxes && 2 * volume_of(boxes->boxes) <= failure.report.elements;
    if (found.patterns.empty() && is_region)
      found = only(Pattern{.kind = "region", .text = boxes->text, .ranges = boxes->boxes[0]});
  }
  if (!constant && has_place(found)) constant = find_constant(failure, true);
  if (constant) found.patterns.push_back(*constant);
  return found;
}

SampledFailure sample_failure(const Failure& failure, const MismatchSummary& summary) {
  std::vector<Element> listed = failure.report.first;
  for (const Element& worst : summary.diagnosis.worst) {
    const auto is_the_same = [&](const Element& other) { return other.index == worst.index; };
    if (std::none_of(listed.begin(), listed.end(), is_the_same)) listed.push_back(worst);
  }
  Sample sample(failure.actual, failure.expected, indices_of(listed));
  Pairs finite = sample.pairs().finite();
  return {failure, summary, std::move(listed), std::move(sample), std::move(finite), Resolution::of_dtypes(failure)};
}

}  // namespace

Diagnosis diagnose(const Failure& failure, Scope scope) {
  MismatchSummary summary = summarise_mismatches(failure);
  const SampledFailure sampled = sample_failure(failure, summary);
  Diagnosis found = scope == Scope::kPlaces ? Diagnosis() : simplest_cause(sampled);
  if (scope != Scope::kCauses) {
    Diagnosis places = lacks_a_place(found) ? describe_mismatches(sampled, scope == Scope::kPlaces) : Diagnosis();
    if (const std::optional<Pattern> nonfinite = find_nonfinite(sampled)) places.patterns.push_back(*nonfinite);
    take_places(std::move(places), found);
  }
  summary.diagnosis.patterns = std::move(found.patterns);
  return std::move(summary.diagnosis);
}

bool may_be_related(const Dims& actual, const Dims& expected) {
  if (element_count(actual) == 0 || element_count(expected) == 0) return false;
  return actual.size() == expected.size() || element_count(actual) == element_count(expected);
}

std::optional<Pattern> find_order_of_axes(const Failure& failure) {
  const std::optional<Cause> permuted = find_permuted(failure);
  return permuted ? std::optional(permuted->pattern) : std::nullopt;
}

Diagnosis diagnose_shapes(const Failure& failure) {
  if (auto found = find_order_of_axes(failure)) return only(*found);
  if (auto found = find_reshaped(failure)) return only(*found);
  if (auto found = find_padded(failure)) return only(*found);
  return {};
}

}  // namespace tolera::diagnosis
