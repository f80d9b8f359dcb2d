#include "compare/diagnosis/kinds/kinds.h"

namespace tolera::diagnosis {

std::optional<Pattern> find_nonfinite(const Case& known) {
  const TensorReport& report = known.suspect.report;
  if (report.nonfinite_mismatches != report.mismatches) return {};
  return Pattern{Pattern::Nonfinite{}, "every mismatch involves NaN or Inf; the finite values agree"};
}

}  // namespace tolera::diagnosis
