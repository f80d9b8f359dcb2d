// The functors of normalization.h. functor.h tells how this file is included.

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

struct LayerNorm : ops::RowFunctor<"layer_norm", 3> {
  using ScalarTypes = ops::FloatTypes;
  template <class T>
  using Outputs = ops::TypeList<T, T, T>;
  struct Attributes {
    ops::Skipped normalized_shape;
    double eps;
  } attributes;

  template <class T>
  void operator()(int64_t length, ops::InRow<T> x, ops::InRow<T> weight, ops::InRow<T> bias, ops::OutRow<T> out,
                  ops::OutRow<T> mean_out, ops::OutRow<T> rstd_out) const {
    double sum = 0;
    for (int64_t i = 0; i < length; ++i) sum += x[i];
    const double mean = sum / static_cast<double>(length);
    // A second pass, because the mean of the squares would lose a small variance beside a large mean.
    double squares = 0;
    for (int64_t i = 0; i < length; ++i) squares += (x[i] - mean) * (x[i] - mean);
    const double rstd = 1 / std::sqrt(squares / static_cast<double>(length) + attributes.eps);
    for (int64_t i = 0; i < length; ++i) out.set(i, (x[i] - mean) * rstd * weight[i] + bias[i]);
    mean_out.set(0, mean);
    rstd_out.set(0, rstd);
  }
};

using NormalizationFunctors = ops::TypeList<LayerNorm>;

}  // namespace tolera::TOLERA_LANES
