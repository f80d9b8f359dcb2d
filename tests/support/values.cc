#include "support/values.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <map>

namespace tolera::test {
namespace {

using enum DType;

struct Format {
  int fraction_bits;
  int bias;
  Real largest;
};

Format format_of(DType dtype) {
  switch (part_of(dtype)) {
    case kF8E4M3FN:
      return {3, 7, 448};
    case kF8E4M3FNUZ:
      return {3, 8, 240};
    case kF8E5M2:
      return {2, 15, 57344};
    case kF8E5M2FNUZ:
      return {2, 16, 57344};
    case kF8E8M0:
      return {0, 128, 0x1p127L};  // it has no subnormals, so code 0 is already a power of two
    case kF16:
      return {10, 15, 65504};
    case kBF16:
      return {7, 127, 0xffp120L};
    case kF32:
      return {23, 127, FLT_MAX};
    default:
      return {52, 1023, DBL_MAX};
  }
}

bool is_signed(DType dtype) { return dtype == kI8 || dtype == kI16 || dtype == kI32 || dtype == kI64; }
bool has_one_zero(DType dtype) { return dtype == kF8E4M3FNUZ || dtype == kF8E5M2FNUZ; }
bool has_infinity(DType dtype) { return size_of(dtype) > 1 || dtype == kF8E5M2; }
uint64_t sign_bit(DType dtype) { return uint64_t{1} << (8 * size_of(dtype) - 1); }

Real integer_from_bits(uint64_t bits, DType dtype) {
  const uint64_t sign = sign_bit(dtype);
  const Real top = (bits & sign) == 0 ? 0 : static_cast<Real>(sign);
  return static_cast<Real>(bits & (sign - 1)) + (is_signed(dtype) ? -top : top);
}

Real small_float_from_bits(uint64_t bits, DType dtype) {
  if (dtype == kF8E8M0) return bits == 255 ? kNaN : std::ldexp(1.0L, static_cast<int>(bits) - 127);
  if (has_one_zero(dtype) && bits == 128) return kNaN;
  const Format format = format_of(dtype);
  const int exponent = static_cast<int>(bits % sign_bit(dtype) >> format.fraction_bits);
  const Real fraction = std::ldexp(static_cast<Real>(bits % (1U << format.fraction_bits)), -format.fraction_bits);
  Real size = exponent == 0 ? std::ldexp(fraction, 1 - format.bias) : std::ldexp(1 + fraction, exponent - format.bias);
  if (size > format.largest) size = fraction == 0 && has_infinity(dtype) ? kInf : kNaN;
  return bits >= sign_bit(dtype) ? -size : size;
}

// By bit pattern. The values without a sign come first, in ascending order, and then the NaNs.
const std::vector<Real>& values_of_small_float(DType dtype) {
  static const auto tables = [] {
    std::map<DType, std::vector<Real>> all;
    for (const DType own : {kF8E4M3FN, kF8E4M3FNUZ, kF8E5M2, kF8E5M2FNUZ, kF8E8M0, kF16, kBF16}) {
      for (uint64_t bits = 0; bits < 2 * sign_bit(own); ++bits) all[own].push_back(small_float_from_bits(bits, own));
    }
    return all;
  }();
  return tables.at(dtype);
}

uint64_t bits_of_small_float(Real x, DType dtype) {
  if (std::isnan(x)) return has_one_zero(dtype) ? 128 : 2 * sign_bit(dtype) - 1;
  const std::vector<Real>& values = values_of_small_float(dtype);
  const auto end = dtype == kF8E8M0 ? values.end() : values.begin() + sign_bit(dtype);
  return (std::lower_bound(values.begin(), end, std::fabs(x)) - values.begin()) |
         (std::signbit(x) ? sign_bit(dtype) : 0);
}

Real round_real(Real x, DType dtype) {
  if (dtype == kF64) return static_cast<double>(x);
  if (dtype == kF32) return static_cast<float>(x);
  if (is_whole(dtype)) return std::isnan(x) ? 0 : std::clamp(std::trunc(x), lowest(dtype), largest(dtype)) + 0;
  if (std::isnan(x) || (dtype == kF8E8M0 && x < 0)) return kNaN;
  const Real step = std::isinf(x) ? 1 : spacing(x, dtype);
  const Real rounded = std::rint(x / step) * step;
  if (dtype == kF8E4M3FN) return std::clamp(rounded, -largest(dtype), largest(dtype));
  if (std::fabs(rounded) > largest(dtype)) return has_infinity(dtype) ? std::copysign(kInf, x) : kNaN;
  if (dtype == kF8E8M0) return std::max(rounded, lowest(dtype));
  return has_one_zero(dtype) ? rounded + 0 : rounded;
}

template <class T>
T read(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
void write(T value, void* address) {
  std::memcpy(address, &value, sizeof value);
}

}  // namespace

Kind kind_of(DType dtype) {
  if (dtype == kBool) return Kind::kBoolean;
  return dtype <= kU64 ? Kind::kInteger : dtype <= kF64 ? Kind::kFloat : Kind::kComplexFloat;
}

const std::vector<DType>& every_dtype() {
  static const std::vector<DType> dtypes = {kBool,   kI8,  kI16,  kI32,      kI64,        kU8,     kU16,
                                            kU32,    kU64, kF16,  kF8E4M3FN, kF8E4M3FNUZ, kF8E5M2, kF8E5M2FNUZ,
                                            kF8E8M0, kF32, kBF16, kF64,      kC64,        kC128};
  return dtypes;
}

DType part_of(DType dtype) { return dtype == kC64 ? kF32 : dtype == kC128 ? kF64 : dtype; }

Real largest(DType dtype) {
  if (dtype == kBool) return 1;
  if (!is_whole(dtype)) return format_of(dtype).largest;
  return static_cast<Real>(sign_bit(dtype)) * (is_signed(dtype) ? 1 : 2) - 1;
}

Real lowest(DType dtype) {
  if (is_whole(dtype)) return is_signed(dtype) ? -largest(dtype) - 1 : 0;
  return dtype == kF8E8M0 ? 0x1p-127L : -largest(dtype);
}

Real spacing(Real x, DType dtype) {
  if (is_whole(dtype)) return 1;
  const Format format = format_of(dtype);
  return std::ldexp(1.0L, std::max(x == 0 ? -9999 : std::ilogb(x), 1 - format.bias) - format.fraction_bits);
}

Value decode(DType dtype, const void* address) {
  if (dtype == kF32) return read<float>(address);
  if (dtype == kF64) return read<double>(address);
  if (dtype == kC64) return read<std::complex<float>>(address);
  if (dtype == kC128) return read<std::complex<double>>(address);
  uint64_t bits = 0;
  std::memcpy(&bits, address, size_of(dtype));
  if (dtype == kBool) return bits == 0 ? 0 : 1;
  return is_whole(dtype) ? integer_from_bits(bits, dtype) : values_of_small_float(dtype)[bits];
}

void encode(Value value, DType dtype, void* address) {
  if (dtype == kF32) return write(static_cast<float>(value.real()), address);
  if (dtype == kF64) return write(static_cast<double>(value.real()), address);
  if (dtype == kC64) return write(std::complex<float>(value), address);
  if (dtype == kC128) return write(std::complex<double>(value), address);
  value = round_to(value, dtype);
  const uint64_t bits = is_whole(dtype) ? twos_complement(value) : bits_of_small_float(value.real(), dtype);
  std::memcpy(address, &bits, size_of(dtype));
}

Value round_to(Value value, DType dtype) {
  if (dtype == kBool) return value == Value() ? 0 : 1;
  const DType part = part_of(dtype);
  return {round_real(value.real(), part), part == dtype ? 0 : round_real(value.imag(), part)};
}

Value cast(Value value, DType from, DType to) {
  if (is_whole(from) && kind_of(to) == Kind::kInteger) return integer_from_bits(twos_complement(value), to);
  return round_to(value, to);
}

uint64_t twos_complement(Value integer) {
  const auto size = static_cast<uint64_t>(std::fabs(integer.real()));
  return integer.real() < 0 ? 0 - size : size;
}

bool is_nan(Value value) { return std::isnan(value.real()) || std::isnan(value.imag()); }
bool is_finite(Value value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

bool is_identical(Value a, Value b) {
  const auto same = [](Real x, Real y) {
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
  };
  return same(a.real(), b.real()) && same(a.imag(), b.imag());
}

Value value_of(const Number& number) {
  return std::visit([](auto own) { return Value(own); }, number);
}

Scalar scalar_of(Value value, DType dtype) {
  if (dtype == kU64) return {twos_complement(value), dtype};
  if (is_whole(dtype)) return {static_cast<int64_t>(value.real()), dtype};
  if (kind_of(dtype) == Kind::kFloat) return {static_cast<double>(value.real()), dtype};
  return {std::complex<double>(value), dtype};
}

std::string text_of(Value value) {
  char text[80];
  std::snprintf(text, sizeof text, value.imag() == 0 ? "%.20Lg" : "%.20Lg%+.20Lgj", value.real(), value.imag());
  return text;
}

}  // namespace tolera::test
