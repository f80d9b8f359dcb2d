// IsClose, Equal and DataCompare on the values that are easiest to get wrong.
#include <gtest/gtest.h>

#include <cstring>

#include "acl/entries/entries.h"
#include "ops/closeness.h"
#include "ops/unary.h"
#include "support/device_under_test.h"
#include "support/exact_rule.h"
#include "support/flush_subnormals.h"
#include "support/hard_pairs.h"

namespace tolera::test {
namespace {

using enum DType;

Tensor is_close(Pair pair, const ops::Entry* entry = nullptr) {
  Tensor out(kBool, pair.actual.shape());
  run_op(ops::kIsClose,
         {&pair.actual, &pair.expected, Scalar(pair.rtol), Scalar(pair.atol), Scalar(pair.equal_nan), &out}, entry);
  return out;
}

bool equal(Tensor a, Tensor b) {
  Tensor out(kBool, {1});
  run_op(ops::kEqual, {&a, &b, &out});
  return out.get(0) == 1.0L;
}

int64_t count_true(const Tensor& dense) { return std::count(dense.at(0), dense.at(dense.count()), std::byte{1}); }

TEST(IsClose, AgreesWithExactArithmeticAtTheThreshold) {
  for_all(25 * device_under_test().random_cases(), [](Random& random) {
    const Pair pair = aimed_pair(random, any_shape(random, 150));
    const Tensor close = is_close(pair);
    for (int64_t i = 0; i < close.count(); ++i) {
      const Verdict verdict =
          exact_verdict(pair.actual.get(i), pair.expected.get(i), pair.rtol, pair.atol, pair.equal_nan);
      if (!permits(verdict, close.get(i) == 1.0L)) refute(pair.text() + ": " + pair.text_at(i));
    }
  });
}

// Among the subnormals, an allowance of 1.5 steps would round to 2.
TEST(IsClose, DoesNotRoundATinyAllowance) {
  for (const DType dtype : {kF32, kF64}) {
    const Real step = spacing(0, dtype);
    const Pair pair{Tensor::of(dtype, {5 * step, 4 * step}), Tensor::of(dtype, {3 * step, 3 * step}), 0.5};
    EXPECT_EQ(is_close(pair).get(0), 0.0L) << name_of(dtype);
    EXPECT_EQ(is_close(pair).get(1), 1.0L) << name_of(dtype);
  }
}

TEST(IsClose, RoundsTolerancesToF32OnlyInItsCEntry) {
  const Pair pair{Tensor::of(kF64, {1e-60}), Tensor::of(kF64, {0}), 0, 1e-50};
  EXPECT_EQ(count_true(is_close(pair)), 1);
  EXPECT_EQ(count_true(is_close(pair, &acl::entries_of(ops::kIsClose).c_entries[0])), 0);
}

TEST(HardCases, GetTheirRightAnswers) {
  for (HardCase& own : hard_cases()) {
    Tensor out = own.op == "sqrt" ? own.pair.expected : is_close(own.pair);
    if (own.op == "sqrt") {
      out.fill(7);
      run_op(ops::kSqrt, {&own.pair.actual, &out});
    }
    for (int64_t i = 0; i < out.count(); ++i) EXPECT_TRUE(is_identical(out.get(i), own.right[i])) << own.id << " " << i;
  }
}

TEST(HardCases, AreRightAnywhereInALongTensor) {
  for_each_buried_case([](const HardCase& own, int64_t position, bool close) {
    const Tensor out = is_close(own.pair);
    if (count_true(out) != out.count() - (close ? 0 : 1) || out.get(position) != Value(close) ||
        (own.op == "equal" && equal(own.pair.actual, own.pair.expected) != close)) {
      refute(own.id + ": " + own.pair.text_at(position));
    }
  });
}

TEST(Equal, IsFalseForOtherShapesAndTrueForNoElements) {
  EXPECT_TRUE(equal(Tensor(kI32, {2, 3}), Tensor(kI32, {2, 3})));
  EXPECT_FALSE(equal(Tensor(kI32, {6}), Tensor(kI32, {2, 3})));
  EXPECT_FALSE(equal(Tensor(kI32, {1}), Tensor(kI32, {})));
  EXPECT_TRUE(equal(Tensor(kF32, {0, 3}), Tensor(kI8, {0, 3})));
  EXPECT_FALSE(equal(Tensor(kF32, {0, 3}), Tensor(kF32, {3, 0})));
}

TEST(Equal, FindsNaNUnequalEvenInOneTensor) {
  Tensor both = Tensor::of(kF16, {1, kNaN});
  Tensor out(kBool, {1});
  run_op(ops::kEqual, {&both, &both, &out});
  EXPECT_EQ(out.get(0), 0.0L);
}

// Each gap is exactly the allowance that two roundings give. A fused multiply-add often gives a smaller one.
TEST(DataCompare, RoundsTheProductAndTheSumSeparately) {
  Random random(1);
  Tensor x1(kF32, {1000});
  Tensor x2(kF32, {1000});
  for (int64_t i = 0; i < x1.count(); ++i) {
    const auto x = static_cast<float>(random.uniform(1, 2));
    x2.set(i, x);
    x1.set(i, x - (0.1F + 0.7F * x));
  }
  Tensor out(kF32, {});
  run_op(ops::kDataCompare, {&x1, &x2, Scalar(0.1F), Scalar(0.7F), &out});
  EXPECT_EQ(out.get(0), 0.0L);
}

// A count kept in f32 would stop at 2^24.
TEST(DataCompare, CountsBeyondTheIntegersOfF32) {
  constexpr int64_t kCount = (1 << 24) + 1'000'003;
  Tensor x1(kU8, {kCount});
  Tensor x2(kU8, {kCount});
  std::memset(x2.at(0), 0, kCount);
  Tensor out(kF32, {});
  run_op(ops::kDataCompare, {&x1, &x2, {}, {}, &out});
  EXPECT_EQ(out.get(0).real(), static_cast<float>(kCount));
}

TEST(Subnormals, CountOnAThreadThatFlushesThem) {
  for (const DType dtype : {kF16, kBF16, kF32, kF64, kC64}) {
    for (const int64_t length : {3, 200'000}) {
      const Real tiny = spacing(0, dtype);
      Pair pair{Tensor(dtype, {length}), Tensor(dtype, {length}), 0, static_cast<double>(2 * tiny)};
      pair.actual.fill(3 * tiny);
      pair.actual.set(length - 1, tiny);
      pair.expected.fill(0);
      Tensor roots(dtype, {length});
      {
        const FlushSubnormals flush;
        EXPECT_EQ(count_true(is_close(pair)), 1) << name_of(dtype);
        EXPECT_FALSE(equal(pair.actual, pair.expected)) << name_of(dtype);
        run_op(ops::kSqrt, {&pair.actual, &roots});
        EXPECT_TRUE(FlushSubnormals::is_on()) << "the caller's mode must be restored";
      }
      EXPECT_EQ(roots.get(length - 1), round_to(std::sqrt(tiny), dtype)) << name_of(dtype);
    }
  }
}

}  // namespace
}  // namespace tolera::test
