// Element-wise functions against their definitions. Each test bears the name of its operator.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "ops/families.h"
#include "ops/real_functions.h"
#include "support/samples.h"

namespace tolera::test {
namespace {

using enum DType;

using Rule = std::optional<Typing>;

constexpr Real kUlps = 4;

void sweep_real(const ops::OpDef& op, Sweep::Reference reference) {
  Sweep(op, typing::floating).reference(std::move(reference)).max_ulp(kUlps).briefly().run();
}

void sweep_listed(const ops::OpDef& op) {
  for (const RealFunction<Real>& function : real_functions<Real>()) {
    if (&function.op == &op) sweep_real(op, [&](const Point& p) { return function.reference(p.x[0].real()); });
  }
}

// clang-format off
TEST(Sweep, exp) { sweep_listed(ops::kExp); }
TEST(Sweep, exp2) { sweep_listed(ops::kExp2); }
TEST(Sweep, expm1) { sweep_listed(ops::kExpm1); }
TEST(Sweep, log) { sweep_listed(ops::kLog); }
TEST(Sweep, log2) { sweep_listed(ops::kLog2); }
TEST(Sweep, log10) { sweep_listed(ops::kLog10); }
TEST(Sweep, log1p) { sweep_listed(ops::kLog1p); }
TEST(Sweep, sin) { sweep_listed(ops::kSin); }
TEST(Sweep, cos) { sweep_listed(ops::kCos); }
TEST(Sweep, tan) { sweep_listed(ops::kTan); }
TEST(Sweep, asin) { sweep_listed(ops::kAsin); }
TEST(Sweep, acos) { sweep_listed(ops::kAcos); }
TEST(Sweep, atan) { sweep_listed(ops::kAtan); }
TEST(Sweep, sinh) { sweep_listed(ops::kSinh); }
TEST(Sweep, cosh) { sweep_listed(ops::kCosh); }
TEST(Sweep, tanh) { sweep_listed(ops::kTanh); }
TEST(Sweep, asinh) { sweep_listed(ops::kAsinh); }
TEST(Sweep, acosh) { sweep_listed(ops::kAcosh); }
TEST(Sweep, atanh) { sweep_listed(ops::kAtanh); }
TEST(Sweep, sigmoid) { sweep_listed(ops::kSigmoid); }
TEST(Sweep, silu) { sweep_listed(ops::kSilu); }
TEST(Sweep, hardsigmoid) { sweep_listed(ops::kHardsigmoid); }
TEST(Sweep, hardswish) { sweep_listed(ops::kHardswish); }
// clang-format on

TEST(Sweep, sinc) {
  sweep_real(ops::kSinc, [](const Point& p) {
    const Real value = cardinal_sine(p.x[0].real());
    return value == 0 ? Expected::any_zero(0) : value;
  });
}

// In f64, the rounding of an exponent's argument shows in the result, times that argument.
Expected through_exponent(const Point& p, Real value, Real argument) {
  if (p.result != kF64 || !std::isnormal(value) || !std::isfinite(argument)) return value;
  const Real size = std::fabs(argument);
  return {Value(value), (4 * size + 4) * spacing(value, kF64)};
}

TEST(Sweep, gelu) {
  sweep_real(ops::kGelu, [](const Point& p) {
    const Real x = p.x[0].real();
    const Real below = std::min<Real>(x, 0);
    return p.attributes[0] == 0 ? through_exponent(p, gelu_by_erf(x), below * below)
                                : through_exponent(p, gelu_by_tanh(x), below * below * below);
  });
}

TEST(Sweep, leaky_relu) {
  sweep_real(ops::kLeakyRelu,
             [](const Point& p) { return p.x[0].real() > 0 ? p.x[0].real() : p.x[0].real() * p.attributes[0]; });
}

// Beyond this, a product with a wild attribute may leave the range of f64 halfway.
bool is_extreme(Real x) { return std::isfinite(x) && x != 0 && std::fabs(std::log10(std::fabs(x))) > 200; }

TEST(Sweep, elu) {
  sweep_real(ops::kElu, [](const Point& p) -> Expected {
    const auto [alpha, scale, input_scale, unused] = p.attributes;
    const Real x = p.x[0].real();
    if (x > 0) return x * scale;
    if (is_extreme(x) || x * input_scale > 700) return Expected::anything();
    return through_exponent(p, Real{alpha} * scale * std::expm1(x * input_scale), std::max<Real>(x * input_scale, 0));
  });
}

TEST(Sweep, softplus) {
  sweep_real(ops::kSoftplus, [](const Point& p) -> Expected {
    const Real x = p.x[0].real();
    const Real beta = p.attributes[0];
    if (beta * x > p.attributes[1]) return x;
    if (is_extreme(x) || beta * x < -700) return Expected::anything();
    return through_exponent(p, (beta * x > 100 ? beta * x : std::log1p(std::exp(beta * x))) / beta,
                            std::min<Real>(beta * x, 0));
  });
}

void sweep_closed(const ops::OpDef& op, Real (*function)(Real)) {
  Sweep(op, typing::unchanged).reference(function).briefly().run();
}

// clang-format off
TEST(Sweep, floor) { sweep_closed(ops::kFloor, [](Real x) { return std::floor(x); }); }
TEST(Sweep, ceil) { sweep_closed(ops::kCeil, [](Real x) { return std::ceil(x); }); }
TEST(Sweep, trunc) { sweep_closed(ops::kTrunc, [](Real x) { return std::trunc(x); }); }
TEST(Sweep, sign) { sweep_closed(ops::kSign, [](Real x) { return std::isnan(x) ? x : Real(x > 0) - Real(x < 0); }); }
TEST(Sweep, relu) { sweep_closed(ops::kRelu, [](Real x) { return x < 0 ? 0 : x; }); }
// clang-format on

TEST(Sweep, signbit) {
  const auto is_set = [](const Point& p) {
    return is_nan(p.x[0]) ? Expected::anything() : Expected(std::signbit(p.x[0].real()));
  };
  Sweep(ops::kSignbit, typing::stored_to_bool).reference(is_set).briefly().run();
}

TEST(Sweep, real) {
  const auto types = [](const Signature& call) { return Rule(Typing{part_of(call.inputs[0].dtype)}); };
  Sweep(ops::kReal, types).reference([](const Point& p) { return p.x[0].real(); }).briefly().run();
}

// To 64 bits, from which the sweep wraps it on to the result's dtype.
Real wrapped_whole(__int128 value) { return static_cast<Real>(static_cast<int64_t>(value)); }

TEST(Sweep, round) {
  const auto rounded = [](const Point& p) -> Expected {
    const Real x = p.x[0].real();
    const double decimals = p.attributes[0];
    const Real scale = std::pow(10.0L, std::fabs(decimals));
    if (is_whole(p.result)) {
      if (decimals >= 0) return x;
      return wrapped_whole(static_cast<__int128>(x) - static_cast<__int128>(std::remainder(x, scale)));
    }
    const auto as_defined = [&](auto value) {
      const auto factor = static_cast<decltype(value)>(scale);
      const auto whole = std::nearbyint(decimals >= 0 ? value * factor : value / factor);
      return !std::isfinite(whole) ? value : decimals >= 0 ? whole / factor : whole * factor;
    };
    return p.result == kF64 ? Real{as_defined(static_cast<double>(x))} : Real{as_defined(static_cast<float>(x))};
  };
  Sweep(ops::kRound, typing::unchanged).reference(rounded).briefly().run();
}

// Functions of two numbers

Rule floating_pair(const Signature& call) {
  const Rule rule = typing::arithmetic(call);
  if (rule && call.out == kF64) return Typing{kF64, kF64};
  return rule && is_whole(rule->result) ? Typing{kF32, kF32} : rule;
}

void sweep_pair(const ops::OpDef& op, TypeRule types, const std::function<Expected(const Point&, Real, Real)>& function,
                Real ulps = 0) {
  const auto reference = [&](const Point& p) { return function(p, p.x[0].real(), p.x[1].real()); };
  Sweep(op, types).reference(reference).max_ulp(ulps).briefly().run();
}

TEST(Sweep, atan2) {
  sweep_pair(
      ops::kAtan2, floating_pair, [](const Point&, Real y, Real x) { return std::atan2(y, x); }, kUlps);
}

void sweep_log_of_sum(const ops::OpDef& op, Real log_of_base) {
  const auto reference = [=](const Point& /*point*/, Real a, Real b) -> Expected {
    if (std::isnan(a) || std::isnan(b)) return kNaN;
    const Real larger = std::max(a, b);
    if (std::isinf(larger)) return larger;
    const Real rest = std::log1p(std::exp(-std::fabs(a - b) * log_of_base)) / log_of_base;
    // The two terms are f64, and may cancel.
    return {Value(larger + rest), 0x1p-50 * (std::fabs(larger) + 1)};
  };
  sweep_pair(op, floating_pair, reference, 1);
}

TEST(Sweep, logaddexp) { sweep_log_of_sum(ops::kLogaddexp, 1); }
TEST(Sweep, logaddexp2) { sweep_log_of_sum(ops::kLogaddexp2, std::log(2.0L)); }

Expected power(const Point& p, Real base, Real exponent) {
  if (!is_whole(p.result)) {
    // glibc's powl gets an infinity to the power -2^63 wrong.
    const Real value = std::isinf(base) ? std::pow(static_cast<double>(base), static_cast<double>(exponent))
                                        : std::pow(base, exponent);
    return {Value(value), std::isnormal(value) ? kUlps * spacing(value, p.result) : 0};
  }
  if (exponent < 0) return std::fabs(base) == 1 ? std::pow(base, exponent) : 0;
  uint64_t result = 1;
  for (int bit = 63; bit >= 0; --bit)
    result *= result * ((twos_complement(exponent) >> bit & 1) != 0 ? twos_complement(base) : 1);
  return wrapped_whole(result);
}

TEST(Sweep, pow) {
  sweep_pair(
      ops::kPow,
      [](const Signature& call) { return kFloats.contains(call.out) ? floating_pair(call) : typing::arithmetic(call); },
      power);
}

TEST(Sweep, fmod) {
  sweep_pair(ops::kFmod, typing::arithmetic,
             [](const Point& p, Real a, Real b) { return is_whole(p.result) && b == 0 ? 0 : std::fmod(a, b); });
}

Real in_kernel_dtype(const Point& p, Real x) {
  return is_whole(p.result) ? x : round_to(x, p.result == kF64 ? kF64 : kF32).real();
}

TEST(Sweep, remainder) {
  const auto remainder = [](const Point& p, Real a, Real b) -> Expected {
    if (is_whole(p.result) && b == 0) return 0;
    const Real rest = std::fmod(a, b);
    if (rest == 0) return is_whole(p.result) ? 0 : std::copysign(0.0L, b);
    if ((rest < 0) == (b < 0)) return rest;
    return p.result == kF64 ? Real{static_cast<double>(rest) + static_cast<double>(b)} : in_kernel_dtype(p, rest + b);
  };
  sweep_pair(ops::kRemainder, typing::arithmetic, remainder);
}

Expected truncated_quotient(const Point& p, Real a, Real b) {
  if (is_whole(p.result)) return b == 0 ? 0 : wrapped_whole(static_cast<__int128>(a) / static_cast<__int128>(b));
  return std::trunc(p.result == kF64 ? Real{static_cast<double>(a) / static_cast<double>(b)}
                                     : in_kernel_dtype(p, a / b));
}

Expected floored_quotient(const Point& p, Real a, Real b) {
  const Real rest = std::fmod(a, b);
  const int down = rest != 0 && (rest < 0) != (b < 0) ? 1 : 0;
  if (is_whole(p.result)) return b == 0 ? 0 : wrapped_whole(static_cast<__int128>(a) / static_cast<__int128>(b) - down);
  if (b == 0) return a / b;
  const Real whole = std::nearbyint((a - rest) / b) - down;
  // A quotient that fills the dtype's digits is rounded too.
  if (std::isfinite(whole) && spacing(whole, p.result) > 0.1) return {Value(whole), 2 * spacing(whole, p.result)};
  return whole == 0 ? std::copysign(0.0L, a / b) : whole;
}

TEST(Sweep, trunc_divide) { sweep_pair(ops::kTruncDivide, typing::arithmetic, truncated_quotient); }
TEST(Sweep, floor_divide) { sweep_pair(ops::kFloorDivide, typing::arithmetic, floored_quotient); }

TEST(Sweep, gcd) {
  const auto divisor = [](const Point& /*point*/, Real a, Real b) {
    return wrapped_whole(std::gcd(static_cast<uint64_t>(std::fabs(a)), static_cast<uint64_t>(std::fabs(b))));
  };
  sweep_pair(ops::kGcd, typing::promoted, divisor);
}

// Operators with bounds or modes, on inputs of one dtype

// `count` operands that broadcast, of which the last `scalars` are scalars. `rest` follows them.
void check_elements(Sample& sample, DType dtype, int count, int scalars, bool wild,
                    const std::function<Expected(const std::vector<Real>&)>& function,
                    const std::vector<Argument>& rest = {}) {
  const Dims shape = sample.shape(0, 300);
  std::vector<Tensor*> inputs;
  std::vector<Argument> arguments;
  for (int i = 0; i < count; ++i) {
    const bool is_scalar = i >= count - scalars;
    const int rank = i == 0 ? shape.size() : is_scalar ? 0 : sample.random.between(0, shape.size());
    inputs.push_back(sample.input(dtype, last_of(shape, rank), wild));
    arguments.push_back(is_scalar ? Argument(scalar_of(inputs[i]->get(0), dtype)) : inputs[i]);
  }
  arguments.insert(arguments.end(), rest.begin(), rest.end());
  sample.check(arguments, {whole(dtype, shape, [&](const Dims& at) {
                 std::vector<Real> x(count);
                 for (int i = 0; i < count; ++i) x[i] = element_at(*inputs[i], at).real();
                 return function(x);
               })});
}

Expected bounded(Real x, Real low, Real high) {
  if (std::isnan(x) || std::isnan(low) || std::isnan(high)) return kNaN;
  const Real result = std::min(std::max(x, low), high);
  return result == 0 ? Expected::any_zero(0) : result;
}

void sweep_elements(const ops::OpDef& op, int count, int least_scalars,
                    Expected (*function)(const std::vector<Real>&)) {
  for_samples(op, Devices::kAll, [&](Sample& sample) {
    check_elements(sample, sample.dtype(), count, sample.random.between(least_scalars, count - 1),
                   sample.random.one_in(2), function);
  });
}

using Reals = const std::vector<Real>&;

TEST(Sweep, clamp) {
  sweep_elements(ops::kClamp, 3, 0, [](Reals x) { return bounded(x[0], x[1], x[2]); });
  for_samples(ops::kClamp, Devices::kAll, [](Sample& sample) {
    check_elements(sample, sample.dtype(), 2, 1, true, [](Reals x) { return bounded(x[0], x[1], kInf); }, {Argument()});
  });
}

// clang-format off
TEST(Sweep, clamp_min) { sweep_elements(ops::kClampMin, 2, 0, [](Reals x) { return bounded(x[0], x[1], kInf); }); }
TEST(Sweep, clamp_max) { sweep_elements(ops::kClampMax, 2, 0, [](Reals x) { return bounded(x[0], -kInf, x[1]); }); }
TEST(Sweep, threshold) { sweep_elements(ops::kThreshold, 3, 2, [](Reals x) { return Expected(x[0] > x[1] ? x[0] : x[2]); }); }
// clang-format on

TEST(Sweep, heaviside) {
  sweep_elements(ops::kHeaviside, 2, 0, [](Reals x) -> Expected {
    return std::isnan(x[0]) ? x[0] : x[0] == 0 ? x[1] : Real(x[0] > 0);
  });
}

TEST(Sweep, rsub) {
  for_samples(ops::kRsub, Devices::kAll, [](Sample& sample) {
    const DType dtype = sample.random.pick({kI32, kI64, kF16, kF32, kF64});
    const auto difference = [&](Reals x) { return from_terms(x[1] - x[2] * x[0], is_whole(dtype) ? 0 : 100, dtype); };
    check_elements(sample, dtype, 3, sample.random.between(1, 2), false,
                   [&](Reals x) { return is_whole(dtype) ? Expected(difference(x).value) : difference(x); });
  });
}

TEST(Sweep, divide) {
  for_samples(ops::kDivide, Devices::kAll, [](Sample& sample) {
    const std::string_view mode = sample.random.pick<std::string_view>({"none", "trunc", "floor"});
    const Point point{.result = mode == "none" ? kF32 : sample.random.pick({kI64, kF32})};
    const auto quotient = [&](Reals x) -> Expected {
      if (mode == "none") return x[0] / x[1];
      return mode == "trunc" ? truncated_quotient(point, x[0], x[1]) : floored_quotient(point, x[0], x[1]);
    };
    check_elements(sample, point.result, 2, sample.random.between(0, 1), false, quotient, {mode});
  });
}

void sweep_gated(const ops::OpDef& op, Real (*activation)(Real), bool gates_first, const std::vector<Argument>& rest) {
  for_samples(op, Devices::kAll, [&](Sample& sample) {
    const Dims shape = sample.shape(1, 200);
    const int axis = sample.random.between(0, shape.size() - 1);
    Dims doubled = shape;
    doubled[axis] *= 2;
    Tensor* const x = sample.input(sample.dtype(), doubled);
    const auto half = [&](Dims at, bool first) {
      at[axis] += first ? 0 : shape[axis];
      return element_at(*x, at).real();
    };
    const auto near = [&](Real value) {
      return from_terms(value, std::fabs(value), x->dtype(), x->dtype() == kF64 ? 500 : 12);
    };
    std::vector<Whole> results{whole(x->dtype(), shape, [&](const Dims& at) {
      return near(activation(half(at, gates_first)) * half(at, !gates_first));
    })};
    if (&op == &ops::kGeglu)
      results.push_back(
          whole(x->dtype(), shape, [&](const Dims& at) { return near(activation(half(at, gates_first))); }));
    std::vector<Argument> arguments{x, sample.spelled(axis, shape.size())};
    arguments.insert(arguments.end(), rest.begin(), rest.end());
    sample.check(arguments, results);
  });
}

TEST(Sweep, swiglu) {
  sweep_gated(ops::kSwiglu, [](Real x) { return x * logistic(x); }, true, {});
}

TEST(Sweep, geglu) {
  sweep_gated(ops::kGeglu, gelu_by_erf, true, {Scalar(0), Scalar(true)});
  sweep_gated(ops::kGeglu, gelu_by_tanh, false, {Scalar(1), Scalar(false)});
}

}  // namespace
}  // namespace tolera::test
