#include <gtest/gtest.h>

#include "report_reference.h"
#include "support/overflows.h"

namespace tolera::test {
namespace {

TEST(Rounded, PassesJustTheOverflowsOfARightCast) {
  for (const OverflowCase& own : overflow_cases()) {
    for (const int64_t count : {1, 300}) {
      const Tensor actual = among_ones(own.actual_dtype, count, own.actual);
      const Tensor expected = among_ones(own.expected_dtype, count, own.expected);
      SCOPED_TRACE(actual.text() + ": " + text_of(own.actual) + " for " + text_of(own.expected));
      const TensorReport report = report_of(actual, expected, {.rounded = true});
      EXPECT_EQ(report.ok, own.is_right_cast);
      EXPECT_EQ(report.mismatches, own.is_right_cast ? 0 : 1);
      EXPECT_EQ(report.nonfinite_mismatches,
                own.is_right_cast || (is_finite(own.actual) && is_finite(own.expected)) ? 0 : 1);
    }
  }
}

TEST(Rounded, IsTheOnlyCriterionThatExcusesAnOverflow) {
  const Tensor actual = among_ones(DType::kF16, 300, kInf);
  const Tensor expected = among_ones(DType::kF32, 300, 65520);
  EXPECT_FALSE(report_of(actual, expected).ok);
  EXPECT_FALSE(report_of(actual, expected, {.max_ulp = 1}).ok);
}

}  // namespace
}  // namespace tolera::test
