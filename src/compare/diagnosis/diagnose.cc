#include "compare/diagnosis/diagnose.h"

#include <algorithm>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/place.h"

namespace tolera::diagnosis {
namespace {

using FindCause = std::optional<Cause> (*)(const Case&);

// Simplest first: those that fit no number, then those that fit one, then one that leaves an edge unexplained.
constexpr FindCause kCauses[] = {
    [](const Case& known) { return find_permuted(known.suspect); },
    find_rounded,
    find_scaled,
    find_offset,
    find_shifted,
};

// A later cause takes the place of an earlier one only if it leaves less of the error than sampling could account for.
constexpr double kClearlyLess = 0.9;

std::optional<Cause> simplest_cause(const Case& known) {
  std::optional<Cause> best;
  for (const FindCause find : kCauses) {
    if (best && best->share_left == 0) break;
    std::optional<Cause> rival = find(known);
    if (rival && (!best || rival->share_left < kClearlyLess * best->share_left)) best = std::move(rival);
  }
  return best;
}

std::vector<Pattern> describe_mismatches(const Case& known) {
  std::vector<Pattern> patterns = find_periodic(known);
  std::optional<Pattern> constant = find_constant(known, false);
  // A box with regular gaps is better described by its period, unless it also confines the fault to a small part.
  const bool box_is_small = 4 * element_count(bounding_box(known).extent) <= known.suspect.report.elements;
  if (patterns.empty() || box_is_small) {
    if (const std::optional<Pattern> region = find_region(known, constant.has_value())) patterns.push_back(*region);
  }
  if (!constant && !patterns.empty()) constant = find_constant(known, true);
  if (constant) patterns.push_back(*constant);
  return patterns;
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

Diagnosis diagnose(const Suspect& suspect) {
  if (suspect.report.first.empty()) {
    const std::optional<Cause> permuted = find_permuted(suspect);
    return permuted ? Diagnosis{.patterns = {permuted->pattern}} : Diagnosis{};
  }
  Findings findings = take_second_look(suspect);
  const Case known = open_case(suspect, findings);
  // Under a cause, where the mismatches lie only tells where the data let it exceed the tolerance.
  const std::optional<Cause> cause = simplest_cause(known);
  std::vector<Pattern> patterns = cause ? std::vector{cause->pattern} : describe_mismatches(known);
  if (const std::optional<Pattern> nonfinite = find_nonfinite(known)) patterns.push_back(*nonfinite);
  findings.diagnosis.patterns = std::move(patterns);
  return std::move(findings.diagnosis);
}

}  // namespace tolera::diagnosis
