#include "core/dtypes.h"

#include <algorithm>

#include "core/fail.h"

namespace tolera {
namespace {

// The short name, then NumPy's and PyTorch's.
constexpr std::array<std::string_view, 4> kNames[kDTypeCount] = {
    {"bool", "bool_"},
    {"i8", "int8"},
    {"i16", "int16", "short"},
    {"i32", "int32"},
    {"i64", "int64", "long"},
    {"u8", "uint8"},
    {"u16", "uint16"},
    {"u32", "uint32"},
    {"u64", "uint64"},
    {"f8e4m3fn", "float8_e4m3fn"},
    {"f8e4m3fnuz", "float8_e4m3fnuz"},
    {"f8e5m2", "float8_e5m2"},
    {"f8e5m2fnuz", "float8_e5m2fnuz"},
    {"f8e8m0", "float8_e8m0fnu", "float8_e8m0"},
    {"f16", "float16", "half"},
    {"bf16", "bfloat16"},
    {"f32", "float32", "single"},
    {"f64", "float64", "double"},
    {"c64", "complex64", "csingle"},
    {"c128", "complex128", "cdouble"},
};

bool is_signed_integer(DType dtype) { return (kIntegers - DType::kU8).contains(dtype); }

int magnitude_bits(DType integral) {
  return integral == DType::kBool ? 1 : 8 * size_of(integral) - (is_signed_integer(integral) ? 1 : 0);
}

}  // namespace

std::string_view name_of(DType dtype) { return kNames[static_cast<int>(dtype)][0]; }

std::optional<DType> dtype_named(std::string_view name) {
  for (const DType dtype : kAllDTypes.members()) {
    const auto& spellings = kNames[static_cast<int>(dtype)];
    if (!name.empty() && std::find(spellings.begin(), spellings.end(), name) != spellings.end()) return dtype;
  }
  return std::nullopt;
}

DType parse_dtype(std::string_view name) {
  std::string lower = lower_case(name);
  for (const std::string_view module : {"torch.", "numpy.", "np."}) {
    if (lower.starts_with(module)) lower.erase(0, module.size());
  }
  if (const auto dtype = dtype_named(lower)) return *dtype;
  if (lower == "float" || lower == "int") {
    fail(ErrorKind::kValue, "dtype '{0}' has 32 bits in PyTorch and 64 in NumPy: write {1}32 or {1}64", name, lower[0]);
  }
  fail(ErrorKind::kValue, "unknown dtype '{}'; known: {}", name, to_string(kAllDTypes));
}

std::vector<DType> DTypeSet::members() const {
  std::vector<DType> dtypes;
  for (int i = 0; i < kDTypeCount; ++i) {
    if (contains(static_cast<DType>(i))) dtypes.push_back(static_cast<DType>(i));
  }
  return dtypes;
}

std::string to_string(DTypeSet set) {
  std::string text;
  for (const DType dtype : set.members()) text.append(text.empty() ? "" : " ").append(name_of(dtype));
  return text;
}

bool holds_exactly(DType wide, DType narrow) {
  if (wide == narrow) return true;
  if (is_integral(wide)) {
    return is_integral(narrow) && magnitude_bits(wide) >= magnitude_bits(narrow) &&
           (is_signed_integer(wide) || !is_signed_integer(narrow));
  }
  // The 8-bit floats differ in their special values, so none holds another.
  if (kFloat8s.contains(wide) || (is_complex(narrow) && !is_complex(wide))) return false;
  const FloatFormat to = float_format(wide);
  if (is_integral(narrow)) return magnitude_bits(narrow) <= to.mantissa_bits + 1;
  const FloatFormat from = float_format(narrow);
  return from.mantissa_bits <= to.mantissa_bits && from.largest <= to.largest &&
         from.min_exponent - from.mantissa_bits >= to.min_exponent - to.mantissa_bits;
}

std::optional<DType> coarser_float(DType a, DType b) {
  if (is_integral(a) && is_integral(b)) return std::nullopt;
  if (is_integral(a) || is_integral(b)) return real_dtype(is_integral(a) ? b : a);
  const auto fineness = [](DType dtype) {
    return std::pair(float_format(dtype).mantissa_bits, -float_format(dtype).min_exponent);
  };
  return real_dtype(fineness(b) < fineness(a) ? b : a);
}

}  // namespace tolera
