// Sets and properties of dtypes.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "tolera/dtype.h"

namespace tolera {

inline constexpr int kDTypeCount = static_cast<int>(DType::kC128) + 1;

class DTypeSet {
 public:
  constexpr DTypeSet() = default;
  constexpr DTypeSet(DType dtype) : bits_(uint32_t{1} << static_cast<int>(dtype)) {}
  constexpr DTypeSet(std::initializer_list<DType> dtypes) {
    for (const DType dtype : dtypes) bits_ |= DTypeSet(dtype).bits_;
  }

  constexpr bool contains(DType dtype) const { return (bits_ & DTypeSet(dtype).bits_) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  std::vector<DType> members() const;

  friend constexpr DTypeSet operator|(DTypeSet a, DTypeSet b) { return from_bits(a.bits_ | b.bits_); }
  friend constexpr DTypeSet operator&(DTypeSet a, DTypeSet b) { return from_bits(a.bits_ & b.bits_); }
  friend constexpr DTypeSet operator-(DTypeSet a, DTypeSet b) { return from_bits(a.bits_ & ~b.bits_); }
  friend constexpr bool operator==(DTypeSet a, DTypeSet b) = default;

 private:
  static constexpr DTypeSet from_bits(uint32_t bits) {
    DTypeSet set;
    set.bits_ = bits;
    return set;
  }
  uint32_t bits_ = 0;
};

// "f16 bf16 f32"
std::string to_string(DTypeSet set);

// By any of its spellings, in lower case.
std::optional<DType> dtype_named(std::string_view name);

inline constexpr DTypeSet kBool{DType::kBool};
inline constexpr DTypeSet kIntegers{DType::kI8, DType::kI16, DType::kI32, DType::kI64, DType::kU8};
inline constexpr DTypeSet kWideUnsigned{DType::kU16, DType::kU32, DType::kU64};
inline constexpr DTypeSet kFloat8s{DType::kF8E4M3FN, DType::kF8E4M3FNUZ, DType::kF8E5M2, DType::kF8E5M2FNUZ,
                                   DType::kF8E8M0};
inline constexpr DTypeSet kFloats{DType::kF16, DType::kBF16, DType::kF32, DType::kF64};
inline constexpr DTypeSet kComplex{DType::kC64, DType::kC128};
inline constexpr DTypeSet kAllDTypes = kBool | kIntegers | kWideUnsigned | kFloat8s | kFloats | kComplex;

// Integer or bool.
constexpr bool is_integral(DType dtype) { return (kBool | kIntegers | kWideUnsigned).contains(dtype); }
constexpr bool is_complex(DType dtype) { return kComplex.contains(dtype); }

// The dtype of one part of a complex number; any other dtype is returned as it is.
constexpr DType real_dtype(DType dtype) {
  return dtype == DType::kC64 ? DType::kF32 : dtype == DType::kC128 ? DType::kF64 : dtype;
}

struct FloatFormat {
  enum class Specials : uint8_t {
    kIeee,             // infinities and NaNs fill the top exponent
    kNaNAllOnes,       // no infinity
    kNaNNegativeZero,  // no infinity and no -0
    kPowersOfTwo,      // no sign, zero or infinity; NaN is all ones
  };
  int mantissa_bits;
  int min_exponent;  // of the smallest normal value
  double largest;
  Specials specials = Specials::kIeee;
};

// Of a floating dtype, or of the parts of a complex one.
constexpr FloatFormat float_format(DType dtype) {
  using Specials = FloatFormat::Specials;
  switch (real_dtype(dtype)) {
    case DType::kF8E4M3FN:
      return {3, -6, 448, Specials::kNaNAllOnes};
    case DType::kF8E4M3FNUZ:
      return {3, -7, 240, Specials::kNaNNegativeZero};
    case DType::kF8E5M2:
      return {2, -14, 57344};
    case DType::kF8E5M2FNUZ:
      return {2, -15, 57344, Specials::kNaNNegativeZero};
    case DType::kF8E8M0:
      return {0, -127, 0x1p127, Specials::kPowersOfTwo};
    case DType::kF16:
      return {10, -14, 65504};
    case DType::kBF16:
      return {7, -126, 0x1.fep127};
    case DType::kF32:
      return {23, -126, 0x1.fffffep127};
    default:
      return {52, -1022, 0x1.fffffffffffffp1023};
  }
}

// The spacing of a floating dtype's values at 1.
constexpr double epsilon_of(DType dtype) {
  return 1.0 / static_cast<double>(int64_t{1} << float_format(dtype).mantissa_bits);
}

// Results of such a dtype are summed in f32, and rounded once.
constexpr bool is_low_precision(DType dtype) { return epsilon_of(dtype) > epsilon_of(DType::kF32); }

// True when every value of `narrow` is a value of `wide`.
bool holds_exactly(DType wide, DType narrow);

// The real floating dtype of the pair that has fewer digits; none when both are integral.
std::optional<DType> coarser_float(DType a, DType b);

}  // namespace tolera
