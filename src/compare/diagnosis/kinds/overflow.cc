#include <cmath>

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/slice_sums.h"
#include "core/dtypes.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

class Limit {
 public:
  explicit Limit(DType dtype) {
    const FloatFormat format = float_format(dtype);
    has_infinity_ = format.specials == FloatFormat::Specials::kIeee;
    const double half_step = std::ldexp(1.0, std::ilogb(format.largest) - format.mantissa_bits - 1);
    // Noise may take a value near the limit to either side of it.
    may_overflow_ = format.largest * (1 - kMostNoise);
    must_overflow_ = (format.largest + half_step) * (1 + kMostNoise);
  }

  bool has_infinity() const { return has_infinity_; }

  bool fits(double actual, double expected) const {
    if (std::isfinite(actual)) return std::fabs(expected) <= must_overflow_;
    if (std::isnan(expected)) return std::isnan(actual);
    const bool is_the_result = has_infinity_ ? actual == std::copysign(INFINITY, expected) : std::isnan(actual);
    return is_the_result && std::fabs(expected) >= may_overflow_;
  }

 private:
  bool has_infinity_;
  double may_overflow_;
  double must_overflow_;
};

bool fits_everywhere(const Failure& failure, const Limit& limit) {
  return all_tiles(failure, [&](const Box& tile, const double* actual, const double* expected) {
    const int64_t count = element_count(tile.extent);
    for (int64_t i = 0; i < count; ++i) {
      if (!limit.fits(actual[i], expected[i])) return false;
    }
    return true;
  });
}

}  // namespace

std::optional<Pattern> find_overflow(const SampledFailure& failure) {
  const DType stored = failure.actual.layout().dtype;
  if (failure.report.nonfinite_mismatches == 0 || is_integral(stored)) return {};
  if (is_complex(stored) || is_complex(failure.expected.layout().dtype)) return {};
  const Pairs worst = pairs_of(failure.summary.diagnosis.worst);
  // A result may have been widened since it overflowed.
  std::vector<DType> dtypes{failure.precision.value_or(stored)};
  for (const DType narrow : {DType::kF32, DType::kF16}) {
    if (size_of(narrow) < size_of(dtypes.front())) dtypes.push_back(narrow);
  }
  for (const DType dtype : dtypes) {
    const Limit limit(dtype);
    bool has_overflowed = false;
    for (int64_t i = 0; i < worst.size(); ++i) {
      const bool is_lost = !std::isfinite(worst.actual[i]) && std::isfinite(worst.expected[i]);
      has_overflowed = has_overflowed || (is_lost && limit.fits(worst.actual[i], worst.expected[i]));
    }
    if (!has_overflowed || !fits_everywhere(failure, limit)) continue;
    return Pattern{.kind = "overflow",
                   .text = fmt::format("actual is {} just where abs(expected) > {:g}, the largest {}: scale this "
                                       "step down, or run it in a dtype with more range",
                                       limit.has_infinity() ? "infinite" : "NaN", float_format(dtype).largest, dtype),
                   .dtype = dtype};
  }
  return {};
}

}  // namespace tolera::diagnosis
