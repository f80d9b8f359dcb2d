// Faults as a kernel would make them are planted in random tensors, and diagnosis must name each and nothing else.
#include <gtest/gtest.h>

#include <cmath>

#include "report_reference.h"

namespace tolera::test {
namespace {

using enum DType;

// A correct result of rank 1 to 5, perhaps with rounding noise that passes, in which a fault is then planted.
class Kernel {
 public:
  Kernel(Random& random, std::initializer_list<DType> dtypes = {kF32, kF32, kF16, kBF16, kF64}, int least_rank = 1)
      : dtype(random.pick(dtypes)),
        shape(choose_shape(random, least_rank)),
        axis(static_cast<int>(random.between(0, shape.size() - 1))),
        noisy(random.one_in(2)),
        bulk(random.fork()),
        actual(dtype, {}),
        expected(dtype, {}) {
    shape[axis] += 24;
    actual = Tensor::with_any_strides(dtype, shape, random);
    expected = Tensor::with_any_strides(!random.one_in(4) ? dtype : dtype == kC64 ? kC128 : kF64, shape, random);
    // Many tensors hold a good share of zeros.
    const bool rectified = random.one_in(4);
    for (int64_t i = 0; i < expected.count(); ++i) {
      const double x = bulk.normal();
      expected.set(i, rectified && bulk.one_in(3) ? 0 : x);
      write(i, expected.get(i));
    }
  }

  void write(int64_t position, Value value) {
    const Real noise =
        noisy ? bulk.uniform(-0.4, 0.4) * std::max<Real>(spacing(1, dtype), 1e-8) * (dtype == kF16 ? 1 : 2) : 0;
    actual.set(position, value * (1 + noise));
  }

  template <class Fault>
  void plant(const Fault& fault) {
    for (int64_t i = 0; i < actual.count(); ++i) {
      if (const std::optional<Value> wrong = fault(index_of(i, shape), i)) write(i, *wrong);
    }
  }

  Value garbage() { return bulk.uniform(10, 200); }

  // The only pattern reported, which must be of that kind.
  Pattern find(std::string_view kind) {
    const std::vector<Pattern> patterns = report_of(actual, expected).diagnosis.patterns;
    story_ = actual.text() + " against " + expected.text() + (noisy ? " with noise" : "") + " gave:";
    for (const Pattern& pattern : patterns) story_.append("\n  ").append(pattern.text);
    require(patterns.size() == 1 && patterns[0].kind == kind);
    return patterns[0];
  }

  void require(bool holds) const {
    if (!holds) refute(story_);
  }

  DType dtype;
  Dims shape;
  int axis;  // has 26 indices or more
  bool noisy;
  Random bulk;
  Tensor actual;
  Tensor expected;

 private:
  static Dims choose_shape(Random& random, int least_rank) {
    const int rank = static_cast<int>(random.between(least_rank, 5));
    const double elements = random.one_in(60) ? 100'000 : random.pick({200, 1000});
    const auto side = static_cast<int64_t>(std::pow(elements, 1.0 / rank));
    Dims shape;
    for (int axis = 0; axis < rank; ++axis) shape.push_back(random.between(std::max<int64_t>(side / 2, 2), side + 1));
    return shape;
  }

  std::string story_;
};

using Wrong = std::optional<Value>;
constexpr int kCases = 150;

TEST(Patterns, RegionIsTheBoxOfATailARowOrATile) {
  for_all(kCases, [](Random& random) {
    Kernel kernel(random);
    std::vector<std::array<int64_t, 2>> box;
    for (int axis = 0; axis < kernel.shape.size(); ++axis) {
      const int64_t size = kernel.shape[axis];
      const int64_t length =
          axis == kernel.axis ? random.between(6, size / 3) : random.pick<int64_t>({size, size, 1, size / 2});
      const int64_t begin = random.pick<int64_t>({0, size - length, random.between(0, size - length)});
      box.push_back({begin, begin + length});
    }
    kernel.plant([&](const Dims& index, int64_t) {
      const auto inside = [](int64_t i, const std::array<int64_t, 2>& range) { return range[0] <= i && i < range[1]; };
      return std::equal(index.begin(), index.end(), box.begin(), inside) ? kernel.garbage() : Wrong();
    });
    kernel.require(kernel.find("region").ranges == box);
  });
}

TEST(Patterns, AnUnwrittenTailIsFoundEvenInASmallTensor) {
  for (const auto& [shape, tail] : {std::pair(Dims{20}, 4), {{35}, 3}, {{4, 4}, 1}, {{3, 5}, 1}, {{66}, 2}}) {
    Tensor expected(kF32, shape);
    for (int64_t i = 0; i < expected.count(); ++i) expected.set(i, std::sin(i + 1));
    Tensor actual = expected;
    for (int64_t i = 0; i < actual.count(); ++i) {
      if (i % shape.back() >= shape.back() - tail) actual.set(i, 0);
    }
    const std::vector<Pattern> patterns = report_of(actual, expected).diagnosis.patterns;
    ASSERT_EQ(patterns.size(), 2) << text_of(shape);
    EXPECT_EQ(patterns[0].ranges.value().back()[0], shape.back() - tail);
    const bool follows_a_tile = shape.back() > 16;
    EXPECT_EQ(patterns[1].text,
              std::string("every mismatching value is 0") + (follows_a_tile ? ": never written?" : ""));
  }
}

TEST(Patterns, PeriodicNamesTheLane) {
  for_all(kCases, [](Random& random) {
    Kernel kernel(random);
    const int64_t period = random.pick({2, 3, 4, 8});
    const int64_t phase = random.between(0, period - 1);
    kernel.plant(
        [&](const Dims& index, int64_t) { return index[kernel.axis] % period == phase ? kernel.garbage() : Wrong(); });
    const auto found = kernel.find("periodic");
    kernel.require(found.axis == kernel.axis && found.period == period && found.phase == phase);
  });
}

std::vector<std::string> texts_for(const Dims& shape, Wrong (*fault)(int64_t row, int64_t column),
                                   int zeros_in_ten = 0) {
  Random random(1);
  Tensor expected(kF32, shape);
  Tensor actual(kF32, shape);
  for (int64_t i = 0; i < expected.count(); ++i) {
    expected.set(i, random.between(0, 9) < zeros_in_ten ? 0 : random.normal());
    actual.set(i, fault(i / shape[1], i % shape[1]).value_or(expected.get(i)));
  }
  std::vector<std::string> texts;
  for (const Pattern& pattern : report_of(actual, expected).diagnosis.patterns) texts.push_back(pattern.text);
  return texts;
}

TEST(Patterns, SayNoMoreAndNoLessThanTheDataShows) {
  using Texts = std::vector<std::string>;
  EXPECT_EQ(texts_for({64, 50}, [](int64_t row, int64_t column) { return row % 63 == 0 ? 9 + column : Wrong(); }),
            Texts{"along axis 0, only the indices 0 and 63 mismatch"});
  EXPECT_EQ(
      texts_for({8, 100}, [](int64_t row,
                             int64_t column) { return row == 5 && column > 40 && column % 2 == 1 ? column : Wrong(); }),
      (Texts{"along axis 1, only the indices 41 to 99 in steps of 2 mismatch", "all mismatches lie in [5, 41:100]"}));
  // Each thread sees a period of its own.
  const auto two_periods = [](int64_t row, int64_t column) {
    return column % (row < 4 ? 4 : 6) == 0 ? 9 + column : Wrong();
  };
  EXPECT_EQ(texts_for({8, 65536}, two_periods),
            Texts{"along axis 1, only the indices 0 to 65532 in steps of 2 mismatch"});
  // Most of this tail is right by luck, as after a ReLU.
  EXPECT_EQ(texts_for(
                {20, 100}, [](int64_t, int64_t column) { return column >= 80 ? 0 : Wrong(); }, 7),
            (Texts{"all mismatches lie in [:, 80:100]", "every mismatching value is 0"}));
}

TEST(Patterns, ConstantNamesTheValue) {
  for_all(kCases, [](Random& random) {
    Kernel kernel(random);
    const Real value = random.pick({0.0, -1.0, 1024.0});
    kernel.noisy = false;
    kernel.plant([&](const Dims&, int64_t) { return kernel.bulk.one_in(5) ? value : Wrong(); });
    kernel.require(value_of(kernel.find("constant").value.value()) == value);
  });
}

TEST(Patterns, NonfiniteNeedsEveryMismatchToBeSo) {
  for_all(kCases, [](Random& random) {
    Kernel kernel(random);
    kernel.plant([&](const Dims&, int64_t i) { return i < 2 ? i * kInf : kernel.bulk.one_in(9) ? kNaN : Wrong(); });
    kernel.find("nonfinite");
    kernel.write(kernel.actual.count() - 1, kernel.garbage());
    kernel.require(report_of(kernel.actual, kernel.expected).diagnosis.patterns.empty());
  });
}

TEST(Patterns, PermutedNamesTheAxesWhetherOrNotTheShapesDiffer) {
  for_all(kCases, [](Random& random) {
    Kernel kernel(random, {kF32, kBF16, kF64}, 2);
    Dims axes = random.shuffled_axes(kernel.shape.size());
    if (std::is_sorted(axes.begin(), axes.end())) std::swap(axes[0], axes[1]);
    // Cutting both to a cube hides the fault from the shapes.
    Dims shape = kernel.shape;
    if (random.one_in(2)) shape = Dims::filled(shape.size(), *std::min_element(shape.begin(), shape.end()));
    Dims own_shape = shape;
    for (int k = 0; k < shape.size(); ++k) own_shape[axes[k]] = shape[k];
    kernel.actual = Tensor::with_any_strides(kernel.dtype, own_shape, random);
    kernel.expected = Tensor::with_any_strides(kernel.dtype, shape, random);
    const Dims own_strides = dense_strides(own_shape);
    for (int64_t i = 0; i < kernel.expected.count(); ++i) {
      const Dims index = index_of(i, shape);
      int64_t position = 0;
      for (int k = 0; k < shape.size(); ++k) position += index[k] * own_strides[axes[k]];
      kernel.expected.set(i, kernel.bulk.normal());
      kernel.write(position, kernel.expected.get(i));
    }
    kernel.require(kernel.find("permuted").axes == axes);
  });
}

TEST(Patterns, ShiftedNamesTheAxisAndTheDistance) {
  for_all(kCases, [](Random& random) {
    Kernel kernel(random);
    const int64_t by = random.pick({1, -1, 2, -3, 8});
    const int64_t stride = dense_strides(kernel.shape)[kernel.axis];
    kernel.plant([&](const Dims& index, int64_t i) {
      const int64_t source = index[kernel.axis] - by;
      return source >= 0 && source < kernel.shape[kernel.axis] ? kernel.expected.get(i - by * stride) : 0;
    });
    const auto found = kernel.find("shifted");
    kernel.require(found.axis == kernel.axis && found.by == by);
  });
}

TEST(Patterns, ScaledNamesTheFactor) {
  for_all(kCases, [](Random& random) {
    Kernel kernel(random, {kF32, kF16, kBF16, kF64, kC64});
    const Real factor = random.pick({2.0, -1.0, 0.125, 1 / std::sqrt(128.0), 1.1, 255.0});
    kernel.plant([&](const Dims&, int64_t i) { return factor * kernel.expected.get(i); });
    kernel.require(std::fabs(kernel.find("scaled").factor.value() / factor - 1) < 1e-2);
  });
}

TEST(Patterns, OffsetNamesTheValue) {
  for_all(kCases, [](Random& random) {
    Kernel kernel(random);
    const Real offset = random.pick({1.0, -0.5, 0.1, 128.0});
    kernel.plant([&](const Dims&, int64_t i) { return offset + kernel.expected.get(i); });
    kernel.require(std::fabs(std::get<double>(kernel.find("offset").value.value()) / offset - 1) < 3e-2);
  });
}

TEST(Patterns, RoundedNamesTheDTypeAndTheMode) {
  for_all(kCases, [](Random& random) {
    Kernel kernel(random, {kF32, kF64});
    const DType narrow = random.pick({kF16, kBF16, kF8E4M3FN, kF8E5M2});
    const bool truncated = random.one_in(2);
    kernel.noisy = false;
    for (int64_t i = 0; i < kernel.actual.count(); ++i) {
      const Real x = kernel.actual.get(i).real();
      kernel.actual.set(i, truncated ? std::trunc(x / spacing(x, narrow)) * spacing(x, narrow) : round_to(x, narrow));
    }
    const auto found = kernel.find("rounded");
    // Two formats with the same digits give the same values, unless some are tiny.
    kernel.require(spacing(1, found.dtype.value()) == spacing(1, narrow) &&
                   found.mode == (truncated ? "truncate" : "nearest"));
    kernel.require(found.dtype == narrow || size_of(narrow) == 1);
  });
}

// One element that does not fit must refute a guess, however well a sample agrees with it.
TEST(Patterns, AreCheckedAgainstEveryElement) {
  for_all(kCases, [](Random& random) {
    Kernel kernel(random, {kF32});
    const int64_t stride = dense_strides(kernel.shape)[kernel.axis];
    const int64_t fault = random.between(0, 4);
    kernel.noisy = false;
    kernel.plant([&](const Dims& index, int64_t i) {
      const Value e = kernel.expected.get(i);
      const Value before = index[kernel.axis] > 0 ? kernel.expected.get(i - stride) : 0;
      return std::array<Value, 5>{2.0L * e, e + 1.0L, round_to(e, kBF16), before, 7}[fault];
    });
    const int64_t last = kernel.actual.count() - 1;
    kernel.actual.set(last, kernel.actual.get(last) + 0x1p-9L);
    for (const Pattern& pattern : report_of(kernel.actual, kernel.expected).diagnosis.patterns) refute(pattern.text);
  });
}

TEST(Patterns, AreNotReportedForPlainNoise) {
  for_all(1000, [](Random& random) {
    const DType dtype = random.pick({kF32, kF32, kF16, kBF16, kF64, kC64, kI32, kI8, kF8E4M3FN});
    const Dims shape = any_shape(random, random.one_in(50) ? 100'000 : 3000);
    Tensor actual = Tensor::with_any_strides(dtype, shape, random);
    Tensor expected = Tensor::with_any_strides(dtype, shape, random);
    const int64_t rarity = random.pick({1, 1, 2, 10, 100, 1000});
    const Real scale = is_whole(dtype) ? 20 : 1;
    const Real noise = std::max(random.pick<Real>({1e-5, 1e-3, 0.1, 1}) * scale, 2 * spacing(1, dtype));
    Random bulk = random.fork();
    for (int64_t i = 0; i < actual.count(); ++i) {
      expected.set(i, Value(bulk.normal(), bulk.normal()) * scale);
      actual.set(i, expected.get(i) + (bulk.one_in(rarity) ? noise * bulk.normal() : 0));
    }
    for (const Pattern& pattern : report_of(actual, expected).diagnosis.patterns)
      refute(actual.text() + ": " + pattern.text);
  });
}

}  // namespace
}  // namespace tolera::test
