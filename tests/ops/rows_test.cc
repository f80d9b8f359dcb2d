// Operators that work along an axis, against plain loops. Each test bears the name of its operator.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "ops/families.h"
#include "support/samples.h"

namespace tolera::test {
namespace {

using enum DType;

// The elements along `axis` that pass through an index.
std::vector<Value> line_through(const Tensor* x, Dims at, int axis) {
  std::vector<Value> line;
  for (at[axis] = 0; at[axis] < x->shape()[axis]; ++at[axis]) line.push_back(element_at(*x, at));
  return line;
}

// Small, with one axis that may pass the edges of several vectors.
std::pair<Dims, int> shape_and_axis(Sample& sample, int64_t least = 0, int64_t most = 70) {
  Dims shape = sample.sizes(sample.random.between(1, 3), least, 2);
  const int axis = sample.random.between(0, shape.size() - 1);
  shape[axis] = sample.random.between(least, most);
  return {shape, axis};
}

Dims with_size(Dims shape, int axis, int64_t size) {
  shape[axis] = size;
  return shape;
}

Expected total_of(const std::vector<Value>& terms, bool multiplies, DType dtype) {
  uint64_t wrapped = multiplies ? 1 : 0;
  Value total = multiplies ? 1 : 0;
  Real size = 0;
  for (const Value& term : terms) {
    if (is_whole(dtype)) wrapped = multiplies ? wrapped * twos_complement(term) : wrapped + twos_complement(term);
    total = multiplies ? total * term : total + term;
    size = multiplies ? std::abs(total) : size + std::abs(term);
  }
  if (is_whole(dtype)) return cast(static_cast<Real>(wrapped), kU64, dtype);
  return from_terms(total, size, dtype, part_of(dtype) == kF64 ? 4 * std::ssize(terms) : 1);
}

void sweep_running_total(const ops::OpDef& op, bool multiplies) {
  for_samples(op, Devices::kOnlyCpu, [&](Sample& sample) {
    const auto drawn = shape_and_axis(sample, 0, 20);
    const int axis = drawn.second;
    Tensor* const x = sample.input(sample.dtype(), drawn.first);
    const bool chooses = !is_complex(x->dtype()) && sample.random.one_in(3);
    const DType dtype = chooses ? sample.random.pick({kI16, kF64}) : is_whole(x->dtype()) ? kI64 : x->dtype();
    sample.check({x, sample.spelled(axis, x->shape().size()), chooses ? Argument(dtype) : Argument()},
                 {whole(dtype, x->shape(), [&](const Dims& at) {
                   std::vector<Value> terms = line_through(x, at, axis);
                   terms.resize(at[axis] + 1);
                   for (Value& term : terms) term = cast(term, x->dtype(), dtype);
                   return total_of(terms, multiplies, dtype);
                 })});
  });
}

TEST(Sweep, cumsum) { sweep_running_total(ops::kCumsum, false); }
TEST(Sweep, cumprod) { sweep_running_total(ops::kCumprod, true); }

TEST(Sweep, prod) {
  for_samples(ops::kProd, Devices::kAll, [](Sample& sample) {
    const auto drawn = shape_and_axis(sample);
    const int axis = drawn.second;
    Tensor* const x = sample.input(sample.dtype(), drawn.first);
    const DType dtype = is_whole(x->dtype()) ? kI64 : x->dtype();
    sample.check({x, sample.spelled(axis, x->shape().size()), Scalar(true), {}},
                 {whole(dtype, with_size(x->shape(), axis, 1),
                        [&](const Dims& at) { return total_of(line_through(x, at, axis), true, dtype); })});
  });
}

TEST(Sweep, nansum) {
  for_samples(ops::kNansum, Devices::kAll, [](Sample& sample) {
    const auto drawn = shape_and_axis(sample);
    const int axis = drawn.second;
    Tensor* const x = sample.input(sample.dtype(), drawn.first);
    for (int64_t i = 0; i < x->count(); i += 5) x->set(i, kNaN);
    const DType dtype = is_whole(x->dtype()) ? kI64 : x->dtype();
    sample.check({x, Dims{axis}, Scalar(true), {}}, {whole(dtype, with_size(x->shape(), axis, 1), [&](const Dims& at) {
                   std::vector<Value> terms = line_through(x, at, axis);
                   std::erase_if(terms, is_nan);
                   return total_of(terms, false, dtype);
                 })});
  });
}

TEST(Sweep, norm) {
  for_samples(ops::kNorm, Devices::kAll, [](Sample& sample) {
    const auto drawn = shape_and_axis(sample, 1);
    const int axis = drawn.second;
    Tensor* const x = sample.input(sample.dtype(), drawn.first);
    const Real p = sample.random.pick<Real>({2, 1, 0, 3, 0.5, -1, kInf, -kInf});
    const DType dtype = is_whole(x->dtype()) ? kF32 : x->dtype();
    sample.check({x, scalar_of(p, kF64), Dims{axis}, Scalar(true)},
                 {whole(dtype, with_size(x->shape(), axis, 1), [&](const Dims& at) {
                   Real total = p == -kInf ? kInf : 0;
                   for (const Value& term : line_through(x, at, axis)) {
                     const Real size = std::abs(term);
                     if (std::isinf(p)) total = p > 0 ? std::max(total, size) : std::min(total, size);
                     if (!std::isinf(p)) total += p == 0 ? Real(size != 0) : std::pow(size, p);
                   }
                   const Real norm = p == 0 || std::isinf(p) ? total : std::pow(total, 1 / p);
                   return from_terms(norm, norm, kF64, 200);
                 })});
  });
}

void sweep_sort(const ops::OpDef& op) {
  for_samples(op, Devices::kOnlyCpu, [&](Sample& sample) {
    const auto drawn = shape_and_axis(sample, 0, 20);
    const int axis = drawn.second;
    Tensor* const x = sample.input(sample.dtype(), drawn.first, /*wild=*/true);
    const bool descending = sample.random.one_in(2);
    const auto origin = [&](const Dims& at) {
      const std::vector<Value> line = line_through(x, at, axis);
      const auto is_less = [&](int a, int b) {
        return !is_nan(line[a]) && (is_nan(line[b]) || line[a].real() < line[b].real());
      };
      std::vector<int> order(line.size());
      std::iota(order.begin(), order.end(), 0);
      std::stable_sort(order.begin(), order.end(),
                       [&](int a, int b) { return descending ? is_less(b, a) : is_less(a, b); });
      return order[at[axis]];
    };
    std::vector<Whole> results{whole(sample.random.pick({kI32, kI64}), x->shape(), origin)};
    const auto value = [&](const Dims& at) { return element_at(*x, with_size(at, axis, origin(at))); };
    if (&op == &ops::kSort) results.insert(results.begin(), whole(x->dtype(), x->shape(), value));
    sample.check({x, sample.spelled(axis, x->shape().size()), Scalar(descending), Scalar(true)}, results);
  });
}

TEST(Sweep, sort) { sweep_sort(ops::kSort); }
TEST(Sweep, argsort) { sweep_sort(ops::kArgsort); }

Real log_sum_exp(const std::vector<Value>& line) {
  Real sum = 0;
  for (const Value& x : line) sum += std::exp(x.real());
  return std::log(sum);
}

TEST(Sweep, softmax) {
  for_samples(ops::kSoftmax, Devices::kOnlyCpu, [](Sample& sample) {
    const auto drawn = shape_and_axis(sample);
    const int axis = drawn.second;
    Tensor* const x = sample.input(sample.dtype(), drawn.first);
    const Real shift = sample.random.pick({0, 3000, -3000});
    for (int64_t i = 0; i < x->count(); ++i) x->set(i, i % 7 == 3 ? -kInf : x->get(i) + shift);
    if (x->count() > 0 && sample.random.one_in(8)) x->set(x->count() / 2, kNaN);
    sample.check({x, sample.spelled(axis, x->shape().size()), {}},
                 {whole(x->dtype(), x->shape(), [&](const Dims& at) -> Expected {
                   std::vector<Value> line = line_through(x, at, axis);
                   for (Value& each : line) each -= shift;
                   const Real share = std::exp(line[at[axis]].real() - log_sum_exp(line));
                   // The difference from the maximum is rounded, and reaches 18.
                   return std::isnan(share) ? Expected(share) : from_terms(share, share, x->dtype(), 32);
                 })});
  });
}

TEST(Sweep, softmax_cross_entropy) {
  for_samples(ops::kSoftmaxCrossEntropy, Devices::kOnlyCpu, [](Sample& sample) {
    const Dims rows = sample.sizes(sample.random.between(0, 2), 0, 2);
    Tensor* const logits = sample.input(sample.dtype(), with(rows, {sample.random.between(1, 40)}));
    Tensor* const labels = sample.input(logits->dtype(), logits->shape());
    const auto log_share = [&](const Dims& at) {
      return element_at(*logits, at).real() - log_sum_exp(line_through(logits, at, rows.size()));
    };
    const Whole loss = whole(logits->dtype(), rows, [&](const Dims& at) {
      Value sum;
      for (int64_t k = 0; k < logits->shape().back(); ++k)
        sum -= element_at(*labels, with(at, {k})) * log_share(with(at, {k}));
      return from_terms(sum, 1e4, kF64);
    });
    const auto slope = [&](const Dims& at) {
      return from_terms(std::exp(log_share(at)) - element_at(*labels, at), 50, kF64);
    };
    sample.check({logits, labels}, {loss, whole(logits->dtype(), logits->shape(), slope)});
  });
}

DType statistic_dtype(const Tensor* x) { return x->dtype() == kF64 ? kF64 : kF32; }

// The result and rstd, for rows of as many elements as the weight has.
std::vector<Whole> rms_normalized(const Tensor* x, const Dims& row, const Tensor* weight, double eps) {
  const int64_t length = count_of(row);
  Whole out{x->dtype(), x->shape()};
  Whole scales{statistic_dtype(x), first_of(x->shape(), x->shape().size() - row.size())};
  for (int64_t first = 0; first < x->count(); first += length) {
    Real squares = 0;
    for (int64_t i = 0; i < length; ++i) squares += std::norm(x->get(first + i));
    const Real rstd = 1 / std::sqrt(squares / length + eps);
    scales.values.push_back(from_terms(rstd, rstd, scales.dtype));
    for (int64_t i = 0; i < length; ++i) {
      const Value y = x->get(first + i) * rstd * (weight != nullptr ? weight->get(i) : 1);
      out.values.push_back(from_terms(y, std::abs(y), scales.dtype, scales.dtype == kF64 ? 16 : 1));
    }
  }
  return {out, scales};
}

TEST(Sweep, rms_norm) {
  for_samples(ops::kRmsNorm, Devices::kOnlyCpu, [](Sample& sample) {
    const Dims row = shape_and_axis(sample, 1).first;
    Tensor* const x = sample.input(sample.dtype(), with(sample.sizes(sample.random.between(0, 2), 0, 3), row));
    Tensor* const weight = sample.random.one_in(3) ? nullptr : sample.input(x->dtype(), row);
    const bool has_eps = !sample.random.one_in(3);
    const double eps = has_eps ? 0.5 : x->dtype() == kF64 ? 0x1p-52 : 0x1p-23;
    sample.check({x, row, or_omitted(weight), has_eps ? Scalar(eps) : Argument()}, rms_normalized(x, row, weight, eps));
  });
}

TEST(Sweep, add_rms_norm) {
  for_samples(ops::kAddRmsNorm, Devices::kOnlyCpu, [](Sample& sample) {
    const Dims row = shape_and_axis(sample, 1).first;
    Tensor* const x = sample.input(sample.dtype(), with(sample.sizes(1, 0, 3), row));
    Tensor* const other = sample.input(x->dtype(), x->shape());
    Tensor* const weight = sample.input(x->dtype(), row);
    Tensor sum(x->dtype(), x->shape());
    for (int64_t i = 0; i < x->count(); ++i) sum.set(i, x->get(i) + other->get(i));
    std::vector<Whole> results = rms_normalized(&sum, row, weight, 1e-3);
    results.push_back(whole(sum.dtype(), sum.shape(), [&](const Dims& at) { return element_at(sum, at); }));
    sample.check({x, other, weight, Scalar(1e-3)}, results);
  });
}

TEST(LayerNorm, KeepsASmallVarianceBesideALargeMeanAtAnyScale) {
  for_samples(ops::kLayerNorm, Devices::kOnlyCpu, [](Sample& sample) {
    Tensor* const x = sample.input(sample.random.pick({kF32, kF64}), {2 * sample.random.between(1, 40)});
    const Real mean = sample.random.pick({0x1p-120L, 1.0L, 0x1p120L});
    const Real step = spacing(mean, x->dtype());
    for (int64_t i = 0; i < x->count(); ++i) x->set(i, mean + step * (i % 2));
    const Whole any{statistic_dtype(x), {}, {Expected::anything()}};
    const auto side = [&](const Dims& at) { return from_terms(at[0] % 2 == 0 ? -1 : 1, 1, x->dtype()); };
    sample.check({x, x->shape(), {}, {}, Scalar(0)}, {whole(x->dtype(), x->shape(), side), any, any});
  });
}

TEST(Sweep, group_norm) {
  for_samples(ops::kGroupNorm, Devices::kOnlyCpu, [](Sample& sample) {
    const int64_t groups = sample.random.between(1, 3);
    const int64_t channels = groups * sample.random.between(1, 3);
    const Dims image = sample.sizes(sample.random.between(0, 2), 1, 5);
    Tensor* const x = sample.input(sample.dtype(), with({sample.random.between(0, 2), channels}, image));
    Tensor* const weight = sample.random.one_in(3) ? nullptr : sample.input(x->dtype(), {channels});
    Tensor* const bias = sample.random.one_in(3) ? nullptr : sample.input(x->dtype(), {channels});
    const int64_t length = channels / groups * count_of(image);
    Whole out{x->dtype(), x->shape()};
    Whole means{statistic_dtype(x), {x->shape()[0], groups}};
    Whole scales = means;
    for (int64_t first = 0; first < x->count(); first += length) {
      Real mean = 0;
      Real squares = 0;
      for (int64_t i = first; i < first + length; ++i) mean += x->get(i).real() / length;
      for (int64_t i = first; i < first + length; ++i) squares += std::norm(x->get(i) - mean);
      const Real rstd = 1 / std::sqrt(squares / length + 0.25);
      means.values.push_back(from_terms(mean, 9, means.dtype));
      scales.values.push_back(from_terms(rstd, rstd, means.dtype, 32));
      for (int64_t i = first; i < first + length; ++i) {
        const int64_t channel = i / count_of(image) % channels;
        const Value y =
            (x->get(i) - mean) * rstd * (weight ? weight->get(channel) : 1) + (bias ? bias->get(channel) : 0);
        out.values.push_back(from_terms(y, std::abs(y) + 10, means.dtype, means.dtype == kF64 ? 100 : 4));
      }
    }
    sample.check({x, Scalar(groups), or_omitted(weight), or_omitted(bias), Scalar(0.25)}, {out, means, scales});
  });
}

TEST(Sweep, rotary_embedding) {
  for_samples(ops::kRotaryEmbedding, Devices::kOnlyCpu, [](Sample& sample) {
    const int64_t half = sample.random.between(0, 9);
    Tensor* const x = sample.input(sample.dtype(), with(sample.sizes(2, 1, 3), {2 * half}));
    Tensor* const cos = sample.input(x->dtype(), {x->shape()[0], 1, 2 * half});
    Tensor* const sin = sample.input(x->dtype(), {2 * half});
    const bool interleaves = sample.random.one_in(2);
    sample.check({x, cos, sin, Scalar(interleaves ? 1 : 0)}, {whole(x->dtype(), x->shape(), [&](const Dims& at) {
                   const bool is_first = interleaves ? at[2] % 2 == 0 : at[2] < half;
                   const Value partner =
                       element_at(*x, with_size(at, 2, interleaves ? at[2] ^ 1 : (at[2] + half) % (2 * half)));
                   return from_terms(element_at(*x, at) * element_at(*cos, at) +
                                         (is_first ? -partner : partner) * element_at(*sin, at),
                                     162, x->dtype(), 2);
                 })});
  });
}

}  // namespace
}  // namespace tolera::test
