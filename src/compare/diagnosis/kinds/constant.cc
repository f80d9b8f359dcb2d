#include <algorithm>
#include <cmath>

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// Where the other values vary and most come through nearly unchanged, as after a ReLU, noise seldom wipes one out.
// Three such hits are then enough.
constexpr double kBitsAmongKeptValues = 5;
constexpr double kMostGapOfKeptValue = 1.0 / 16;

// An error of this share of a mismatch is of the same order.
constexpr double kLikeError = 0.25;

double share_of(const std::vector<double>& values, double value) {
  const auto count = static_cast<double>(std::count(values.begin(), values.end(), value));
  return count / static_cast<double>(std::max<size_t>(values.size(), 1));
}

int64_t count_distinct(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return std::unique(values.begin(), values.end()) - values.begin();
}

// Among a few values, a loose tolerance lets every confusion pass but one.
bool lets_like_errors_pass(const SampledFailure& failure, double value) {
  const Element& mismatch = failure.summary.diagnosis.worst.front();
  const double own_gap = std::abs(complex_of(mismatch.actual) - complex_of(mismatch.expected));
  for (int64_t i = 0; i < failure.finite.size(); ++i) {
    const double actual = failure.finite.actual[i];
    const double gap = std::fabs(actual - failure.finite.expected[i]);
    if (actual != value && gap > failure.dtypes.step_at(actual) / 2 && gap > kLikeError * own_gap) return true;
  }
  return false;
}

// The most that one hit of the value can prove, given how common it is and how few others there are.
double most_bits_for(const SampledFailure& failure, double value) {
  const Criterion& criterion = failure.report.criterion;
  const Pairs& pairs = failure.finite;
  std::vector<double> passing;
  int64_t other_values = 0;
  int64_t others_kept = 0;
  for (int64_t i = 0; i < pairs.size(); ++i) {
    const double gap = std::fabs(pairs.actual[i] - pairs.expected[i]);
    const double size = std::fabs(pairs.expected[i]);
    if (gap <= criterion.atol + criterion.rtol * size) passing.push_back(pairs.actual[i]);
    if (pairs.expected[i] == value || size == 0) continue;
    ++other_values;
    others_kept += gap <= kMostGapOfKeptValue * size ? 1 : 0;
  }
  const double share = std::max(share_of(pairs.expected, value), share_of(passing, value));
  const int64_t distinct = count_distinct(pairs.expected);
  if (share > 0 && 2 * distinct <= pairs.size() && lets_like_errors_pass(failure, value)) return 0;
  // However common the value is, noise takes elements away from it as often as to it.
  const double bits = std::max(-std::log2(share), 1.0);
  const bool has_few_values = 2 * distinct <= other_values;
  if (has_few_values) return value == 0 ? bits : std::min(bits, std::log2(static_cast<double>(distinct + 1)));
  return 2 * others_kept > other_values ? std::max(bits, kBitsAmongKeptValues) : bits;
}

// How unlikely it is, in bits, that a mismatch which is noise has just this value.
double bits_per_mismatch(const SampledFailure& failure, std::complex<double> value) {
  const TensorReport& report = failure.report;
  const Resolution resolution = failure.dtypes.as_used_by(failure.finite);
  const std::complex<double> first_expected = complex_of(failure.listed.front().expected);
  const bool is_in_the_data = share_of(failure.finite.expected, value.real()) > 0;
  double bits = 0;
  bool are_one_neighbour = true;
  for (const Element& mismatch : failure.listed) {
    const std::complex<double> expected = complex_of(mismatch.expected);
    const double gap = std::abs(value - expected);
    const double size = std::max(std::abs(value), std::abs(expected));
    // Noise has to pass the tolerance to count at all, and then mostly stops just beyond it.
    const double excess = gap - report.criterion.atol - report.criterion.rtol * std::abs(expected);
    const double steps = std::isfinite(excess) ? std::max(excess, 0.0) / resolution.step_at(size) : 0;
    const bool is_rounding = std::isfinite(gap) && gap <= failure.dtypes.step_at(size) / 2;
    if (!is_rounding) bits += std::log2(std::max(2 * steps, 2.0)) / static_cast<double>(failure.listed.size());
    are_one_neighbour = are_one_neighbour && expected == first_expected && (steps <= 1 || is_in_the_data);
  }
  bits = std::min(bits, most_bits_for(failure, value.real()));
  // Where nearly all values are alike, as in a sparse mask, nearly all noise takes them to the same neighbour.
  if (are_one_neighbour && report.mismatches < report.elements) {
    bits = std::min(bits, -std::log2(share_of(failure.finite.expected, first_expected.real())));
  }
  return bits;
}

bool is_no_accident(const SampledFailure& failure, std::complex<double> value) {
  if (!std::isfinite(value.real()) || !std::isfinite(value.imag())) return true;
  // Where actual has no other value at all, the elements that agree bear witness too.
  const double share = share_of(failure.finite.expected, value.real());
  const bool is_uniform = share > 0 && share_of(failure.finite.actual, value.real()) == 1;
  if (is_uniform && -std::log2(share) * static_cast<double>(failure.finite.size()) >= kLeastBitsOfEvidence) return true;
  // The first mismatch chooses the value, unless it is the one that would be suspected anyway.
  const int64_t witnesses = failure.report.mismatches - (value == 0.0 ? 0 : 1);
  return witnesses >= 2 && static_cast<double>(witnesses) * bits_per_mismatch(failure, value) >= kLeastBitsOfEvidence;
}

}  // namespace

std::optional<Pattern> find_constant(const SampledFailure& failure, bool have_a_place) {
  if (!failure.summary.one_wrong_value || failure.report.mismatches < 2) return {};
  const Number& value = failure.listed.front().actual;
  if (!have_a_place && !is_no_accident(failure, complex_of(value))) return {};
  const DType dtype = failure.actual.layout().dtype;
  const std::string text = size_of(dtype) <= 4 && !is_integral(dtype)
                               ? fmt::format("{}", static_cast<float>(to_double(value)))
                               : to_string(value);
  return Pattern{
      .kind = "constant",
      .text = fmt::format("every mismatching value is {}{}", text, complex_of(value) == 0.0 ? ": never written?" : ""),
      .value = value};
}

}  // namespace tolera::diagnosis
