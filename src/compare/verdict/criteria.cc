#include "compare/verdict/criteria.h"

#include <bit>
#include <cmath>
#include <utility>

#include "core/dtypes.h"
#include "core/fail.h"

namespace tolera {
namespace {

// As {rtol, atol}.
std::pair<double, double> default_tolerances(std::optional<DType> coarser) {
  if (!coarser || coarser == DType::kF8E8M0) return {0, 0};
  switch (*coarser) {
    case DType::kF64:
      return {1e-7, 1e-7};
    case DType::kF32:
      return {1.3e-6, 1e-5};
    case DType::kF16:
      return {1e-3, 1e-5};
    case DType::kBF16:
      return {1.6e-2, 1e-5};
    default:
      const FloatFormat format = float_format(*coarser);
      return {std::ldexp(1.0, -format.mantissa_bits), std::ldexp(1.0, format.min_exponent - format.mantissa_bits)};
  }
}

}  // namespace

void check_options(const CompareOptions& options) {
  for (const auto& [name, value] : {std::pair("rtol", options.rtol), std::pair("atol", options.atol)}) {
    // The sign bit, because a thread that flushes subnormals takes a tiny negative number for 0.
    if (value && (std::isnan(*value) || (std::signbit(*value) && std::bit_cast<uint64_t>(*value) << 1 != 0))) {
      fail(ErrorKind::kValue, "{} is {}; a tolerance must be at least 0", name, *value);
    }
  }
  const char* chosen = nullptr;
  for (const auto& [name, given] :
       {std::pair(options.rtol ? "rtol" : "atol", options.rtol || options.atol), std::pair("exact", options.exact),
        std::pair("max_ulp", options.max_ulp.has_value()), std::pair("rounded", options.rounded)}) {
    if (given && chosen != nullptr)
      fail(ErrorKind::kValue, "{} and {} are different criteria: choose one", chosen, name);
    if (given) chosen = name;
  }
  if (options.max_mismatch && options.max_mismatch_percent) {
    fail(ErrorKind::kValue, "give max_mismatch as a count or as a percentage, not both");
  }
  if (options.max_mismatch.value_or(0) < 0) {
    fail(ErrorKind::kValue, "max_mismatch is {}; it must be at least 0", *options.max_mismatch);
  }
  if (const double percent = options.max_mismatch_percent.value_or(0); !(percent >= 0 && percent <= 100)) {
    fail(ErrorKind::kValue, "max_mismatch is {}%; it must be from 0% to 100%", percent);
  }
}

Criterion criterion_for(const CompareOptions& options, DType actual, DType expected) {
  Criterion criterion{.equal_nan = options.equal_nan};
  if (options.max_ulp) {
    criterion.kind = Criterion::Kind::kUlp;
    criterion.max_ulp = *options.max_ulp;
  } else if (options.rounded) {
    criterion.kind = Criterion::Kind::kRounded;
  } else if (options.exact || options.rtol || options.atol) {
    criterion.rtol = std::fabs(options.rtol.value_or(0));
    criterion.atol = std::fabs(options.atol.value_or(0));
  } else {
    std::tie(criterion.rtol, criterion.atol) = default_tolerances(coarser_float(actual, expected));
  }
  return criterion;
}

int64_t allowed_mismatches(const CompareOptions& options, int64_t elements) {
  if (!options.max_mismatch_percent) return options.max_mismatch.value_or(0);
  // 0.3% of 1000 is 3, although the double nearest to 0.3 lies just below it.
  return static_cast<int64_t>(
      std::min<long double>(*options.max_mismatch_percent * (1 + 0x1p-52L) * elements / 100, elements));
}

}  // namespace tolera
