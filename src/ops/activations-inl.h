// The functors of activations.h. functor.h tells how this file is included. It needs arithmetic-inl.h before it.

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

struct Relu : ops::Functor<"relu", 1> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    return ln::Select(ln::Lt(x, ln::Splat<V>(0)), ln::Splat<V>(0), x);
  }
};

struct LeakyRelu : ops::FloatFunctor<"leaky_relu", 1> {
  using Attributes = double;
  double negative_slope;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    return ln::Select(ln::Lt(ln::Splat<V>(0), x), x, ln::Mul(x, ln::Splat<V>(negative_slope)));
  }
};

// factor * sigmoid(x). The exponent is never positive, so nothing overflows.
template <class V>
TOLERA_ELEMENT V times_sigmoid(V factor, V x) {
  const V small = ln::Exp(ln::Neg(ln::Abs(x)));
  const V above = ln::Select(ln::Lt(x, ln::Splat<V>(0)), ln::Mul(factor, small), factor);
  return ln::Div(above, ln::Add(small, ln::Splat<V>(1)));
}

struct Sigmoid : ops::FloatFunctor<"sigmoid", 1> {
  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    return times_sigmoid(ln::Splat<V>(1), x);
  }
};

// Below this, an activation that vanishes has reached zero in every dtype. It stands in for -Inf, which would give NaN.
inline constexpr double kFarBelowZero = -1500;

struct Silu : ops::FloatFunctor<"silu", 1> {
  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    const V usual = times_sigmoid(x, x);
    // Where exp(x) is subnormal, it has lost digits that the product still has.
    const auto is_tail = ln::Lt(x, ln::Splat<V>(sizeof(ln::LaneOf<V>) == 4 ? -87 : -708));
    if (!ln::Any<V>(is_tail)) return usual;
    const V finite = Maximum()(x, ln::Splat<V>(kFarBelowZero));
    const V root = ln::Exp(ln::Mul(finite, ln::Splat<V>(0.5)));
    return ln::Select(is_tail, ln::Mul(ln::Mul(finite, root), root), usual);
  }
};

struct Swiglu : ops::FloatFunctor<"swiglu", 2> {
  template <class V>
  TOLERA_ELEMENT V operator()(V gate, V x) const {
    return ln::Mul(Silu()(gate), x);
  }
};

struct Clamp : ops::Functor<"clamp", 3> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT V operator()(V x, V low, V high) const {
    return Minimum()(Maximum()(x, low), high);
  }
};

struct Hardsigmoid : ops::FloatFunctor<"hardsigmoid", 1> {
  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    const V six = ln::Splat<V>(6);
    return ln::Div(Clamp()(ln::Add(x, ln::Splat<V>(3)), ln::Splat<V>(0), six), six);
  }
};

struct Hardswish : ops::FloatFunctor<"hardswish", 1> {
  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    return ln::Mul(Maximum()(x, ln::Splat<V>(kFarBelowZero)), Hardsigmoid()(x));
  }
};

struct Gelu : ops::FloatFunctor<"gelu", 1> {
  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    const V tail = ln::NormalTail(ln::Abs(x));
    return ln::Select(ln::Lt(x, ln::Splat<V>(0)), ln::Neg(tail), ln::Sub(x, tail));
  }
};

struct GeluByTanh : ops::WideFunctor<"gelu_by_tanh", 1> {
  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    // (1 + tanh(z)) / 2 is sigmoid(2 * z), which does not cancel.
    constexpr double kLinear = 2 * M_2_SQRTPI * M_SQRT1_2;
    const V slope = ln::MulAdd(ln::Mul(x, x), ln::Splat<V>(kLinear * 0.044715), ln::Splat<V>(kLinear));
    return times_sigmoid(Maximum()(x, ln::Splat<V>(kFarBelowZero)), ln::Mul(x, slope));
  }
};

struct Elu : ops::WideFunctor<"elu", 1> {
  struct Attributes {
    double alpha;
    double scale;
    double input_scale;
  } attributes;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    const V curve = ln::Expm1(ln::Mul(x, ln::Splat<V>(attributes.input_scale)));
    const V below = ln::Mul(curve, ln::Splat<V>(attributes.alpha * attributes.scale));
    return ln::Select(ln::Lt(ln::Splat<V>(0), x), ln::Mul(x, ln::Splat<V>(attributes.scale)), below);
  }
};

struct Softplus : ops::WideFunctor<"softplus", 1> {
  struct Attributes {
    double beta;
    double threshold;
  } attributes;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    const V beta = ln::Splat<V>(attributes.beta);
    const V scaled = ln::Mul(x, beta);
    const V soft = ln::Add(Relu()(scaled), ln::Log1p(ln::Exp(ln::Neg(ln::Abs(scaled)))));
    return ln::Select(ln::Lt(ln::Splat<V>(attributes.threshold), scaled), x, ln::Div(soft, beta));
  }
};

struct Threshold : ops::Functor<"threshold", 3> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT V operator()(V x, V threshold, V value) const {
    return ln::Select(ln::Lt(threshold, x), x, value);
  }
};

struct Heaviside : ops::Functor<"heaviside", 2> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT V operator()(V x, V at_zero) const {
    const V zero = ln::Splat<V>(0);
    const V step = ln::Select(ln::Lt(zero, x), ln::Splat<V>(1), ln::Select(ln::IsNaN(x), x, zero));
    return ln::Select(ln::Eq(x, zero), at_zero, step);
  }
};

using ActivationFunctors = ops::TypeList<Relu, LeakyRelu, Sigmoid, Silu, Swiglu, Clamp, Hardsigmoid, Hardswish, Gelu,
                                         GeluByTanh, Elu, Softplus, Threshold, Heaviside>;

}  // namespace tolera::TOLERA_LANES
