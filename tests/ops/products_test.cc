// Products and attention, against plain loops. Each test bears the name of its operator.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "ops/families.h"
#include "support/samples.h"

namespace tolera::test {
namespace {

using enum DType;

Expected inner_product(const std::vector<Value>& a, const std::vector<Value>& b, DType dtype) {
  uint64_t wrapped = 0;
  Value sum;
  Real size = 0;
  for (size_t k = 0; k < a.size(); ++k) {
    if (is_whole(dtype)) wrapped += twos_complement(a[k]) * twos_complement(b[k]);
    sum += a[k] * b[k];
    size += std::abs(a[k].real() * b[k].real()) + std::abs(a[k].imag()) * std::abs(b[k]) + std::abs(b[k].imag() * a[k]);
  }
  if (is_whole(dtype)) return cast(static_cast<Real>(wrapped), kU64, dtype);
  const Real rounding = part_of(dtype) == kF64 ? 0x1p-53 : 0x1p-24;
  return {sum, size * rounding * static_cast<Real>(a.size() + 2) + std::numeric_limits<Real>::min()};
}

TEST(Sweep, matmul) {
  for_samples(ops::kMatmul, Devices::kOnlyCpu, [](Sample& sample) {
    Random& random = sample.random;
    // One size may pass the edge of a block.
    Dims sizes{random.between(0, 19), random.between(0, 19), random.between(0, 19)};
    if (random.one_in(3)) sizes[random.between(0, 2)] = random.pick({65, 256, 300});
    const bool has_rows = !random.one_in(5);
    const bool has_columns = !random.one_in(5);
    const Dims batch =
        first_of({random.between(1, 2), random.between(1, 2)}, has_rows || has_columns ? random.between(0, 2) : 0);
    const Dims own_batch = random.pick<Dims>({batch, Dims::filled(batch.size(), 1), Dims()});
    const bool a_is_whole_batch = !has_columns || (has_rows && random.one_in(2));
    const Dims a_shape = has_rows ? with(a_is_whole_batch ? batch : own_batch, {sizes[0], sizes[1]}) : Dims{sizes[1]};
    const Dims b_shape =
        has_columns ? with(a_is_whole_batch ? own_batch : batch, {sizes[1], sizes[2]}) : Dims{sizes[1]};
    const DType first = sample.dtype();
    const DType other = sample.dtype();
    Tensor* const a = sample.input(first, a_shape);
    Tensor* const b = sample.input(common_dtype(first, other) && random.one_in(3) ? other : first, b_shape);
    const DType dtype = *common_dtype(a->dtype(), b->dtype());

    const Dims full = with(batch, {has_rows ? sizes[0] : 1, has_columns ? sizes[2] : 1});
    Whole result = whole(dtype, full, [&](const Dims& at) {
      const Dims outer = first_of(at, batch.size());
      std::vector<Value> row(sizes[1]);
      std::vector<Value> column(sizes[1]);
      for (int64_t k = 0; k < sizes[1]; ++k) {
        row[k] = cast(element_at(*a, with(outer, {at[batch.size()], k})), a->dtype(), dtype);
        column[k] = cast(has_columns ? element_at(*b, with(outer, {k, at.back()})) : b->get(k), b->dtype(), dtype);
      }
      return inner_product(row, column, dtype);
    });
    result.shape = batch;
    if (has_rows) result.shape.push_back(sizes[0]);
    if (has_columns) result.shape.push_back(sizes[2]);
    sample.check({a, b}, {result});
  });
}

// Any strides seldom give a dense transposed matrix, which is how models keep their weights.
Tensor dense_columns(const Tensor& matrix) {
  Tensor copy(Layout(matrix.dtype(), matrix.shape(), {1, std::max<int64_t>(matrix.shape()[0], 1)}), 0);
  for (int64_t i = 0; i < copy.count(); ++i) std::memcpy(copy.at(i), matrix.at(i), size_of(copy.dtype()));
  return copy;
}

// Of tensors that are seen as [batch, m, k] and [batch, k, n].
Whole product_of(const Tensor& a, const Tensor& b, const Dims& sizes, const Dims& shape) {
  const int64_t depth = sizes[2];
  const DType dtype = *common_dtype(a.dtype(), b.dtype());
  Whole result = whole(dtype, {sizes[0], sizes[1], sizes[3]}, [&](const Dims& at) {
    std::vector<Value> row(depth);
    std::vector<Value> column(depth);
    for (int64_t k = 0; k < depth; ++k) {
      row[k] = a.get(((at[0] * sizes[1] + at[1]) * depth + k) % a.count());
      column[k] = b.get(((at[0] * depth + k) * sizes[3] + at[2]) % b.count());
    }
    return inner_product(row, column, dtype);
  });
  result.shape = shape;
  return result;
}

TEST(Sweep, mm) {
  for_samples(ops::kMm, Devices::kOnlyCpu, [](Sample& sample) {
    // Around the edges of bands, panels and blocks.
    const Dims sizes = sample.random.pick<Dims>({{1, 70, 9},
                                                 {4, 100, 37},
                                                 {7, 33, 5},
                                                 {17, 3, 35},
                                                 {37, 35, 2},
                                                 {27, 9, 17},
                                                 {1, 8300, 2},
                                                 {2, 5, 1030},
                                                 {97, 2, 16},
                                                 {16, 2, 257}});
    Tensor* const a = sample.input(sample.random.pick({kF32, kF32, kF16, kF64}), first_of(sizes, 2));
    Tensor* const b = sample.input(sample.random.pick({a->dtype(), kF16, kBF16}), last_of(sizes, 2));
    Tensor weights = dense_columns(*b);
    sample.check({a, sample.random.one_in(2) ? &weights : b},
                 {product_of(*a, *b, with({1}, sizes), {sizes[0], sizes[2]})});
  });
}

TEST(Sweep, bmm) {
  for_samples(ops::kBmm, Devices::kOnlyCpu, [](Sample& sample) {
    const Dims sizes = sample.sizes(4, 1, 4);
    const int64_t shared = sample.random.between(0, 2);
    Tensor* const a = sample.input(sample.dtype(), {shared == 1 ? 1 : sizes[0], sizes[1], sizes[2]});
    Tensor* const b = sample.input(a->dtype(), {shared == 2 ? 1 : sizes[0], sizes[2], sizes[3]});
    sample.check({a, b}, {product_of(*a, *b, sizes, {sizes[0], sizes[1], sizes[3]})});
  });
}

TEST(Sweep, mv) {
  for_samples(ops::kMv, Devices::kOnlyCpu, [](Sample& sample) {
    Tensor* const a = sample.input(sample.dtype(), sample.sizes(2, 0, 40));
    Tensor* const b = sample.input(a->dtype(), last_of(a->shape(), 1));
    sample.check({a, b}, {product_of(*a, *b, with(with({1}, a->shape()), {1}), first_of(a->shape(), 1))});
  });
}

TEST(Sweep, dot) {
  for_samples(ops::kDot, Devices::kOnlyCpu, [](Sample& sample) {
    Tensor* const a = sample.input(sample.dtype(), sample.sizes(sample.random.one_in(5) ? 0 : 1, 0, 100));
    Tensor* const b = sample.input(a->dtype(), a->shape());
    sample.check({a, b}, {product_of(*a, *b, {1, 1, a->count(), 1}, {})});
  });
}

TEST(Sweep, einsum) {
  for_samples(ops::kEinsum, Devices::kOnlyCpu, [](Sample& sample) {
    const Dims sizes = sample.sizes(4, sample.random.one_in(8) ? 0 : 1, 3);
    const auto letters = [](const Dims& labels) {
      std::string text;
      for (const int64_t label : labels) text += "aZbY"[label];
      return text;
    };
    const auto at_labels = [](const Dims& values, const Dims& labels) {
      Dims picked;
      for (const int64_t label : labels) picked.push_back(values[label]);
      return picked;
    };
    const DType dtype = sample.random.pick({kI64, kF16, kF32, kF64, kC64});
    std::vector<Tensor*> operands;
    std::vector<Dims> terms;
    std::string equation;
    Dims used = Dims::filled(4, 1);
    for (int count = sample.random.between(1, 3); count > 0; --count) {
      terms.push_back(sample.sizes(sample.random.between(0, 3), 0, 3));
      operands.push_back(sample.input(dtype, at_labels(sizes, terms.back())));
      equation += letters(terms.back()) + (count > 1 ? "," : " -> ");
      for (const int64_t label : terms.back()) used[label] = sizes[label];
    }
    Dims kept;
    for (const int64_t label : sample.random.shuffled_axes(4)) {
      if (equation.find(letters({label})) != std::string::npos && sample.random.one_in(2)) kept.push_back(label);
    }
    equation += letters(kept);
    sample.check({equation, operands}, {whole(dtype, at_labels(sizes, kept), [&](const Dims& at) {
                   Value sum;
                   Real size = 0;
                   for_each_index(used, [&](const Dims& labels) {
                     if (at_labels(labels, kept) != at) return;
                     Value term = 1;
                     for (size_t i = 0; i < terms.size(); ++i)
                       term *= element_at(*operands[i], at_labels(labels, terms[i]));
                     sum += term;
                     size += std::abs(term);
                   });
                   return from_terms(sum, dtype == kI64 ? 0 : size, dtype, 32);
                 })});
  });
}

TEST(Sweep, weight_quant_matmul) {
  for_samples(ops::kWeightQuantMatmul, Devices::kOnlyCpu, [](Sample& sample) {
    Random& random = sample.random;
    const int64_t depth = random.pick({0, 10, 32, 128, 128});
    const int64_t group_size = random.pick({0, 32, 32, 64, 4});
    const int64_t groups = group_size == 0 ? 1 : (depth + group_size - 1) / group_size;
    const int64_t columns = random.between(0, 9);
    const bool is_packed = random.one_in(2);
    Tensor* const x = sample.input(sample.dtype(), {random.pick({1, 1, 2, 4, 7}), depth});
    Tensor* const weight = sample.input(is_packed ? kU8 : kI8, {is_packed ? depth / 2 : depth, columns}, /*wild=*/true);
    Tensor* const scale = sample.input(sample.dtype(), {groups, columns});
    Tensor* const offset = random.one_in(4) ? sample.input(scale->dtype(), scale->shape()) : nullptr;
    const auto weight_at = [&](int64_t k, int64_t column) {
      const auto stored = static_cast<int>(element_at(*weight, {is_packed ? k / 2 : k, column}).real());
      const int half = k % 2 == 0 ? stored % 16 : stored / 16;
      const Dims group{group_size == 0 ? 0 : k / group_size, column};
      const Value whole_number = is_packed ? half - (half >= 8 ? 16 : 0) : stored;
      return (whole_number + (offset != nullptr ? element_at(*offset, group) : 0)) * element_at(*scale, group);
    };
    Tensor in_place = dense_columns(*weight);
    sample.check({x, random.one_in(4) ? weight : &in_place, scale, or_omitted(offset), Scalar(group_size)},
                 {whole(kF32, {x->shape()[0], columns}, [&](const Dims& at) {
                   std::vector<Value> row(depth);
                   std::vector<Value> column(depth);
                   for (int64_t k = 0; k < depth; ++k) {
                     row[k] = element_at(*x, {at[0], k});
                     column[k] = weight_at(k, at[1]);
                   }
                   return inner_product(row, column, kF32);
                 })});
  });
}

TEST(Sweep, scaled_dot_product_attention) {
  for_samples(ops::kScaledDotProductAttention, Devices::kOnlyCpu, [](Sample& sample) {
    Random& random = sample.random;
    const int64_t group = random.between(1, 3);
    const Dims batch = sample.sizes(2, 1, 2);
    const int64_t queries = random.between(0, 4);
    const int64_t keys = random.between(0, 11);
    const Dims features = sample.sizes(2, 1, 3);
    Tensor* const q = sample.input(sample.dtype(), {batch[0], batch[1] * group, queries, features[0]});
    Tensor* const k = sample.input(q->dtype(), with(batch, {keys, features[0]}));
    Tensor* const v = sample.input(q->dtype(), with(batch, {keys, features[1]}));
    const bool is_causal = random.one_in(4);
    const Dims mask_shape =
        last_of({batch[0], random.pick<int64_t>({1, batch[1] * group}), queries, keys}, random.between(2, 4));
    Tensor* const mask =
        is_causal || random.one_in(4) ? nullptr : sample.input(random.pick({kBool, q->dtype()}), mask_shape);
    const bool has_scale = random.one_in(2);
    const Real scale = has_scale ? 0.125 : 1 / std::sqrt(Real(features[0]));
    const auto attended = [&](const Dims& at) {
      Real total = 0;
      Value sum;
      for (int64_t j = 0; j < keys && (!is_causal || j <= at[2]); ++j) {
        Real score = mask != nullptr ? element_at(*mask, {at[0], at[1], at[2], j}).real() : 0;
        if (mask != nullptr && mask->dtype() == kBool) score = std::log(score);
        for (int64_t f = 0; f < features[0]; ++f)
          score +=
              scale * (element_at(*q, {at[0], at[1], at[2], f}) * element_at(*k, {at[0], at[1] / group, j, f})).real();
        total += std::exp(score);
        sum += std::exp(score) * element_at(*v, {at[0], at[1] / group, j, at[3]});
      }
      // A score may reach 150, and its rounding is that of its weight.
      return from_terms(total == 0 ? 0 : sum / total, 9, q->dtype(), 300);
    };
    sample.check(
        {q, k, v, or_omitted(mask), {}, Scalar(is_causal), has_scale ? Scalar(0.125) : Argument(), Scalar(group > 1)},
        {whole(q->dtype(), with(first_of(q->shape(), 3), {features[1]}), attended)});
  });
}

}  // namespace
}  // namespace tolera::test
