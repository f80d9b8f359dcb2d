// The functions of one real number by their definitions, in the type T.
#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "ops/families.h"

namespace tolera::test {

template <class T>
T logistic(T x) {
  return 1 / (1 + std::exp(-x));
}

// The limit at -Inf is -0.
template <class T>
T times_share(T x, T share) {
  return std::isinf(x) && x < 0 ? -T{0} : x * share;
}

template <class T>
T hard_share(T x) {
  return std::isnan(x) ? x : std::clamp<T>((x + 3) / 6, 0, 1);
}

template <class T>
T gelu_by_erf(T x) {
  return times_share(x, std::erfc(-x / std::numbers::sqrt2_v<T>) / 2);
}

template <class T>
T gelu_by_tanh(T x) {
  const T z = std::sqrt(2 / std::numbers::pi_v<T>) * (x + static_cast<T>(0.044715) * x * x * x);
  return times_share(x, z > -1 ? (1 + std::tanh(z)) / 2 : std::exp(z) / (2 * std::cosh(std::max<T>(z, -700))));
}

template <class T>
T cardinal_sine(T x) {
  T turn = std::remainder(x, T{2});
  if (std::fabs(turn) > 0.5) turn = std::copysign(T{1}, turn) - turn;
  return x == 0 ? 1 : std::sin(std::numbers::pi_v<T> * turn) / (std::numbers::pi_v<T> * x);
}

template <class T>
struct RealFunction {
  const ops::OpDef& op;
  T (*reference)(T);
  int mode = -1;  // of an operator that has one
};

template <class T>
std::vector<RealFunction<T>> real_functions() {
  return {
      {ops::kExp, [](T x) { return std::exp(x); }},
      {ops::kExp2, [](T x) { return std::exp2(x); }},
      {ops::kExpm1, [](T x) { return std::expm1(x); }},
      {ops::kLog, [](T x) { return std::log(x); }},
      {ops::kLog2, [](T x) { return std::log2(x); }},
      {ops::kLog10, [](T x) { return std::log10(x); }},
      {ops::kLog1p, [](T x) { return std::log1p(x); }},
      {ops::kSin, [](T x) { return std::sin(x); }},
      {ops::kCos, [](T x) { return std::cos(x); }},
      {ops::kTan, [](T x) { return std::tan(x); }},
      {ops::kAsin, [](T x) { return std::asin(x); }},
      {ops::kAcos, [](T x) { return std::acos(x); }},
      {ops::kAtan, [](T x) { return std::atan(x); }},
      {ops::kSinh, [](T x) { return std::sinh(x); }},
      {ops::kCosh, [](T x) { return std::cosh(x); }},
      {ops::kTanh, [](T x) { return std::tanh(x); }},
      {ops::kAsinh, [](T x) { return std::asinh(x); }},
      {ops::kAcosh, [](T x) { return std::acosh(x); }},
      {ops::kAtanh, [](T x) { return std::atanh(x); }},
      {ops::kSinc, cardinal_sine},
      {ops::kSigmoid, logistic},
      {ops::kSilu, [](T x) { return times_share(x, logistic(x)); }},
      {ops::kHardsigmoid, hard_share},
      {ops::kHardswish, [](T x) { return times_share(x, hard_share(x)); }},
      {ops::kGelu, gelu_by_erf, 0},
      {ops::kGelu, gelu_by_tanh, 1},
  };
}

}  // namespace tolera::test
