#include <atomic>
#include <cmath>

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "core/layout.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// Whether actual is lost just where expected is too large for the dtype. Any limit between the values that were kept
// and those that were lost fits that, so unless the dtype `is_known`, both must come within a factor of 2 of its own.
bool overflows(const SampledFailure& failure, DType dtype, bool is_known) {
  const FloatFormat format = float_format(dtype);
  const double half_step = std::ldexp(1.0, std::ilogb(format.largest) - format.mantissa_bits - 1);
  // Noise may take a value near the limit to either side of it.
  const double may_overflow = format.largest * (1 - kMostNoise);
  const double must_overflow = (format.largest + half_step) * (1 + kMostNoise);
  const auto fits = [&](double actual, double expected) {
    if (std::isfinite(actual)) return std::fabs(expected) <= must_overflow;
    if (std::isnan(expected)) return std::isnan(actual);
    const bool has_infinity = format.specials == FloatFormat::Specials::kIeee;
    const bool is_the_result = has_infinity ? actual == std::copysign(INFINITY, expected) : std::isnan(actual);
    return is_the_result && std::fabs(expected) >= may_overflow;
  };
  const auto has_overflowed = [&](const Element& own) {
    const double actual = to_double(own.actual);
    return !std::isfinite(actual) && std::isfinite(to_double(own.expected)) && fits(actual, to_double(own.expected));
  };
  if (std::ranges::none_of(failure.summary.diagnosis.worst, has_overflowed)) return false;

  std::atomic<bool> kept_near_limit = is_known;
  std::atomic<bool> lost_near_limit = is_known;
  const auto tile_fits = [&](const Box& tile, const double* actual, const double* expected) {
    for (int64_t i = element_count(tile.extent) - 1; i >= 0; --i) {
      if (!fits(actual[i], expected[i])) return false;
      const double share_of_limit = std::fabs(expected[i]) / format.largest;
      std::atomic<bool>& is_near = std::isfinite(actual[i]) ? kept_near_limit : lost_near_limit;
      if (!is_near && share_of_limit >= 0.5 && share_of_limit <= 2) is_near = true;
    }
    return true;
  };
  return all_values(failure, tile_fits) && kept_near_limit && lost_near_limit;
}

}  // namespace

std::optional<Pattern> find_overflow(const SampledFailure& failure) {
  const DType stored = failure.actual.layout().dtype;
  if (failure.report.nonfinite_mismatches == 0 || is_integral(stored) || !failure.is_real()) return {};
  const DType own = failure.precision.value_or(stored);
  // A result may have been widened since it overflowed, and may then still have just the digits of the narrow dtype.
  const double epsilon_in_use = failure.dtypes.as_used_by({failure.finite.actual, failure.finite.actual}).epsilon();
  for (const DType dtype : {own, DType::kF32, DType::kF16}) {
    if (dtype != own && size_of(dtype) >= size_of(own)) continue;
    const bool shows_in_digits = epsilon_in_use == epsilon_of(dtype) && epsilon_in_use > failure.dtypes.epsilon();
    if (!overflows(failure, dtype, dtype == own || shows_in_digits)) continue;
    const FloatFormat format = float_format(dtype);
    const std::string text = fmt::format(
        "actual is {} just where abs(expected) > {:g}, the largest {}: scale this step down, or run it in a dtype "
        "with more range",
        format.specials == FloatFormat::Specials::kIeee ? "infinite" : "NaN", format.largest, dtype);
    return Pattern{.kind = "overflow", .text = text, .dtype = dtype};
  }
  return {};
}

}  // namespace tolera::diagnosis
