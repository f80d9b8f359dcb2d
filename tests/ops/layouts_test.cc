// Operators that copy and fill, against references that follow each index. Each test bears the name of its operator.
#include <gtest/gtest.h>

#include <cmath>

#include "ops/families.h"
#include "support/samples.h"

namespace tolera::test {
namespace {

using enum DType;

// Gives the input that the result reads at an index, or none for `otherwise`.
using Source = std::function<std::optional<Dims>(Dims at)>;

Whole picked_from(const Tensor* x, const Dims& shape, const Source& source, Value otherwise = 0) {
  return whole(x->dtype(), shape, [&](const Dims& at) {
    const std::optional<Dims> from = source(at);
    return from ? element_at(*x, *from) : otherwise;
  });
}

Tensor* small_input(Sample& sample, int least_rank, int64_t least_size = 0) {
  return sample.input(sample.dtype(), sample.sizes(sample.random.between(least_rank, 4), least_size, 5), /*wild=*/true);
}

int any_axis(Sample& sample, const Tensor* x) { return sample.random.between(0, x->shape().size() - 1); }

int64_t position_of(const Dims& at, const Dims& shape) {
  int64_t position = 0;
  for (int axis = 0; axis < shape.size(); ++axis) position = position * shape[axis] + at[axis];
  return position;
}

int64_t modulo(int64_t a, int64_t b) { return (a % b + b) % b; }

TEST(Sweep, slice) {
  for_samples(ops::kSlice, Devices::kAll, [](Sample& sample) {
    Tensor* const x = small_input(sample, 1);
    const int axis = any_axis(sample, x);
    const int64_t start = sample.random.between(-7, 7);
    const int64_t end = sample.random.one_in(5) ? INT64_MAX : sample.random.between(-7, 7);
    const int64_t step = sample.random.between(1, 3);
    Dims shape = x->shape();
    Dims taken;
    for (int64_t i = std::max<int64_t>(start < 0 ? start + shape[axis] : start, 0);
         i < std::min(end < 0 ? end + shape[axis] : end, shape[axis]); i += step)
      taken.push_back(i);
    shape[axis] = taken.size();
    sample.check({x, sample.spelled(axis, shape.size()), Scalar(start), Scalar(end), Scalar(step)},
                 {picked_from(x, shape, [&](Dims at) {
                   at[axis] = taken[at[axis]];
                   return at;
                 })});
  });
}

TEST(Sweep, permute) {
  for_samples(ops::kPermute, Devices::kAll, [](Sample& sample) {
    Tensor* const x = small_input(sample, 0);
    const Dims axes = sample.random.shuffled_axes(x->shape().size());
    Dims shape;
    for (const int64_t axis : axes) shape.push_back(x->shape()[axis]);
    sample.check({x, axes}, {picked_from(x, shape, [&](const Dims& at) {
                   Dims from = at;
                   for (int k = 0; k < axes.size(); ++k) from[axes[k]] = at[k];
                   return from;
                 })});
  });
}

TEST(Sweep, flatten) {
  for_samples(ops::kFlatten, Devices::kAll, [](Sample& sample) {
    Tensor* const x = small_input(sample, 0);
    const Dims own = x->shape().empty() ? Dims{1} : x->shape();
    const int first = sample.random.between(0, own.size() - 1);
    const int last = sample.random.between(first, own.size() - 1);
    const int64_t merged = count_of(last_of(first_of(own, last + 1), last + 1 - first));
    const Dims shape = with(with(first_of(own, first), {merged}), last_of(own, own.size() - last - 1));
    sample.check({x, sample.spelled(first, own.size()), sample.spelled(last, own.size())},
                 {picked_from(x, shape, [&](const Dims& at) { return index_of(position_of(at, shape), x->shape()); })});
  });
}

TEST(Sweep, repeat) {
  for_samples(ops::kRepeat, Devices::kAll, [](Sample& sample) {
    Tensor* const x = sample.input(sample.dtype(), sample.sizes(sample.random.between(0, 3), 0, 4), /*wild=*/true);
    const Dims own = with(Dims::filled(sample.random.between(0, 1), 1), x->shape());
    const Dims repeats = sample.sizes(own.size(), sample.random.one_in(8) ? 0 : 1, 3);
    Dims shape = own;
    for (int axis = 0; axis < own.size(); ++axis) shape[axis] *= repeats[axis];
    sample.check({x, repeats}, {picked_from(x, shape, [&](Dims at) {
                   for (int axis = 0; axis < own.size(); ++axis) at[axis] %= own[axis];
                   return at;
                 })});
  });
}

TEST(Sweep, repeat_interleave) {
  for_samples(ops::kRepeatInterleave, Devices::kAll, [](Sample& sample) {
    Tensor* const x = small_input(sample, 0);
    const int64_t repeats = sample.random.between(0, 3);
    if (x->shape().empty() || sample.random.one_in(3)) {
      const auto source = [&](const Dims& at) { return index_of(at[0] / repeats, x->shape()); };
      return sample.check({x, Scalar(repeats), {}, {}}, {picked_from(x, {x->count() * repeats}, source)});
    }
    const int axis = any_axis(sample, x);
    Dims shape = x->shape();
    shape[axis] *= repeats;
    sample.check({x, Scalar(repeats), sample.spelled(axis, shape.size()), Scalar(shape[axis])},
                 {picked_from(x, shape, [&](Dims at) {
                   at[axis] /= repeats;
                   return at;
                 })});
  });
}

TEST(Sweep, roll) {
  for_samples(ops::kRoll, Devices::kAll, [](Sample& sample) {
    Tensor* const x = small_input(sample, 1);
    const Dims& shape = x->shape();
    const Dims axes = sample.sizes(sample.random.between(0, 3), 0, shape.size() - 1);
    const Dims shifts = sample.sizes(std::max(axes.size(), 1), -12, 12);
    sample.check({x, shifts, axes}, {picked_from(x, shape, [&](Dims at) {
                   if (axes.empty()) return index_of(modulo(position_of(at, shape) - shifts[0], x->count()), shape);
                   for (int i = 0; i < axes.size(); ++i) at[axes[i]] = modulo(at[axes[i]] - shifts[i], shape[axes[i]]);
                   return at;
                 })});
  });
}

void sweep_triangle(const ops::OpDef& op, int side) {
  for_samples(op, Devices::kAll, [&](Sample& sample) {
    Tensor* const x = small_input(sample, 2);
    const int64_t diagonal = sample.random.between(-6, 6);
    sample.check({x, Scalar(diagonal)}, {picked_from(x, x->shape(), [&](const Dims& at) {
                   return side * (at.back() - at[at.size() - 2] - diagonal) >= 0 ? std::optional(at) : std::nullopt;
                 })});
  });
}

TEST(Sweep, tril) { sweep_triangle(ops::kTril, -1); }
TEST(Sweep, triu) { sweep_triangle(ops::kTriu, 1); }

// `rest` follows the input and the amounts. Its value is 1.
void sweep_padding(const ops::OpDef& op, bool mirrors, int most_axes, const std::vector<Argument>& rest) {
  for_samples(op, Devices::kAll, [&](Sample& sample) {
    Tensor* const x = small_input(sample, 1, mirrors ? 1 : 0);
    const Dims& own = x->shape();
    Dims shape = own;
    Dims before = Dims::filled(own.size(), 0);
    Dims pad;
    for (int axis = own.size() - 1, count = sample.random.between(1, std::min(own.size(), most_axes)); count > 0;
         --axis, --count) {
      pad = with(pad, mirrors ? sample.sizes(2, 0, own[axis] - 1) : sample.sizes(2, -own[axis] / 2, 2));
      before[axis] = pad[pad.size() - 2];
      shape[axis] += before[axis] + pad.back();
    }
    const auto source = [&](Dims at) -> std::optional<Dims> {
      for (int axis = 0; axis < own.size(); ++axis) {
        const int64_t i = at[axis] - before[axis];
        if (!mirrors && (i < 0 || i >= own[axis])) return std::nullopt;
        at[axis] = i < own[axis] ? std::abs(i) : 2 * (own[axis] - 1) - i;
      }
      return at;
    };
    std::vector<Argument> arguments{x, pad};
    arguments.insert(arguments.end(), rest.begin(), rest.end());
    sample.check(arguments, {picked_from(x, shape, source, 1)});
  });
}

TEST(Sweep, constant_pad_nd) { sweep_padding(ops::kConstantPadNd, false, 4, {Scalar(1.0)}); }
TEST(Sweep, reflection_pad1d) { sweep_padding(ops::kReflectionPad1d, true, 1, {}); }

TEST(Sweep, pad) {
  sweep_padding(ops::kPad, false, 4, {std::string_view("constant"), Scalar(1)});
  sweep_padding(ops::kPad, true, 3, {std::string_view("reflect"), {}});
}

// A tensor, and slices of it that an index lists.
struct Slices {
  Tensor* x;
  int axis;
  Tensor* index;
  Tensor* source;

  explicit Slices(Sample& sample) : x(small_input(sample, 1, 1)), axis(any_axis(sample, x)) {
    Dims shape = x->shape();
    shape[axis] = sample.random.between(0, 6);
    index = sample.input(sample.random.pick({kI32, kI64}), {shape[axis]});
    for (int64_t i = 0; i < index->count(); ++i) index->set(i, sample.random.between(0, x->shape()[axis] - 1));
    source = sample.input(x->dtype(), shape, /*wild=*/true);
  }

  Whole overwritten(std::optional<Value> value = {}) const {
    return whole(x->dtype(), x->shape(), [&](const Dims& at) {
      Value last = element_at(*x, at);
      Dims from = at;
      for (from[axis] = 0; from[axis] < index->count(); ++from[axis]) {
        if (index->get(from[axis]) == Value(at[axis])) last = value.value_or(element_at(*source, from));
      }
      return last;
    });
  }
};

TEST(Sweep, index_copy) {
  for_samples(ops::kIndexCopy, Devices::kOnlyCpu, [](Sample& sample) {
    const Slices slices(sample);
    sample.check({slices.x, Scalar(slices.axis), slices.index, slices.source}, {slices.overwritten()});
  });
}

TEST(Sweep, index_copy_) {
  for_samples(ops::kIndexCopyInPlace, Devices::kOnlyCpu, [](Sample& sample) {
    const Slices slices(sample);
    sample.check_in_place(slices.x, {Scalar(slices.axis), slices.index, slices.source}, slices.overwritten());
  });
}

TEST(Sweep, index_fill) {
  for_samples(ops::kIndexFill, Devices::kOnlyCpu, [](Sample& sample) {
    const Slices slices(sample);
    sample.check({slices.x, Scalar(slices.axis), slices.index, Scalar(1.0)}, {slices.overwritten(1)});
  });
}

TEST(Sweep, upsample_nearest2d) {
  for_samples(ops::kUpsampleNearest2d, Devices::kOnlyCpu, [](Sample& sample) {
    Tensor* const x = small_input(sample, 3, 1);
    const Dims size = sample.sizes(2, 1, 11);
    const Dims shape = with(first_of(x->shape(), x->shape().size() - 2), size);
    sample.check({x, size}, {picked_from(x, shape, [&](Dims at) {
                   for (int axis = 0; axis < at.size(); ++axis) at[axis] = at[axis] * x->shape()[axis] / shape[axis];
                   return at;
                 })});
  });
}

TEST(Sweep, ones) {
  for_samples(ops::kOnes, Devices::kAll, [](Sample& sample) {
    const Whole result = whole(sample.dtype(), sample.shape(0, 300), [](const Dims& /*at*/) { return 1; });
    sample.check({result.shape, result.dtype}, {result});
  });
}

TEST(Sweep, eye) {
  for_samples(ops::kEye, Devices::kAll, [](Sample& sample) {
    const Dims shape = sample.sizes(2, 0, 7);
    const Argument columns = shape[0] == shape[1] ? Argument() : Scalar(shape[1]);
    sample.check({Scalar(shape[0]), columns, {}},
                 {whole(sample.dtype(), shape, [](const Dims& at) { return at[0] == at[1]; })});
  });
}

TEST(Sweep, arange) {
  for_samples(ops::kArange, Devices::kAll, [](Sample& sample) {
    // Integers beyond 2^53 must stay exact.
    const bool is_large = sample.random.one_in(3);
    const Real unit = is_large ? 1 : 0.25;
    const Real start = unit * sample.random.between(-9, 9) + (is_large ? 0x1p60L : 0);
    const Real step = unit * sample.random.pick({-7, -1, 1, 3});
    const Real end = start + std::copysign(unit, step) * sample.random.between(0, 50);
    Whole result{is_large ? kI64 : sample.random.pick({kF16, kF32, kF64})};
    for (Real x = start; (end - x) * step > 0; x += step) result.values.push_back(Expected::any_zero(x));
    result.shape = {std::ssize(result.values)};
    const auto given = [&](Real x) { return scalar_of(x, is_large ? kI64 : kF64); };
    sample.check({given(start), given(end), given(step), {}}, {result});
  });
}

TEST(Sweep, linspace) {
  for_samples(ops::kLinspace, Devices::kAll, [](Sample& sample) {
    const double start = sample.random.uniform(-9, 9);
    const double end = sample.random.uniform(-9, 9);
    const int64_t steps = sample.random.between(0, 40);
    sample.check({Scalar(start), Scalar(end), Scalar(steps), {}},
                 {whole(sample.random.pick({kBF16, kF32, kF64, kI32}), {steps}, [&](const Dims& at) -> Expected {
                   if (at[0] == 0 || at[0] == steps - 1) return at[0] == 0 ? start : end;
                   return from_terms(start + (Real{end} - start) * at[0] / (steps - 1), 18, kF64);
                 })});
  });
}

}  // namespace
}  // namespace tolera::test
