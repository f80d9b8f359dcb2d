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
    const auto count = static_cast<double>(length);
    const double mean = plain_sum(length, x) / count;
    // A second pass, because the mean of the squares would lose a small variance beside a large mean.
    const double squares = sum_of_row(length, [&](auto part) TOLERA_ON_PARTS {
      const Doubles centred = part.zero_past_end(ln::Sub(part.load(x), ln::Splat<Doubles>(mean)));
      return ln::Mul(centred, centred);
    });
    const double rstd = 1 / std::sqrt(squares / count + attributes.eps);
    for_each_part<double>(length, [&](auto part) TOLERA_ON_PARTS {
      const Doubles normal = ln::Mul(ln::Sub(part.load(x), ln::Splat<Doubles>(mean)), ln::Splat<Doubles>(rstd));
      part.store(ln::MulAdd(normal, part.load(weight), part.load(bias)), out);
    });
    mean_out.set(0, mean);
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
    const double squares = sum_of_row(length, [&](auto part) TOLERA_ON_PARTS {
      const Doubles value = part.load(x);
      return ln::Mul(value, value);
    });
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
  return fold_row<T>(length, -INFINITY, larger, [&](auto part) TOLERA_ON_PARTS { return part.load(x, -INFINITY); });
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
      part.store(ln::MulAdd(part.load(scores), ln::Splat<ln::Vec<T>>(scale), part.load(mask)), out);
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
