#include "compare/diagnosis/diagnose.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "compare/diagnosis/claims.h"
#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/levels.h"
#include "compare/diagnosis/place.h"
#include "compare/views/adapted_readers.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

constexpr size_t kListedOfPart = 10;
// The values show the rounding of their own dtype too.
constexpr double kLeastToKnownNoise = 2;

// For causes that resemble each other in smooth or nearly flat data.
template <std::optional<Cause> (*... kRivals)(const SampledFailure&)>
std::optional<Pattern> find_best_of(const SampledFailure& failure) {
  std::optional<Cause> best;
  for (const auto find : {kRivals...}) {
    if (best && best->share_left == 0) break;
    std::optional<Cause> rival = find(failure);
    if (rival && (!best || rival->share_left < kClearlyLess * best->share_left)) best = std::move(rival);
  }
  return pattern_of(best);
}

struct Detector {
  std::optional<Pattern> (*find)(const SampledFailure&);
  // One that fits each slice already covers a fault in some of them, and would fit a small box too easily.
  bool is_tried_in_parts = true;
};

// The first that finds a cause gives it, so the simplest come first.
constexpr Detector kDetectors[] = {
    {find_reinterpreted},
    {find_overflow},
    {[](const SampledFailure& failure) { return find_permuted(failure); }},
    {find_reversed},
    {find_rounded},
    {find_biased},  // within the tolerance, a factor fits a truncating cast too
    {find_best_of<find_scaled, find_offset, find_shifted>},
    {find_reordered},
    {find_shifted_far},  // most orders of a short axis put some slice where such a shift would
    {find_repacked},
    {find_codes_reordered, false},
    {find_best_of<find_slice_scaled, find_slice_offset>, false},
    {find_rotated, false},
    {find_low_rank, false},
};

std::optional<Pattern> find_cause(const SampledFailure& failure) {
  for (const Detector& detector : kDetectors) {
    if (failure.is_a_part && !detector.is_tried_in_parts) continue;
    if (std::optional<Pattern> cause = detector.find(failure)) return cause;
  }
  return {};
}

SampledFailure sample_failure(const Failure& failure, const MismatchSummary& summary) {
  std::vector<Element> listed = failure.report.first;
  for (const Element& worst : summary.diagnosis.worst) {
    if (std::ranges::find(listed, worst.index, &Element::index) == listed.end()) listed.push_back(worst);
  }
  Sample sample(failure.actual, failure.expected, indices_of(listed));
  Pairs finite = sample.pairs().finite();
  return {failure, summary, std::move(listed), std::move(sample), std::move(finite), Resolution::of_dtypes(failure)};
}

// Weights that were dequantised to plain floats have a noise that only their values tell of.
Failure with_shown_rounding(Failure failure, const Dims& worst) {
  if (failure.has_baseline || failure.is_encoded || !failure.is_real() || failure.noise == 0) return failure;
  if (const double shown = rounding_shown_by(failure, worst); shown > kLeastToKnownNoise * failure.noise) {
    failure.noise = shown;
    failure.is_encoded = true;
  }
  return failure;
}

// Treats a box as a tensor of its own. The largest errors of a sample stand for its mismatches, which spares a pass.
std::optional<Pattern> find_cause_in(const Box& box, const SampledFailure& whole) {
  const SlicedReader actual(whole.actual, box);
  const SlicedReader expected(whole.expected, box);
  const Sample sample = sample_of(whole, box);
  std::vector<std::pair<double, size_t>> gaps;
  for (int64_t i = 0; i < sample.pairs().size(); ++i) {
    const double gap = std::fabs(sample.pairs().actual[i] - sample.pairs().expected[i]);
    if (gap > 0) gaps.emplace_back(gap, i);
  }
  if (gaps.empty()) return {};
  std::ranges::sort(gaps, std::greater());
  gaps.resize(std::min(gaps.size(), kListedOfPart));

  TensorReport report = whole.report;
  report.elements = element_count(box.extent);
  report.mismatches = std::min(report.mismatches, report.elements);
  if (report.figures.rmse) *report.figures.rmse *= std::sqrt(1.0 * whole.report.elements / report.elements);
  report.first.clear();
  const std::vector<Dims> indices = sample.indices();
  for (const auto& [gap, i] : gaps) {
    report.first.push_back({indices[i], number_at(actual, indices[i]), number_at(expected, indices[i])});
  }
  MismatchSummary summary{.one_wrong_value = false, .diagnosis = {.worst = report.first}};
  for (const int64_t size : box.extent) summary.axes.push_back({.first = 0, .last = size - 1, .period = 1});
  const Failure part{actual,          expected,           report,           whole.progress, whole.noise,
                     whole.precision, whole.has_baseline, whole.is_encoded, nullptr,        true};
  return find_cause(sample_failure(part, summary));
}

// A reordering may leave the ends of an axis in place, and the mismatches then fall short of the part that it takes.
Box with_whole_axes(Box box, const Dims& shape) {
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (2 * box.extent[axis] <= shape[axis]) continue;
    box.origin[axis] = 0;
    box.extent[axis] = shape[axis];
  }
  return box;
}

// One cause that holds in each of the boxes. Its text speaks of the first.
std::optional<Pattern> find_partial_cause(const std::vector<Box>& boxes, const SampledFailure& failure) {
  const auto keys_of = [](const Pattern& p) {
    return std::tie(p.kind, p.axis, p.axes, p.by, p.factor, p.value, p.dtype);
  };
  std::optional<Pattern> first;
  for (const Box& box : boxes) {
    Box part = with_whole_axes(box, failure.shape());
    const bool is_new = part.extent != box.extent && part.extent != failure.shape();
    std::optional<Pattern> own = is_new ? find_cause_in(part, failure) : std::nullopt;
    if (!own) own = find_cause_in(part = box, failure);
    if (!own || (first && keys_of(*own) != keys_of(*first))) return {};
    if (first) continue;
    first = own;
    if (boxes.size() == 1) first->ranges = ranges_of(part);
    first->text = fmt::format("within {}{}, {}", slices_text(part, failure.shape(), true),
                              boxes.size() > 1 ? " and likewise the other boxes" : "", own->text);
  }
  return first;
}

// The place and the value of the mismatches, or else the place with a cause that holds in it.
Diagnosis look_at_places(const SampledFailure& failure, bool seeks_cause, Scope scope) {
  const bool has_one_value = failure.summary.one_wrong_value;
  const bool is_constant = is_constant_by_itself(failure);
  Places places = find_places(failure, is_constant, scope == Scope::kPlaces || failure.mismatches_stand_out());
  if (seeks_cause && places.cover && !has_one_value) {
    const std::optional<Pattern> cause = find_partial_cause(places.cover->boxes, failure);
    if (cause) return {{*cause, pattern_of(*places.cover, failure)}};
  }
  const bool has_a_place = !places.patterns.empty();
  if (is_constant || (has_one_value && has_a_place)) places.patterns.push_back(constant_pattern(failure, has_a_place));
  return {places.patterns};
}

// For a fault that is too near the noise for its single errors to stand out.
Pattern region_beyond_noise(const Pattern::Ranges& ranges, const Dims& shape) {
  Box box;
  for (const auto& [begin, end] : ranges) {
    box.origin.push_back(begin);
    box.extent.push_back(end - begin);
  }
  return {.kind = "region", .text = "beyond the noise, the error lies in " + slices_text(box, shape), .ranges = ranges};
}

}  // namespace

Diagnosis diagnose(const Failure& failure, Scope scope) {
  const MismatchSummary summary = summarise_mismatches(failure);
  const SampledFailure sampled =
      sample_failure(with_shown_rounding(failure, summary.diagnosis.worst.front().index), summary);
  Diagnosis found = summary.diagnosis;
  if (const auto cause = scope == Scope::kPlaces ? std::nullopt : find_cause(sampled)) found.patterns = {*cause};
  const auto part = has_cause(found) ? std::exchange(found.patterns.front().ranges, {}) : std::nullopt;
  if (lacks_a_place(found))
    take_places(look_at_places(sampled, yields_to_a_part(found), scope), failure.shape(), found);
  if (part && !has_place(found)) take_places({{region_beyond_noise(*part, failure.shape())}}, failure.shape(), found);
  if (failure.report.nonfinite_mismatches == failure.report.mismatches) {
    found.patterns.push_back(
        {.kind = "nonfinite", .text = "every mismatch involves NaN or Inf; the finite values agree"});
  }
  return found;
}

}  // namespace tolera::diagnosis
