#include "compare/verdict/figures.h"

#include <algorithm>
#include <cmath>

#include "core/dtypes.h"
#include "core/layout.h"

namespace tolera {
namespace {

Number whole_number(long double value) {
  if (value < 0x1p63L) return static_cast<int64_t>(value);
  return value < 0x1p64L ? Number(static_cast<uint64_t>(value)) : Number(static_cast<double>(value));
}

double rounded_up(long double value) {
  const auto nearest = static_cast<double>(value);
  return nearest < value ? std::nextafter(nearest, INFINITY) : nearest;
}

}  // namespace

Element element_of(const tally::Sample& sample, const Dims& shape) {
  return {unravel(sample.position, shape), sample.actual, sample.expected};
}

void record_figures(const tally::Tally& tally, TensorReport& report) {
  const Dims& shape = report.actual->shape;
  report.elements = tally.elements;
  report.mismatches = tally.mismatches;
  report.nonfinite_mismatches = tally.nonfinite_mismatches;
  report.actual->nan = tally.actual_nan;
  report.actual->inf = tally.actual_inf;
  report.expected->nan = tally.expected_nan;
  report.expected->inf = tally.expected_inf;
  for (const tally::Sample& sample : tally.first) report.first.push_back(element_of(sample, shape));

  const int64_t finite = tally.elements - tally.nonfinite;
  if (finite == 0) return;
  Figures& figures = report.figures;
  const bool integers = is_integral(report.actual->dtype) && is_integral(report.expected->dtype);
  const long double gap = tally.max_gap.value;
  figures.max_abs = {integers ? whole_number(gap) : static_cast<double>(gap), element_of(tally.max_gap.at, shape)};
  if (tally.max_ratio.exists()) {
    figures.max_rel = {static_cast<double>(tally.max_ratio.value), element_of(tally.max_ratio.at, shape)};
  }
  figures.max_ulp = whole_number(tally.max_steps);
  figures.mean_abs = static_cast<double>(tally.gap_sum / finite);
  figures.rmse = static_cast<double>(std::sqrt(tally.gap_squares / finite));
  figures.rel_l2 =
      tally.gap_squares == 0 ? 0 : static_cast<double>(std::sqrt(tally.gap_squares / tally.expected_squares));
  if (tally.actual_squares > 0 && tally.expected_squares > 0) {
    const long double cosine = tally.products / std::sqrt(tally.actual_squares * tally.expected_squares);
    figures.cosine = static_cast<double>(std::clamp(cosine, -1.0L, 1.0L));
  }
  if (tally.expected_squares > 0) {
    figures.sqnr_db = static_cast<double>(10 * std::log10(tally.expected_squares / tally.gap_squares));
  }
  figures.expected_rms = static_cast<double>(std::sqrt(tally.expected_squares / finite));
  figures.passing_atol = rounded_up(tally.max_excess);
}

}  // namespace tolera
