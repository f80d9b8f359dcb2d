// The operators that see indices, against whole-tensor references. Each test bears the name of its operator.
#include "support/samples.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "ops/families.h"

namespace tolera::test {
namespace {

using enum DType;

TEST(Sweep, argmax) {
  for_samples(ops::kArgmax, Devices::kOnlyCpu, [](Sample& sample) {
    Dims shape = sample.shape(0, 300'000);
    std::replace(shape.begin(), shape.end(), 0, 1);
    Tensor* const x = sample.input(sample.dtype(), shape, sample.random.one_in(2));
    const bool flat = shape.empty() || sample.random.one_in(4);
    const int axis = flat ? 0 : sample.random.between(0, shape.size() - 1);
    const bool keepdim = sample.random.one_in(2);
    Dims kept = flat ? Dims::filled(shape.size(), 1) : shape;
    if (!flat) kept[axis] = 1;
    const Dims strides = dense_strides(shape);
    Whole result = whole(sample.random.pick({kI32, kI64}), kept, [&](const Dims& at) {
      const int64_t first = std::inner_product(at.begin(), at.end(), strides.begin(), int64_t{0});
      const auto value = [&](int64_t k) { return x->get(first + k * (flat ? 1 : strides[axis])).real(); };
      int64_t best = 0;
      for (int64_t k = 1; k < (flat ? x->count() : shape[axis]) && !std::isnan(value(best)); ++k) {
        if (!(value(k) <= value(best))) best = k;
      }
      return static_cast<Real>(best);
    });
    if (!keepdim) result.shape = {};
    for (int own = 0; own < shape.size() && !keepdim && !flat; ++own) {
      if (own != axis) result.shape.push_back(shape[own]);
    }
    sample.check({x, flat ? Argument() : sample.spelled(axis, shape.size()), Scalar(keepdim)}, {result});
  });
}

TEST(Sweep, layer_norm) {
  for_samples(ops::kLayerNorm, Devices::kOnlyCpu, [](Sample& sample) {
    const Dims shape = sample.shape(1, 150'000);
    const Dims row = last_of(shape, sample.random.between(1, shape.size()));
    Tensor* const x = sample.input(sample.dtype(), shape);
    Tensor* const weight = sample.random.one_in(3) ? nullptr : sample.input(x->dtype(), row);
    Tensor* const bias = sample.random.one_in(3) ? nullptr : sample.input(x->dtype(), row);
    const double eps = sample.random.pick({1e-5, 0.5});
    const DType wide = x->dtype() == kF64 ? kF64 : kF32;
    const Dims outer = first_of(shape, shape.size() - row.size());
    const int64_t length = count_of(row);
    // Sums in f64, and then a few roundings to f32.
    const Real accuracy = wide == kF64 ? 0x1p-36 : 0x1p-23;
    Whole out{x->dtype(), shape};
    Whole means{wide, outer};
    Whole scales{wide, outer};
    for (int64_t first = 0, rows = count_of(outer); rows > 0; --rows, first += length) {
      Real mean = 0;
      Real variance = 0;
      for (int64_t i = 0; i < length; ++i) mean += x->get(first + i).real();
      mean /= length;
      for (int64_t i = 0; i < length; ++i) variance += std::norm(x->get(first + i) - mean);
      const Real rstd = 1 / std::sqrt(variance / length + eps);
      means.values.emplace_back(Value(mean), accuracy * (1 + std::fabs(mean)));
      scales.values.emplace_back(Value(rstd), accuracy * rstd);
      for (int64_t i = 0; i < length; ++i) {
        const Value scaled = (x->get(first + i) - mean) * rstd * (weight ? weight->get(i) : 1);
        const Value y = scaled + (bias ? bias->get(i) : 0);
        out.values.emplace_back(y, accuracy * (1 + 2 * std::abs(scaled) + std::abs(y)));
      }
    }
    sample.check({x, row, or_omitted(weight), or_omitted(bias), Scalar(eps)}, {out, means, scales});
  });
}

TEST(Sweep, cat) {
  for_samples(ops::kCat, Devices::kAll, [](Sample& sample) {
    Dims shape = sample.shape(1, 3000);
    const int axis = sample.random.between(0, shape.size() - 1);
    DType common = sample.dtype();
    std::vector<Tensor*> parts;
    int64_t length = 0;
    for (int count = sample.random.between(1, 7); count > 0; --count) {
      const DType other = sample.dtype();
      const DType dtype = !parts.empty() && common_dtype(common, other) && sample.random.one_in(3) ? other : common;
      common = *common_dtype(common, dtype);
      parts.push_back(sample.input(dtype, shape, /*wild=*/true));
      length += std::exchange(shape[axis], sample.random.between(0, 3));
    }
    shape[axis] = length;
    const auto joined = [&](Dims at) {
      auto part = parts.begin();
      while (at[axis] >= (*part)->shape()[axis]) at[axis] -= (*part++)->shape()[axis];
      return cast(element_at(**part, at), (*part)->dtype(), common);
    };
    sample.check({parts, sample.spelled(axis, shape.size())}, {whole(common, shape, joined)});
  });
}

TEST(Sweep, index_select) {
  for_samples(ops::kIndexSelect, Devices::kOnlyCpu, [](Sample& sample) {
    Dims shape = sample.shape(0, 100'000);
    Tensor* const x = sample.input(sample.dtype(), shape, /*wild=*/true);
    const int axis = sample.random.between(0, std::max(shape.size(), 1) - 1);
    const int64_t size = shape.empty() ? 1 : shape[axis];
    const int64_t count = shape.empty() ? 1 : sample.random.between(0, 2 * size);
    const Dims index_shape = count == 1 && sample.random.one_in(2) ? Dims() : Dims{count};
    Tensor* const index = sample.input(sample.random.pick({kI32, kI64}), index_shape);
    Random bulk = sample.random.fork();
    for (int64_t i = 0; i < count; ++i) index->set(i, bulk.between(0, size - 1));
    if (!shape.empty()) shape[axis] = count;
    const auto picked = [&](Dims at) {
      if (!at.empty()) at[axis] = static_cast<int64_t>(index->get(at[axis]).real());
      return element_at(*x, at);
    };
    sample.check({x, sample.spelled(axis, shape.size()), index}, {whole(x->dtype(), shape, picked)});
  });
}

}  // namespace
}  // namespace tolera::test
