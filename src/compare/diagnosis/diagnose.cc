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

using FindCause = std::optional<Cause> (*)(const Case&);

std::optional<Cause> best_of(std::initializer_list<FindCause> kinds, const Case& known) {
  std::optional<Cause> best;
  for (const FindCause find : kinds) {
    if (best && best->share_left == 0) break;
    std::optional<Cause> rival = find(known);
    if (rival && (!best || rival->share_left < kClearlyLess * best->share_left)) best = std::move(rival);
  }
  return best;
}

Diagnosis only(Pattern pattern) { return {.patterns = {std::move(pattern)}}; }
Diagnosis only(FurtherPattern pattern) { return {.further_patterns = {std::move(pattern)}}; }

// The simpler a cause, the earlier it is tried: those that fit no number, then one number, then one for each slice.
Diagnosis simplest_cause(const Case& known) {
  if (auto found = find_reinterpreted(known)) return only(*found);
  if (auto found = find_overflow(known)) return only(*found);
  if (auto found = find_permuted(known.suspect)) return only(found->pattern);
  if (auto found = find_reversed(known)) return only(*found);
  const std::optional<Cause> fitted = best_of({find_rounded, find_scaled, find_offset, find_shifted}, known);
  const auto* const scaled = fitted ? std::get_if<Pattern::Scaled>(&fitted->pattern.kind) : nullptr;
  if (fitted && scaled == nullptr) return only(fitted->pattern);
  // Within the tolerance, one factor also fits a truncating cast, and factors that are nearly alike.
  if (auto found = find_biased(known)) return only(*found);
  if (auto found = fitted ? std::nullopt : find_reordered(known)) return only(*found);
  if (auto found = find_slice_scaled(known, scaled != nullptr ? scaled->factor : 1)) return only(*found);
  if (fitted) return only(fitted->pattern);
  if (auto found = find_rotated(known)) return only(*found);
  return {};
}

// None if the bounding box, or the periods, already say all that boxes could.
std::optional<FurtherPattern> finer_boxes(const Case& known, const std::vector<Pattern>& periods, bool is_constant,
                                          bool allows_strays) {
  Dims slots = bounding_box(known).extent;
  for (const Pattern& pattern : periods) {
    const auto& periodic = std::get<Pattern::Periodic>(pattern.kind);
    slots[periodic.axis] = ceil_div(slots[periodic.axis], periodic.period);
  }
  const TensorReport& report = known.suspect.report;
  const auto volume = static_cast<double>(element_count(slots));
  if (report.mismatches >= kFull * volume && (!periods.empty() || 2 * volume <= report.elements)) return {};
  std::optional<FurtherPattern> found = find_boxes(known, is_constant, allows_strays);
  if (!found || periods.empty()) return found;
  return volume_of(found->boxes) <= kClearlyLess * volume ? found : std::nullopt;
}

Diagnosis describe_mismatches(const Case& known, bool allows_strays) {
  Diagnosis found{.patterns = find_periodic(known)};
  std::optional<Pattern> constant = find_constant(known, false);
  const std::optional<FurtherPattern> boxes = finer_boxes(known, found.patterns, constant.has_value(), allows_strays);
  if (boxes && boxes->boxes.size() > 1) {
    found = only(*boxes);
  } else {
    // A box with regular gaps is better described by its period, unless it also confines the fault to a small part.
    const bool box_is_small = 4 * element_count(bounding_box(known).extent) <= known.suspect.report.elements;
    if (found.patterns.empty() || box_is_small) {
      if (const auto region = find_region(known, constant.has_value())) found.patterns.push_back(*region);
    }
    const bool is_region = boxes && 2 * volume_of(boxes->boxes) <= known.suspect.report.elements;
    if (found.patterns.empty() && is_region) found = only(Pattern{Pattern::Region{boxes->boxes[0]}, boxes->text});
  }
  if (!constant && has_place(found)) constant = find_constant(known, true);
  if (constant) found.patterns.push_back(*constant);
  return found;
}

Case open_case(const Suspect& suspect, const Findings& findings) {
  std::vector<Element> listed = suspect.report.first;
  for (const Element& worst : findings.diagnosis.worst) {
    const auto is_the_same = [&](const Element& other) { return other.index == worst.index; };
    if (std::none_of(listed.begin(), listed.end(), is_the_same)) listed.push_back(worst);
  }
  Sample sample(suspect.actual, suspect.expected, indices_of(listed));
  Pairs finite = sample.pairs().finite();
  return {suspect, findings, std::move(listed), std::move(sample), std::move(finite), Grain::of_dtypes(suspect)};
}

}  // namespace

Diagnosis diagnose(const Suspect& suspect, Scope scope) {
  Findings findings = take_second_look(suspect);
  const Case known = open_case(suspect, findings);
  Diagnosis found = scope == Scope::kPlaces ? Diagnosis() : simplest_cause(known);
  if (scope != Scope::kCauses) {
    Diagnosis places = lacks_a_place(found) ? describe_mismatches(known, scope == Scope::kPlaces) : Diagnosis();
    if (const std::optional<Pattern> nonfinite = find_nonfinite(known)) places.patterns.push_back(*nonfinite);
    take_places(std::move(places), found);
  }
  findings.diagnosis.patterns = std::move(found.patterns);
  findings.diagnosis.further_patterns = std::move(found.further_patterns);
  return std::move(findings.diagnosis);
}

bool may_be_related(const Dims& actual, const Dims& expected) {
  if (element_count(actual) == 0 || element_count(expected) == 0) return false;
  return actual.size() == expected.size() || element_count(actual) == element_count(expected);
}

std::optional<Pattern> find_order_of_axes(const Suspect& suspect) {
  const Dims& own = suspect.actual.layout().shape;
  if (!std::is_permutation(own.begin(), own.end(), suspect.shape().begin(), suspect.shape().end())) return {};
  const std::optional<Cause> permuted = find_permuted(suspect);
  return permuted ? std::optional(permuted->pattern) : std::nullopt;
}

Diagnosis diagnose_shapes(const Suspect& suspect) {
  if (auto found = find_order_of_axes(suspect)) return only(*found);
  if (auto found = find_reshaped(suspect)) return only(*found);
  if (auto found = find_padded(suspect)) return only(*found);
  return {};
}

}  // namespace tolera::diagnosis
