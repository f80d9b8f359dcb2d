// The functors of normalization.h and attention.h, for the vector engine. It needs row_parts-inl.h before it.

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

using Doubles = ln::Vec<double>;

template <ops::Name kOperator, int kInputs>
struct FloatRowFunctor : ops::RowFunctor<kOperator, kInputs> {
  using VectorTypes = ops::FloatTypes;
};

template <class T>
HWY_INLINE double plain_sum(int64_t length, ops::InRow<T> x) {
  return sum_of_row(length, [&](auto part) TOLERA_ON_PARTS { return part.load(x); });
}

struct Moments {
  double mean;
  double variance;
  double mean_low = 0;  // what the mean has beyond its f64
};

template <class Term>
HWY_INLINE Moments moments_of_terms(int64_t length, const Term& term) {
  const Doubles zero = ln::Splat<Doubles>(0);
  Doubles sums[kChains] = {zero, zero, zero, zero};
  const double squares = sum_of_squares(length, [&](auto part) TOLERA_ON_PARTS {
    const Doubles value = term(part);
    sums[part.chain] = ln::Add(sums[part.chain], value);
    return value;
  });
  const Doubles sum = ln::Add(ln::Add(sums[0], sums[1]), ln::Add(sums[2], sums[3]));
  const double mean = ln::FirstLane(ln::hn::SumOfLanes(ln::Tag<double>(), sum)) / static_cast<double>(length);
  return {mean, squares / static_cast<double>(length) - mean * mean};
}

template <class T>
HWY_INLINE Moments moments_of(int64_t length, ops::InRow<T> x) {
  const Moments first = moments_of_terms(length, [&](auto part) TOLERA_ON_PARTS { return part.load(x); });
  // The mean of the squares loses a small variance beside a large mean. For f32, f64 has this many digits to spare.
  constexpr double kMostCancelled = std::is_same_v<T, float> ? 0x1p16 : 1;
  if (first.mean * first.mean <= first.variance * kMostCancelled || !std::isfinite(first.mean)) return first;
  const Moments rest = moments_of_terms(length, [&](auto part) TOLERA_ON_PARTS {
    return part.zero_past_end(ln::Sub(part.load(x), ln::Splat<Doubles>(first.mean)));
  });
  const double mean = first.mean + rest.mean;
  return {mean, std::max(rest.variance, 0.0), (first.mean - mean) + rest.mean};
}

template <class Lane, class T>
HWY_INLINE void normalize(int64_t length, ops::InRow<T> x, const Moments& moments, double rstd, ops::InRow<T> weight,
                          ops::InRow<T> bias, ops::OutRow<T> out) {
  using V = ln::Vec<Lane>;
  // In two parts, since its rounding would show beside a small variance.
  const auto mean_high = static_cast<Lane>(moments.mean);
  const V minus_low = ln::Splat<V>((mean_high - moments.mean - moments.mean_low) * rstd);
  for_each_part<Lane>(length, [&](auto part) TOLERA_ON_PARTS {
    const V normal = ln::MulAdd(ln::Sub(part.load(x), ln::Splat<V>(mean_high)), ln::Splat<V>(rstd), minus_low);
    part.store(ln::MulAdd(normal, part.load(weight), part.load(bias)), out);
  });
}

struct LayerNorm : FloatRowFunctor<"layer_norm", 3> {
  template <class T>
  using Outputs = ops::TypeList<T, T, T>;
  struct Attributes {
    ops::Skipped normalized_shape;
    double eps;
  } attributes;

  template <class T>
  void operator()(int64_t length, ops::InRow<T> x, ops::InRow<T> weight, ops::InRow<T> bias, ops::OutRow<T> out,
                  ops::OutRow<T> mean_out, ops::OutRow<T> rstd_out) const {
    const Moments moments = moments_of(length, x);
    const double rstd = 1 / std::sqrt(moments.variance + attributes.eps);
    // Far from 1, the steps below could leave the range of f32.
    if (std::is_same_v<T, float> && rstd > 0x1p-60 && rstd < 0x1p60) {
      normalize<T>(length, x, moments, rstd, weight, bias, out);
    } else {
      normalize<double>(length, x, moments, rstd, weight, bias, out);
    }
    mean_out.set(0, moments.mean);
    rstd_out.set(0, rstd);
  }
};

struct RmsNorm : FloatRowFunctor<"rms_norm", 2> {
  template <class T>
  using Outputs = ops::TypeList<T, T>;
  using Attributes = double;
  double eps;

  template <class T>
  void operator()(int64_t length, ops::InRow<T> x, ops::InRow<T> weight, ops::OutRow<T> out,
                  ops::OutRow<T> rstd_out) const {
    const double squares = sum_of_squares(length, [&](auto part) TOLERA_ON_PARTS { return part.load(x); });
    const double rstd = 1 / std::sqrt(squares / static_cast<double>(length) + eps);
    for_each_part<double>(length, [&](auto part) TOLERA_ON_PARTS {
      part.store(ln::Mul(ln::Mul(part.load(x), ln::Splat<Doubles>(rstd)), part.load(weight)), out);
    });
    rstd_out.set(0, rstd);
  }
};

// A NaN may be passed over: it spoils the sum that follows.
template <class T>
HWY_INLINE T largest_in(int64_t length, ops::InRow<T> x) {
  const auto larger = [](auto a, auto b) TOLERA_ON_PARTS { return ln::hn::Max(a, b); };
  return fold_row<T>(length, -INFINITY, larger,
                     [&](auto largest, auto part) TOLERA_ON_PARTS { return larger(largest, part.load(x, -INFINITY)); });
}

// Writes exp(x - largest), and gives their sum.
template <class T>
HWY_NOINLINE double write_powers(int64_t length, ops::InRow<T> x, T largest, ops::OutRow<T> out) {
  for_each_part<T>(length, [&](auto part) TOLERA_ON_PARTS {
    part.store(ln::Exp(ln::Sub(part.load(x), ln::Splat<ln::Vec<T>>(largest))), out);
  });
  return plain_sum(length, ops::InRow<T>{out.elements});
}

template <class T>
HWY_INLINE void write_softmax(int64_t length, ops::InRow<T> x, T largest, ops::OutRow<T> out) {
  const auto scale = ln::Splat<ln::Vec<T>>(1 / write_powers(length, x, largest, out));
  const ops::InRow<T> powers{out.elements};
  for_each_part<T>(length, [&](auto part) TOLERA_ON_PARTS { part.store(ln::Mul(part.load(powers), scale), out); });
}

struct Softmax : FloatRowFunctor<"softmax", 1> {
  template <class T>
  void operator()(int64_t length, ops::InRow<T> x, ops::OutRow<T> out) const {
    write_softmax(length, x, largest_in(length, x), out);
  }
};

// softmax(scale * scores + mask). A row that is wholly masked gives zeros.
struct AttentionWeights : FloatRowFunctor<"attention_weights", 2> {
  using Attributes = double;
  double scale;

  template <class T>
  void operator()(int64_t length, ops::InRow<T> scores, ops::InRow<T> mask, ops::OutRow<T> out) const {
    for_each_part<T>(length, [&](auto part) TOLERA_ON_PARTS {
      const auto added = part.load(mask);
      // A key that is masked out does not count, even if its score is NaN or infinite.
      const auto is_masked = ln::Eq(added, ln::Splat<ln::Vec<T>>(-INFINITY));
      part.store(ln::Select(is_masked, added, ln::MulAdd(part.load(scores), ln::Splat<ln::Vec<T>>(scale), added)), out);
    });
    const ops::InRow<T> masked{out.elements};
    const T largest = largest_in(length, masked);
    if (largest != -INFINITY) return write_softmax(length, masked, largest, out);
    write_powers(length, masked, T{0}, out);
  }
};

struct SoftmaxCrossEntropy : ops::RowFunctor<"softmax_cross_entropy", 2> {
  using VectorTypes = ops::TypeList<double>;
  template <class T>
  using Outputs = ops::TypeList<T, T>;

  void operator()(int64_t length, ops::InRow<double> logits, ops::InRow<double> labels, ops::OutRow<double> gradient,
                  ops::OutRow<double> loss) const {
    const auto largest = ln::Splat<Doubles>(largest_in(length, logits));
    const double sum = sum_of_row(
        length, [&](auto part) TOLERA_ON_PARTS { return ln::Exp(ln::Sub(part.load(logits, -INFINITY), largest)); });
    const auto log_sum = ln::Splat<Doubles>(std::log(sum));
    loss.set(0, sum_of_row(length, [&](auto part) TOLERA_ON_PARTS {
               const Doubles label = part.load(labels);
               const Doubles surprise = ln::Sub(log_sum, ln::Sub(part.load(logits), largest));
               part.store(ln::Sub(ln::Exp(ln::Neg(surprise)), label), gradient);
               return ln::Select(ln::Eq(label, ln::Splat<Doubles>(0)), label, ln::Mul(label, surprise));
             }));
  }
};

struct RotaryEmbedding : FloatRowFunctor<"rotary_embedding", 3> {
  using Attributes = int64_t;
  int64_t pairs_neighbours;

  template <class T>
  void operator()(int64_t length, ops::InRow<T> x, ops::InRow<T> cos, ops::InRow<T> sin, ops::OutRow<T> out) const {
    const int64_t step = pairs_neighbours != 0 ? 2 : 1;
    const int64_t distance = pairs_neighbours != 0 ? 1 : length / 2;
    for (int64_t pair = 0; pair < length / 2; ++pair) {
      const int64_t i = pair * step;
      const int64_t j = i + distance;
      const double first = double{x[i]} * cos[i] - double{x[j]} * sin[i];
      const double second = double{x[j]} * cos[j] + double{x[i]} * sin[j];
      out.set(i, first);
      out.set(j, second);
    }
  }
};

using NormalizationFunctors =
    ops::TypeList<LayerNorm, RmsNorm, Softmax, AttentionWeights, SoftmaxCrossEntropy, RotaryEmbedding>;

}  // namespace tolera::TOLERA_LANES
