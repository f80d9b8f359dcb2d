#include "compare/diagnosis/kinds/kinds.h"

namespace tolera::diagnosis {

std::optional<Pattern> find_nonfinite(const SampledFailure& failure) {
  const TensorReport& report = failure.report;
  if (report.nonfinite_mismatches != report.mismatches) return {};
  return Pattern{.kind = "nonfinite", .text = "every mismatch involves NaN or Inf; the finite values agree"};
}

}  // namespace tolera::diagnosis
