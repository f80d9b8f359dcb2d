// Operators on sliding windows, against plain loops. Each test bears the name of its operator.
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "ops/families.h"
#include "support/samples.h"

namespace tolera::test {
namespace {

using enum DType;

struct Sliding {
  Dims size;
  Dims stride;
  Dims padding;
  Dims dilation;
  Dims image;

  Sliding(Sample& sample, int rank, int64_t most_dilation)
      : size(sample.sizes(rank, 1, 3)),
        stride(sample.sizes(rank, 1, 3)),
        dilation(sample.sizes(rank, 1, most_dilation)) {
    for (int axis = 0; axis < rank; ++axis) {
      padding.push_back(sample.random.between(0, size[axis] / 2));
      image.push_back(std::max<int64_t>(span(axis) - 2 * padding[axis], 1) +
                      sample.random.between(0, rank == 3 ? 1 : 4));
    }
  }

  int64_t span(int axis) const { return (size[axis] - 1) * dilation[axis] + 1; }

  // Windows are added while they fit. With `ceil_mode` one more may start in the image, if elements are left over.
  Dims counts(bool ceil_mode = false) const {
    Dims counts = Dims::filled(size.size(), 0);
    for (int axis = 0; axis < size.size(); ++axis) {
      int64_t start = -padding[axis];
      for (; start + span(axis) <= image[axis] + padding[axis]; start += stride[axis]) ++counts[axis];
      if (ceil_mode && start < image[axis] && start - stride[axis] + span(axis) < image[axis] + padding[axis])
        ++counts[axis];
    }
    return counts;
  }

  // Where in the image a place of a window lies.
  Dims position(Dims window, const Dims& place) const {
    for (int axis = 0; axis < size.size(); ++axis)
      window[axis] = window[axis] * stride[axis] + place[axis] * dilation[axis] - padding[axis];
    return window;
  }

  bool is_inside(const Dims& position, int64_t paddings = 0) const {
    for (int axis = 0; axis < size.size(); ++axis) {
      const int64_t margin = paddings * padding[axis];
      if (position[axis] < -margin || position[axis] >= image[axis] + margin) return false;
    }
    return true;
  }
};

TEST(Sweep, unfold) {
  for_samples(ops::kUnfold, Devices::kAll, [](Sample& sample) {
    const Sliding windows(sample, 2, 2);
    const Dims batch = sample.sizes(sample.random.between(0, 1), 0, 2);
    const Dims rows = with({sample.random.between(1, 2)}, windows.size);
    Tensor* const x = sample.input(sample.random.pick({kU8, kF16, kF32, kC128}),
                                   with(with(batch, {rows[0]}), windows.image), /*wild=*/true);
    const Dims counts = windows.counts();
    sample.check({x, windows.size, windows.dilation, windows.padding, windows.stride},
                 {whole(x->dtype(), with(batch, {count_of(rows), count_of(counts)}), [&](const Dims& at) {
                   const Dims row = index_of(at[batch.size()], rows);
                   const Dims position = windows.position(index_of(at.back(), counts), last_of(row, 2));
                   return windows.is_inside(position)
                              ? element_at(*x, with(with(first_of(at, batch.size()), {row[0]}), position))
                              : 0;
                 })});
  });
}

TEST(Sweep, max_pool2d) {
  for_samples(ops::kMaxPool2d, Devices::kAll, [](Sample& sample) {
    const Sliding windows(sample, 2, 2);
    const Dims batch = sample.sizes(sample.random.between(1, 2), 1, 2);
    Tensor* const x = sample.input(sample.dtype(), with(batch, windows.image), sample.random.one_in(3));
    const bool ceil_mode = sample.random.one_in(2);
    sample.check({x, windows.size, windows.stride, windows.padding, windows.dilation, Scalar(ceil_mode)},
                 {whole(x->dtype(), with(batch, windows.counts(ceil_mode)), [&](const Dims& at) {
                   Real largest = -kInf;
                   for_each_index(windows.size, [&](const Dims& place) {
                     const Dims position = windows.position(last_of(at, 2), place);
                     if (!windows.is_inside(position) || std::isnan(largest)) return;
                     const Real value = element_at(*x, with(first_of(at, batch.size()), position)).real();
                     if (!(value <= largest)) largest = value;
                   });
                   return largest == 0 ? Expected::any_zero(0) : largest;
                 })});
  });
}

TEST(Sweep, avg_pool2d) {
  for_samples(ops::kAvgPool2d, Devices::kAll, [](Sample& sample) {
    const Sliding windows(sample, 2, 1);
    const Dims batch = sample.sizes(sample.random.between(1, 2), 1, 2);
    Tensor* const x = sample.input(sample.dtype(), with(batch, windows.image));
    const bool ceil_mode = sample.random.one_in(2);
    const bool counts_padding = sample.random.one_in(2);
    const int64_t divisor = sample.random.pick({0, 0, 7});
    sample.check(
        {x, windows.size, windows.stride, windows.padding, Scalar(ceil_mode), Scalar(counts_padding), Scalar(divisor)},
        {whole(x->dtype(), with(batch, windows.counts(ceil_mode)), [&](const Dims& at) {
          Value sum;
          Real count = 0;
          for_each_index(windows.size, [&](const Dims& place) {
            const Dims position = windows.position(last_of(at, 2), place);
            if (windows.is_inside(position)) sum += element_at(*x, with(first_of(at, batch.size()), position));
            if (windows.is_inside(position, counts_padding ? 1 : 0)) ++count;
          });
          return from_terms(sum / (divisor != 0 ? divisor : count), 81, kF64);
        })});
  });
}

TEST(Sweep, convolution) {
  for_samples(ops::kConvolution, Devices::kOnlyCpu, [](Sample& sample) {
    const int rank = sample.random.pick({1, 1, 2, 2, 3});
    const Sliding windows(sample, rank, 2);
    const bool transposed = sample.random.one_in(2);
    const int64_t groups = sample.random.between(1, 2);
    // A plain convolution goes from the wide tensor to the narrow one, and a transposed one sends each term back.
    const Dims channels = sample.sizes(2, 1, 2);
    const int64_t batch = sample.random.between(1, 2);
    const Dims narrow = with({batch, groups * channels[0]}, windows.counts());
    const Dims wide = with({batch, groups * channels[1]}, windows.image);
    Tensor* const x = sample.input(sample.dtype(), transposed ? narrow : wide);
    Tensor* const weight = sample.input(x->dtype(), with({narrow[1], channels[1]}, windows.size));
    const Dims& shape = transposed ? wide : narrow;
    Tensor* const bias = sample.random.one_in(2) ? sample.input(x->dtype(), {shape[1]}) : nullptr;
    std::map<std::vector<int64_t>, Value> totals;
    for_each_index(narrow, [&](const Dims& at) {
      for_each_index(last_of(weight->shape(), rank + 1), [&](const Dims& tap) {
        const Dims position = windows.position(last_of(at, rank), last_of(tap, rank));
        if (!windows.is_inside(position)) return;
        const Dims in_wide = with({at[0], at[1] / channels[0] * channels[1] + tap[0]}, position);
        const Dims& to = transposed ? in_wide : at;
        totals[{to.begin(), to.end()}] +=
            element_at(*x, transposed ? at : in_wide) * element_at(*weight, with({at[1]}, tap));
      });
    });
    Dims left_over;
    for (int axis = 0; axis < rank; ++axis)
      left_over.push_back((windows.image[axis] + 2 * windows.padding[axis] - windows.span(axis)) %
                          windows.stride[axis]);
    sample.check({x, weight, or_omitted(bias), windows.stride, windows.padding, windows.dilation, Scalar(transposed),
                  left_over, Scalar(groups)},
                 {whole(x->dtype(), shape, [&](const Dims& at) {
                   return from_terms(totals[{at.begin(), at.end()}] + (bias != nullptr ? bias->get(at[1]) : 0),
                                     81.0 * weight->count(), x->dtype(), 2);
                 })});
  });
}

}  // namespace
}  // namespace tolera::test
