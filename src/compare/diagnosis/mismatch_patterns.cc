#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "compare/diagnosis/patterns.h"
#include "core/layout.h"
#include "core/number.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// Some elements of a faulty part agree by luck, above all where the expected values are zero.
constexpr double kLeastRegionFill = 0.4;
constexpr double kLeastPeriodicFill = 0.25;
// One wrong value throughout has already ruled out noise, so a smaller or thinner box is then worth naming.
constexpr double kLeastConstantRegionFill = 0.25;
constexpr double kConstantRegionChanceLimit = 5e-3;

double bounding_volume(const Findings& findings) {
  double volume = 1;
  for (const Spread::Axis& axis : findings.axes) volume *= static_cast<double>(axis.last - axis.first + 1);
  return volume;
}

// That `mismatches` positions drawn at random all fall in a part of the tensor. The first few settle it.
double chance_of_falling_in(double part, const TensorReport& report) {
  double chance = 1;
  for (int64_t i = 0; i < std::min<int64_t>(report.mismatches, 256); ++i) chance *= (part - i) / (report.elements - i);
  return chance;
}

void add_periodic(const Suspect& suspect, const Findings& findings, std::vector<Pattern>& patterns) {
  const TensorReport& report = suspect.report;
  const auto slots_of = [](const Spread::Axis& axis) {
    return axis.period == 0 ? 1 : (axis.last - axis.first) / axis.period + 1;
  };
  double lattice = 1;
  for (const Spread::Axis& axis : findings.axes) lattice *= static_cast<double>(slots_of(axis));
  if (report.mismatches < kLeastPeriodicFill * lattice) return;

  for (int k = 0; k < suspect.shape().size(); ++k) {
    const Spread::Axis& axis = findings.axes[k];
    const int64_t size = suspect.shape()[k];
    // Any two indices have a period; they show one only if it leaves room for no third.
    const bool repeats = slots_of(axis) > 2 || (axis.first < axis.period && axis.last + axis.period >= size);
    if (axis.period < 2 || !repeats) continue;
    const int64_t part = report.elements / size * ceil_div(size, axis.period);
    if (chance_of_falling_in(static_cast<double>(part), report) * axis.period * axis.period > kChanceLimit) continue;
    const std::string indices = slots_of(axis) == 2
                                    ? fmt::format("{} and {}", axis.first, axis.last)
                                    : fmt::format("{} to {} in steps of {}", axis.first, axis.last, axis.period);
    patterns.push_back({Pattern::Periodic{k, axis.period, axis.first % axis.period},
                        fmt::format("along axis {}, only the indices {} mismatch", k, indices)});
  }
}

std::optional<Pattern> region(const Suspect& suspect, const Findings& findings, bool is_constant) {
  const TensorReport& report = suspect.report;
  const double volume = bounding_volume(findings);
  const double least_fill = is_constant ? kLeastConstantRegionFill : kLeastRegionFill;
  if (report.mismatches < 2 || report.mismatches < least_fill * volume || 2 * volume > report.elements) return {};

  Pattern::Region box;
  std::vector<std::string> slices;
  double placements = 1;
  for (int k = 0; k < suspect.shape().size(); ++k) {
    const int64_t size = suspect.shape()[k];
    const int64_t begin = findings.axes[k].first;
    const int64_t end = findings.axes[k].last + 1;
    const bool whole = end - begin == size;
    box.ranges.push_back({begin, end});
    slices.push_back(whole ? ":" : end - begin == 1 ? fmt::format("{}", begin) : fmt::format("{}:{}", begin, end));
    placements *= whole ? 1 : begin == 0 || end == size ? 2 : static_cast<double>(size - (end - begin) + 1);
  }
  if (placements * chance_of_falling_in(volume, report) > (is_constant ? kConstantRegionChanceLimit : kChanceLimit))
    return {};
  return Pattern{std::move(box), fmt::format("all mismatches lie in [{}]", fmt::join(slices, ", "))};
}

std::optional<Pattern> constant(const Suspect& suspect, const Findings& findings) {
  const Number& value = suspect.report.first.front().actual;
  const DType dtype = suspect.actual.layout().dtype;
  const bool is_zero = std::visit([](auto number) { return number == decltype(number){}; }, value);
  // The fewer values a dtype has, the more often noise hits the same one.
  const bool telling = !is_integral(dtype) && (is_zero || !std::isfinite(to_double(value)));
  const int64_t least = dtype == DType::kBool ? 18 : telling ? 2 : size_of(dtype) == 1 || is_integral(dtype) ? 5 : 3;
  if (!findings.one_wrong_value || suspect.report.mismatches < least) return {};
  const std::string text = size_of(dtype) <= 4 && !is_integral(dtype)
                               ? fmt::format("{}", static_cast<float>(to_double(value)))
                               : to_string(value);
  return Pattern{Pattern::Constant{value},
                 fmt::format("every mismatching value is {}{}", text, is_zero ? ": never written?" : "")};
}

}  // namespace

void add_mismatch_patterns(const Suspect& suspect, const Findings& findings, std::vector<Pattern>& patterns) {
  const size_t before = patterns.size();
  add_periodic(suspect, findings, patterns);
  // A box with regular gaps is better described by its period, unless it also confines the fault to a small part.
  const bool period_suffices = patterns.size() > before && 4 * bounding_volume(findings) > suspect.report.elements;
  const std::optional<Pattern> one_value = constant(suspect, findings);
  if (const auto box = period_suffices ? std::nullopt : region(suspect, findings, one_value.has_value()))
    patterns.push_back(*box);
  if (one_value) patterns.push_back(*one_value);
  if (suspect.report.nonfinite_mismatches == suspect.report.mismatches) {
    patterns.push_back({Pattern::Nonfinite{}, "every mismatch involves NaN or Inf; the finite values agree"});
  }
}

}  // namespace tolera::diagnosis
