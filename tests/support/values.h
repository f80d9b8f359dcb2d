// The reference's own reading, rounding and writing of every dtype. It shares no code with the library.
#pragma once

#include <complex>
#include <limits>
#include <string>
#include <vector>

#include "tolera/scalar.h"

namespace tolera::test {

using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64, "a Real must hold any 64-bit integer");
// Holds an element of any dtype exactly.
using Value = std::complex<Real>;

inline constexpr Real kInf = std::numeric_limits<Real>::infinity();
inline constexpr Real kNaN = std::numeric_limits<Real>::quiet_NaN();

enum class Kind { kBoolean, kInteger, kFloat, kComplexFloat };
Kind kind_of(DType dtype);
inline bool is_whole(DType dtype) { return kind_of(dtype) <= Kind::kInteger; }
const std::vector<DType>& every_dtype();

// Of a complex dtype, these describe one part.
DType part_of(DType dtype);
Real largest(DType dtype);
Real lowest(DType dtype);
// The distance from |x| to the next value away from zero, were there no largest value.
Real spacing(Real x, DType dtype);

Value decode(DType dtype, const void* address);
// Rounds first.
void encode(Value value, DType dtype, void* address);

// To nearest even. An integer dtype truncates and saturates, and takes NaN as 0.
Value round_to(Value value, DType dtype);
// The Cast operator: as round_to, except that an integer wraps into a narrower one.
Value cast(Value value, DType from, DType to);
uint64_t twos_complement(Value integer);

bool is_nan(Value value);
bool is_finite(Value value);
// Unlike ==, it tells -0 from +0 and takes NaN for NaN.
bool is_identical(Value a, Value b);

Value value_of(const Number& number);
Scalar scalar_of(Value value, DType dtype);
std::string text_of(Value value);

}  // namespace tolera::test
