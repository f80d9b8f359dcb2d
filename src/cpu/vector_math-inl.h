// The functions of ops/scalar_math.h on Highway's vectors. Included once per target, like vector_lanes-inl.h. It needs
// ops/scalar_math.h before it, compiled for no particular target.
//
// SLEEF does the work. Only two f32 functions are written out: Exp, which must melt into softmax and the activations,
// and NormalTail, for which SLEEF's erfc is six times too slow.

// SLEEF's header declares only what the whole file is compiled for, so its functions are declared where they are used.
#undef TOLERA_SLEEF_F32
#undef TOLERA_SLEEF_F64
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && HWY_COMPILER_CLANG
// Unless the whole file is compiled for AVX, clang passes wider vectors on the stack, where SLEEF does not look.
#define TOLERA_SLEEF_F32(name, bound) Sleef_##name##f4_##bound##avx2128
#define TOLERA_SLEEF_F64(name, bound) Sleef_##name##d2_##bound##avx2128
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
#define TOLERA_SLEEF_F32(name, bound) Sleef_##name##f16_##bound##avx512f
#define TOLERA_SLEEF_F64(name, bound) Sleef_##name##d8_##bound##avx512f
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
#define TOLERA_SLEEF_F32(name, bound) Sleef_##name##f8_##bound##avx2
#define TOLERA_SLEEF_F64(name, bound) Sleef_##name##d4_##bound##avx2
#elif HWY_ARCH_ARM_A64 && HWY_TARGET < HWY_EMU128
#define TOLERA_SLEEF_F32(name, bound) Sleef_##name##f4_##bound##advsimd
#define TOLERA_SLEEF_F64(name, bound) Sleef_##name##d2_##bound##advsimd
#endif

namespace tolera::HWY_NAMESPACE::ln {

using hn::CopySign;

template <class T, class... Rest>
HWY_INLINE Vec<T> EachLane(double (*function)(double, Rest...), Spilled<T> x, auto... rest) {
  for (int i = 0; i < kLanes<T>; ++i) x.lanes[i] = static_cast<T>(function(x.lanes[i], rest.lanes[i]...));
  return x.vector();
}

template <class V>
using SpilledOf = Spilled<LaneOf<V>>;

#ifdef TOLERA_SLEEF_F32

using hn::Ceil;
using hn::Floor;
using hn::Round;
using hn::Trunc;

template <class T>
using SleefTag = std::conditional_t<HWY_COMPILER_CLANG != 0, hn::Full128<T>, Tag<T>>;
using RawF32 = decltype(hn::Vec<SleefTag<float>>().raw);
using RawF64 = decltype(hn::Vec<SleefTag<double>>().raw);

template <auto kFunction, class V, class... Rest>
HWY_INLINE V CallSleef(V x, Rest... rest) {
  if constexpr (sizeof(V) == sizeof(RawF32)) {
    return V{kFunction(x.raw, rest.raw...)};
  } else {
    const hn::Half<hn::DFromV<V>> half;
    return hn::Combine(hn::DFromV<V>(), CallSleef<kFunction>(hn::UpperHalf(half, x), hn::UpperHalf(half, rest)...),
                       CallSleef<kFunction>(hn::LowerHalf(half, x), hn::LowerHalf(half, rest)...));
  }
}

// `bound` is SLEEF's name for its error in f32, in tenths of an ulp. In f64 it is one ulp.
#define TOLERA_FROM_SLEEF(Name, name, bound)                                                       \
  extern "C" RawF32 TOLERA_SLEEF_F32(name, bound)(RawF32);                                         \
  extern "C" RawF64 TOLERA_SLEEF_F64(name, u10)(RawF64);                                           \
  HWY_INLINE Vec<float> Name(Vec<float> x) { return CallSleef<TOLERA_SLEEF_F32(name, bound)>(x); } \
  HWY_INLINE Vec<double> Name(Vec<double> x) { return CallSleef<TOLERA_SLEEF_F64(name, u10)>(x); }

// For those that overflow too early: whatever is not finite is asked of the C library.
#define TOLERA_MENDED(Name, name)           \
  TOLERA_FROM_SLEEF(Early##Name, name, u10) \
  TOLERA_MEND(Name)
#define TOLERA_MEND(Name)                                                                                         \
  template <class V, class... Rest>                                                                               \
  HWY_INLINE V Name(V x, Rest... rest) {                                                                          \
    const V result = Early##Name(x, rest...);                                                                     \
    if (HWY_LIKELY(All<V>(IsFinite(result)))) return result;                                                      \
    return Select(IsFinite(result), result, EachLane(ops::in_f64::Name, SpilledOf<V>(x), SpilledOf<V>(rest)...)); \
  }

#define TOLERA_PAIR_FROM_SLEEF(Name, name)                                                                        \
  extern "C" RawF32 TOLERA_SLEEF_F32(name, u10)(RawF32, RawF32);                                                  \
  extern "C" RawF64 TOLERA_SLEEF_F64(name, u10)(RawF64, RawF64);                                                  \
  HWY_INLINE Vec<float> Name(Vec<float> a, Vec<float> b) { return CallSleef<TOLERA_SLEEF_F32(name, u10)>(a, b); } \
  HWY_INLINE Vec<double> Name(Vec<double> a, Vec<double> b) { return CallSleef<TOLERA_SLEEF_F64(name, u10)>(a, b); }

// The four that models spend their time in take the quicker form.
TOLERA_FROM_SLEEF(Log, log, u35)
TOLERA_FROM_SLEEF(Sin, sin, u35)
TOLERA_FROM_SLEEF(Cos, cos, u35)
TOLERA_FROM_SLEEF(Tanh, tanh, u35)
TOLERA_FROM_SLEEF(Exp2, exp2, u10)
TOLERA_FROM_SLEEF(Log2, log2, u10)
TOLERA_FROM_SLEEF(Log10, log10, u10)
TOLERA_FROM_SLEEF(Tan, tan, u10)
TOLERA_FROM_SLEEF(Asin, asin, u10)
TOLERA_FROM_SLEEF(Acos, acos, u10)
TOLERA_FROM_SLEEF(Atan, atan, u10)
TOLERA_FROM_SLEEF(Atanh, atanh, u10)
TOLERA_MENDED(Expm1, expm1)
TOLERA_MENDED(Log1p, log1p)
TOLERA_MENDED(Sinh, sinh)
TOLERA_MENDED(Cosh, cosh)
TOLERA_MENDED(Asinh, asinh)
TOLERA_MENDED(Acosh, acosh)
TOLERA_PAIR_FROM_SLEEF(Atan2, atan2)
TOLERA_PAIR_FROM_SLEEF(EarlyPow, pow)
TOLERA_MEND(Pow)
#undef TOLERA_FROM_SLEEF
#undef TOLERA_MENDED
#undef TOLERA_MEND
#undef TOLERA_PAIR_FROM_SLEEF

extern "C" RawF64 TOLERA_SLEEF_F64(exp, u10)(RawF64);
HWY_INLINE Vec<double> Exp(Vec<double> x) { return CallSleef<TOLERA_SLEEF_F64(exp, u10)>(x); }
HWY_INLINE Vec<double> NormalTail(Vec<double> x) { return EachLane(ops::in_f64::NormalTail, Spilled<double>(x)); }

// The coefficients run from the highest power down.
template <class... Lower>
HWY_INLINE Vec<float> Polynomial(Vec<float> x, float highest, Lower... lower) {
  auto sum = Splat<Vec<float>>(highest);
  ((sum = MulAdd(sum, x, Splat<Vec<float>>(lower))), ...);
  return sum;
}

// exp(x + x_low), as 2^n * (1 + excess).
class Exponential {
 public:
  using V = Vec<float>;

  // For x from -170 to 170, or NaN.
  HWY_INLINE Exponential(V x, V x_low) {
    // Adding it rounds to a whole number, and leaves that in the low bits.
    const V shifter = Splat<V>(0x1.8p23);
    const V shifted = MulAdd(x, Splat<V>(M_LOG2E), shifter);
    const V n = Sub(shifted, shifter);
    constexpr double kLn2High = 0x1.62ep-1;
    const V r = Add(MulAdd(n, Splat<V>(-kLn2High), x), MulAdd(n, Splat<V>(kLn2High - M_LN2), x_low));
    // A minimax fit for |r| <= ln(2) / 2.
    excess_ =
        MulAdd(ln::Mul(r, r), Polynomial(r, 0.0013819512F, 0.0083686905F, 0.04166828F, 0.16666521F, 0.49999994F), r);
    n_ = hn::BitCast(Tag<int32_t>(), shifted);
  }

  // 2^n is applied in two halves, so that a result which is subnormal or near the top rounds only once more.
  HWY_INLINE V times(V factor) const {
    const auto half = hn::ShiftRight<1>(n_);
    return ln::Mul(ln::Mul(MulAdd(excess_, factor, factor), power_of(half)), power_of(Sub(n_, half)));
  }

  // The same in fewer steps, for x from -109 to 0.
  HWY_INLINE V times_at_most_one(V factor) const {
    constexpr int kLift = 32;
    const V lifted = ln::Mul(MulAdd(excess_, factor, factor), power_of(n_, kLift));
    return ln::Mul(lifted, Splat<V>(0x1p-32));
  }

 private:
  // The shifter's own bits leave at the top.
  static HWY_INLINE V power_of(Vec<int32_t> n, int lift = 0) {
    return hn::BitCast(Tag<float>(), Add(hn::ShiftLeft<23>(n), Splat<Vec<int32_t>>((127 + lift) << 23)));
  }

  V excess_;
  Vec<int32_t> n_;
};

HWY_INLINE Vec<float> Exp(Vec<float> x) {
  using V = Vec<float>;
  // Beyond these the result is 0 or infinite. x86 gives the second operand if one is NaN, and Arm gives NaN.
  const V limited = hn::Min(Splat<V>(89), hn::Max(Splat<V>(-170), x));
  return Exponential(limited, Splat<V>(0)).times(Splat<V>(1));
}

// The tail is exp(-x^2 / 2) times a smooth function of u = x / (x + 3), to which the polynomial is a minimax fit.
HWY_INLINE Vec<float> NormalTail(Vec<float> wide) {
  using V = Vec<float>;
  // From here on the tail rounds to 0.
  const V x = hn::Min(wide, Splat<V>(14.7));
  const V u = Div(x, Add(x, Splat<V>(3)));
  const V v = Sub(u, Splat<V>(0.25));
  const V smooth = Polynomial(v, 0.026904246F, -0.112400904F, 0.04310577F, 0.15099457F, 0.024027135F, -0.33513704F,
                              -0.10542861F, 1.1120423F, -1.535348F, 1.0463132F);
  // The square's rounding error would grow with the exponent, so it goes along.
  const V minus_half = ln::Mul(x, Splat<V>(-0.5));
  const V exponent = ln::Mul(minus_half, x);
  return Exponential(exponent, hn::MulSub(minus_half, x, exponent)).times_at_most_one(ln::Mul(u, smooth));
}

#else

#define TOLERA_EACH_LANE(Name, function)                               \
  template <class V, class... Rest>                                    \
  HWY_INLINE V Name(V x, Rest... rest) {                               \
    return EachLane(function, SpilledOf<V>(x), SpilledOf<V>(rest)...); \
  }
#define TOLERA_FROM_C(Name, name) TOLERA_EACH_LANE(Name, ops::in_f64::Name)
TOLERA_LIBRARY_FUNCTIONS(TOLERA_FROM_C)
TOLERA_FROM_C(Atan2, )
TOLERA_FROM_C(Pow, )
TOLERA_FROM_C(NormalTail, )
TOLERA_EACH_LANE(Floor, scalar_lanes::ln::Floor<double>)
TOLERA_EACH_LANE(Ceil, scalar_lanes::ln::Ceil<double>)
TOLERA_EACH_LANE(Trunc, scalar_lanes::ln::Trunc<double>)
TOLERA_EACH_LANE(Round, scalar_lanes::ln::Round<double>)
#undef TOLERA_FROM_C
#undef TOLERA_EACH_LANE

#endif

}  // namespace tolera::HWY_NAMESPACE::ln
