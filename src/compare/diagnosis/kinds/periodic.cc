#include <algorithm>
#include <cmath>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/place.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// Some elements of a faulty lane agree by luck.
constexpr double kLeastPeriodFill = 0.25;

int64_t slots_of(const Spread::Axis& axis) { return axis.period == 0 ? 1 : (axis.last - axis.first) / axis.period + 1; }

std::optional<Pattern> period_along(const SampledFailure& failure, int number) {
  const TensorReport& report = failure.report;
  const Spread::Axis& axis = failure.summary.axes[number];
  const int64_t size = failure.shape()[number];
  // Any two indices have a period; they show one only if it leaves room for no third.
  const bool repeats = slots_of(axis) > 2 || (axis.first < axis.period && axis.last + axis.period >= size);
  if (axis.period < 2 || !repeats) return {};
  const int64_t part = report.elements / size * ceil_div(size, axis.period);
  if (!is_no_accident(part, report.mismatches, 2 * std::log(axis.period), report.elements)) return {};
  const std::string indices = slots_of(axis) == 2
                                  ? fmt::format("{} and {}", axis.first, axis.last)
                                  : fmt::format("{} to {} in steps of {}", axis.first, axis.last, axis.period);
  return Pattern{.kind = "periodic",
                 .text = fmt::format("along axis {}, only the indices {} mismatch", number, indices),
                 .axis = number,
                 .period = axis.period,
                 .phase = axis.first % axis.period};
}

}  // namespace

std::vector<Pattern> find_periodic(const SampledFailure& failure) {
  const std::vector<Spread::Axis>& axes = failure.summary.axes;
  double lattice = 1;
  for (const Spread::Axis& axis : axes) lattice *= static_cast<double>(slots_of(axis));
  if (failure.report.mismatches < kLeastPeriodFill * lattice) return {};

  std::vector<Pattern> patterns;
  for (int number = 0; number < std::ssize(axes); ++number) {
    if (const std::optional<Pattern> pattern = period_along(failure, number)) patterns.push_back(*pattern);
  }
  const auto is_on_lattice = [&](const Dims& index) {
    const auto is_in_step = [](int64_t i, const Spread::Axis& axis) {
      return axis.period < 2 || (i - axis.first) % axis.period == 0;
    };
    return std::equal(index.begin(), index.end(), axes.begin(), is_in_step);
  };
  if (patterns.empty() || !stands_out(failure, is_on_lattice)) return {};
  return patterns;
}

}  // namespace tolera::diagnosis
