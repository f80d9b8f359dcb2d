// Linear algebra, by the equations that its results must satisfy. Each test bears the name of its operator.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "ops/families.h"
#include "support/samples.h"

namespace tolera::test {
namespace {

using enum DType;

// An element of the matrix that `batch` picks.
Real entry(const Tensor& matrices, const Dims& batch, int64_t row, int64_t column) {
  return element_at(matrices, with(batch, {row, column})).real();
}

// Far from singular, with its large elements in shuffled rows.
Tensor* sound_matrices(Sample& sample, const Dims& batch, int64_t n, bool shuffles) {
  Tensor* const a = sample.input(sample.random.pick({kF32, kF64}), with(batch, {n, n}));
  const Dims rows = sample.random.shuffled_axes(n);
  for (int64_t i = 0; i < a->count(); ++i) {
    if ((shuffles ? rows[i % n] : i % n) == i / n % n) a->set(i, a->get(i) + Real(i % 3 == 0 ? -60 : 60));
  }
  return a;
}

// By expansion along the first of the rows that are left.
Real determinant(const Tensor& a, const Dims& batch, const std::vector<int64_t>& columns) {
  Real sum = columns.empty() ? 1 : 0;
  for (size_t k = 0; k < columns.size(); ++k) {
    std::vector<int64_t> others = columns;
    others.erase(others.begin() + k);
    sum += (k % 2 == 0 ? 1 : -1) * entry(a, batch, a.shape().back() - std::ssize(columns), columns[k]) *
           determinant(a, batch, others);
  }
  return sum;
}

void require_near(Real got, Real right, Real size, DType dtype, const char* what) {
  if (!(std::fabs(got - right) <= from_terms(right, size, dtype, 16).slack))
    refute(std::string(what) + " is " + text_of(Value(got)) + ", not " + text_of(Value(right)));
}

TEST(Sweep, inverse) {
  for_samples(ops::kInverse, Devices::kOnlyCpu, [](Sample& sample) {
    const Dims batch = sample.sizes(sample.random.between(0, 2), 1, 2);
    const int64_t n = sample.random.between(0, 5);
    Tensor* const a = sound_matrices(sample, batch, n, true);
    Tensor* const out = sample.input(a->dtype(), a->shape());
    if (!sample.run({a, out})) return;
    for_each_index(a->shape(), [&](const Dims& at) {
      const Dims own = first_of(at, batch.size());
      Real sum = 0;
      for (int64_t k = 0; k < n; ++k) sum += entry(*a, own, at[batch.size()], k) * entry(*out, own, k, at.back());
      require_near(sum, at[batch.size()] == at.back() ? 1 : 0, 2, a->dtype(), "an element of input * out");
    });
  });
}

TEST(Sweep, slogdet) {
  for_samples(ops::kSlogdet, Devices::kOnlyCpu, [](Sample& sample) {
    const Dims batch = sample.sizes(sample.random.between(0, 2), 0, 2);
    std::vector<int64_t> columns(sample.random.between(0, 5));
    std::iota(columns.begin(), columns.end(), 0);
    Tensor* const a = sound_matrices(sample, batch, std::ssize(columns), true);
    const auto sign = [&](const Dims& at) { return std::copysign(1.0L, determinant(*a, at, columns)); };
    const auto logarithm = [&](const Dims& at) {
      return from_terms(std::log(std::fabs(determinant(*a, at, columns))), 25, kF64);
    };
    sample.check({a}, {whole(a->dtype(), batch, sign), whole(a->dtype(), batch, logarithm)});
  });
}

TEST(Slogdet, CallsSingularOnlyWhatRoundingCannotTellFromIt) {
  for_samples(ops::kSlogdet, Devices::kOnlyCpu, [](Sample& sample) {
    const auto expect = [&](const std::vector<Real>& elements, int64_t n, Real sign, Real logarithm) {
      Tensor* const a = sample.input(kF64, {n, n});
      for (int64_t i = 0; i < a->count(); ++i) a->set(i, elements[i]);
      sample.check({a}, {{kF64, {}, {sign}}, {kF64, {}, {Expected(logarithm, std::isinf(logarithm) ? 0 : 1e-12)}}});
    };
    expect({1, 2, 3, 4, 5, 6, 7, 8, 9}, 3, 0, -kInf);
    expect({1, 1, 1, 1 + 0x1p-52L}, 2, 1, std::log(0x1p-52L));
    expect({0, 0x1p-900L, 1, 0}, 2, -1, std::log(0x1p-900L));
  });
}

TEST(Sweep, qr) {
  for_samples(ops::kQr, Devices::kOnlyCpu, [](Sample& sample) {
    const Dims batch = sample.sizes(sample.random.between(0, 1), 1, 2);
    Tensor* const a = sample.input(sample.random.pick({kF32, kF64}), with(batch, sample.sizes(2, 0, 5)));
    const int64_t m = a->shape()[batch.size()];
    const int64_t n = a->shape().back();
    const bool is_complete = sample.random.one_in(2);
    const int64_t inner = is_complete ? m : std::min(m, n);
    Tensor* const q = sample.input(a->dtype(), with(batch, {m, inner}));
    Tensor* const r = sample.input(a->dtype(), with(batch, {inner, n}));
    if (!sample.run({a, Scalar(is_complete ? 1 : 0), q, r})) return;
    for_each_index(batch, [&](const Dims& own) {
      for_each_index({m, n}, [&](const Dims& at) {
        Real sum = 0;
        for (int64_t k = 0; k < inner; ++k) sum += entry(*q, own, at[0], k) * entry(*r, own, k, at[1]);
        require_near(sum, entry(*a, own, at[0], at[1]), 30, a->dtype(), "an element of q * r");
        if (at[0] > at[1] && at[0] < inner)
          require_near(entry(*r, own, at[0], at[1]), 0, 0, a->dtype(), "r below its diagonal");
      });
      for_each_index({inner, inner}, [&](const Dims& at) {
        Real sum = 0;
        for (int64_t k = 0; k < m; ++k) sum += entry(*q, own, k, at[0]) * entry(*q, own, k, at[1]);
        require_near(sum, at[0] == at[1] ? 1 : 0, 2, a->dtype(), "an element of q^T * q");
      });
    });
    const auto same_r = [&](const Dims& at) { return element_at(*r, at); };
    if (!is_complete)
      sample.check({a, std::string_view("r")}, {{a->dtype(), {0}}, whole(r->dtype(), r->shape(), same_r)});
  });
}

TEST(Sweep, triangular_solve) {
  for_samples(ops::kTriangularSolve, Devices::kOnlyCpu, [](Sample& sample) {
    const Dims batch = sample.sizes(sample.random.between(0, 2), 1, 2);
    const int64_t n = sample.random.between(0, 4);
    Tensor* const a = sound_matrices(sample, last_of(batch, sample.random.between(0, batch.size())), n, false);
    Tensor* const b = sample.input(a->dtype(), with(batch, {n, sample.random.between(0, 3)}));
    const bool upper = sample.random.one_in(2);
    const bool transpose = sample.random.one_in(2);
    const bool is_unit = sample.random.one_in(2);
    Tensor* const x = sample.input(a->dtype(), b->shape());
    Tensor* const copy = sample.input(a->dtype(), with(batch, {n, n}));
    if (!sample.run({b, a, Scalar(upper), Scalar(transpose), Scalar(is_unit), x, copy})) return;
    for_each_index(copy->shape(), [&](const Dims& at) {
      require_near(element_at(*copy, at).real(), element_at(*a, at).real(), 0, kF64, "the copy of A");
    });
    for_each_index(b->shape(), [&](const Dims& at) {
      const Dims own = first_of(at, batch.size());
      Real sum = 0;
      Real size = 0;
      for (int64_t k = 0; k < n; ++k) {
        const int64_t row = transpose ? k : at[batch.size()];
        const int64_t column = transpose ? at[batch.size()] : k;
        if (upper ? row > column : row < column) continue;
        const Real term = (is_unit && row == column ? 1 : entry(*a, own, row, column)) * entry(*x, own, k, at.back());
        sum += term;
        size += std::fabs(term);
      }
      require_near(sum, element_at(*b, at).real(), size, a->dtype(), "an element of A * solution");
    });
  });
}

TEST(Sweep, cross) {
  for_samples(ops::kCross, Devices::kAll, [](Sample& sample) {
    Dims shape = sample.sizes(sample.random.between(1, 3), 0, 3);
    const int axis = sample.random.between(0, shape.size() - 1);
    shape[axis] = 3;
    Tensor* const a = sample.input(sample.random.pick({kI32, kI64, kF16, kF32, kF64, kC64}), shape);
    Tensor* const b =
        sample.input(a->dtype(), last_of(shape, sample.random.between(shape.size() - axis, shape.size())));
    sample.check({a, b, sample.spelled(axis, shape.size())}, {whole(a->dtype(), shape, [&](const Dims& at) {
                   const auto next = [&](const Tensor* vectors, int steps) {
                     Dims own = at;
                     own[axis] = (at[axis] + steps) % 3;
                     return element_at(*vectors, own);
                   };
                   return from_terms(next(a, 1) * next(b, 2) - next(a, 2) * next(b, 1), is_whole(a->dtype()) ? 0 : 324,
                                     a->dtype());
                 })});
  });
}

}  // namespace
}  // namespace tolera::test
