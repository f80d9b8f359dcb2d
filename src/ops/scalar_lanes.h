// The lane vocabulary for one element at a time: the CPU's scalar engine, and CUDA. A mask is a bool.
// Integers wrap, and every function is defined for every input.
#pragma once

#include <cmath>

#include "core/elements.h"
#include "ops/complex_math.h"

namespace tolera::scalar_lanes::ln {

template <class T>
using Vec = T;
template <class V>
using LaneOf = V;
template <class T>
inline constexpr int kLanes = 1;
inline constexpr bool kIsVector = false;

// Signed overflow is undefined, so integers take their arithmetic from an unsigned type.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

template <class V, class T>
TOLERA_ELEMENT V Splat(T value) {
  return convert<V>(value);
}

template <class Lane, class Stored>
TOLERA_ELEMENT Lane Load(const void* array, int64_t index) {
  return convert<Lane>(load_element<Stored>(array, index));
}

template <class Stored, class V>
TOLERA_ELEMENT void Store(V value, void* array, int64_t index) {
  store_element(convert<Stored>(value), array, index);
}

template <class V>
TOLERA_ELEMENT void StoreMask(bool mask, void* array, int64_t index) {
  store_element(Bool{mask}, array, index);
}

// clang-format off
TOLERA_ELEMENT bool And(bool a, bool b) { return a && b; }
TOLERA_ELEMENT bool Or(bool a, bool b) { return a || b; }
TOLERA_ELEMENT bool Xor(bool a, bool b) { return a != b; }
TOLERA_ELEMENT bool Not(bool a) { return !a; }
TOLERA_ELEMENT bool AndNot(bool not_this, bool but_this) { return !not_this && but_this; }
template <class V> TOLERA_ELEMENT bool Any(bool mask) { return mask; }
template <class V> TOLERA_ELEMENT bool All(bool mask) { return mask; }
template <class V> TOLERA_ELEMENT int64_t Count(bool mask) { return mask ? 1 : 0; }
template <class V> TOLERA_ELEMENT V FirstLane(V a) { return a; }
template <class V> TOLERA_ELEMENT V Select(bool mask, V yes, V no) { return mask ? yes : no; }

template <class V> TOLERA_ELEMENT bool Eq(V a, V b) { return a == b; }
template <class V> TOLERA_ELEMENT bool Lt(V a, V b) { return a < b; }
template <class V> TOLERA_ELEMENT bool Le(V a, V b) { return a <= b; }
template <class V> TOLERA_ELEMENT bool IsNaN(V a) { return !Eq(a, a); }
template <class V> TOLERA_ELEMENT bool IsFinite(V a) { return std::isfinite(a); }

template <class V> TOLERA_ELEMENT V Add(V a, V b) { return static_cast<V>(Wrapping<V>(a) + Wrapping<V>(b)); }
template <class V> TOLERA_ELEMENT V Sub(V a, V b) { return static_cast<V>(Wrapping<V>(a) - Wrapping<V>(b)); }
template <class V> TOLERA_ELEMENT V Mul(V a, V b) { return static_cast<V>(Wrapping<V>(a) * Wrapping<V>(b)); }
template <class V> TOLERA_ELEMENT V Div(V a, V b) { return a / b; }
template <class V> TOLERA_ELEMENT V Neg(V a) { return static_cast<V>(-Wrapping<V>(a)); }
template <class V> TOLERA_ELEMENT V Sqrt(V a) { return std::sqrt(a); }
// Rounds once.
template <class V> TOLERA_ELEMENT V FusedMulAdd(V a, V b, V c) { return std::fma(a, b, c); }
// Rounds once or twice, whichever is faster.
template <class V> TOLERA_ELEMENT V MulAdd(V a, V b, V c) { return a * b + c; }
template <class V> TOLERA_ELEMENT double ToDouble(V a) { return static_cast<double>(a); }

template <class T> TOLERA_ELEMENT bool Eq(Complex<T> a, Complex<T> b) { return a.real == b.real && a.imag == b.imag; }
template <class T> TOLERA_ELEMENT Complex<T> Add(Complex<T> a, Complex<T> b) { return {a.real + b.real, a.imag + b.imag}; }
template <class T> TOLERA_ELEMENT Complex<T> Sub(Complex<T> a, Complex<T> b) { return {a.real - b.real, a.imag - b.imag}; }
template <class T> TOLERA_ELEMENT Complex<T> Neg(Complex<T> a) { return {-a.real, -a.imag}; }
template <class T> TOLERA_ELEMENT T Abs(Complex<T> a) { return static_cast<T>(std::hypot(double{a.real}, double{a.imag})); }
template <class T> TOLERA_ELEMENT bool IsFinite(Complex<T> a) { return IsFinite(a.real) && IsFinite(a.imag); }
// clang-format on

template <class V>
TOLERA_ELEMENT V Abs(V a) {
  if constexpr (std::is_floating_point_v<V>) {
    return std::fabs(a);
  } else if constexpr (std::is_unsigned_v<V>) {
    return a;
  } else {
    return a < 0 ? Neg(a) : a;
  }
}

template <class T>
TOLERA_ELEMENT Complex<T> Mul(Complex<T> a, Complex<T> b) {
  return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

template <class T>
TOLERA_ELEMENT Complex<T> Div(Complex<T> a, Complex<T> b) {
  return convert<Complex<T>>(ops::complex_divide(convert<C128>(a), convert<C128>(b)));
}

template <class T>
TOLERA_ELEMENT Complex<T> Sqrt(Complex<T> a) {
  return convert<Complex<T>>(ops::complex_sqrt(convert<C128>(a)));
}

// A mask of doubles as a mask for V, which has as many lanes.
template <class V>
TOLERA_ELEMENT bool MaskFor(bool mask) {
  return mask;
}

// Applies a predicate on lanes of doubles to lanes of f32 or i32.
template <class Predicate, class V>
TOLERA_ELEMENT bool InDoubles(const Predicate& predicate, V a, V b) {
  return predicate(ToDouble(a), ToDouble(b));
}

// Applies a predicate on single elements to each lane.
template <class Predicate, class A, class B>
TOLERA_ELEMENT bool PerLane(const Predicate& predicate, A a, B b) {
  return predicate(a, b);
}

}  // namespace tolera::scalar_lanes::ln
