// A GoogleTest matcher: EXPECT_THAT(out, tolera::IsCloseTo(ref)). Only this header needs GoogleTest.
#pragma once

#include <gmock/gmock.h>

#include <iostream>
#include <ostream>
#include <utility>

#include "tolera/compare.h"
#include "tolera/render.h"

namespace tolera {

// `Expected` is a View or anything that converts to one, such as a std::vector.
template <class Expected>
class IsCloseToMatcher {
 public:
  using is_gtest_matcher = void;

  IsCloseToMatcher(Expected expected, const CompareOptions& options)
      : expected_(std::move(expected)), options_(options) {}

  template <class Actual>
  bool MatchAndExplain(const Actual& actual, std::ostream* explanation) const {
    CompareOptions options = options_;
    if (explanation == nullptr) options.diagnose = false;
    const Report report = compare(View(actual), View(expected_), options);
    if (explanation != nullptr) *explanation << '\n' << render_text(report);
    // GoogleTest shows no explanation of a match.
    if (report.ok) std::cerr << render_caveats(report);
    return report.ok;
  }

  void DescribeTo(std::ostream* out) const { *out << "is close to the expected tensor"; }
  void DescribeNegationTo(std::ostream* out) const { *out << "is not close to the expected tensor"; }

 private:
  Expected expected_;
  CompareOptions options_;
};

// A failure prints the whole report. Like GoogleTest's own matchers it copies its argument: pass a View to avoid that.
template <class Expected>
IsCloseToMatcher<Expected> IsCloseTo(Expected expected, const CompareOptions& options = {}) {
  return {std::move(expected), options};
}

// GoogleTest would otherwise print a view's bytes.
template <class Void>
void PrintTo(const BasicView<Void>& view, std::ostream* out) {
  *out << name_of(view.dtype) << " tensor of shape " << ::testing::PrintToString(view.shape);
}

}  // namespace tolera
