#include <cmath>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/value_fit.h"
#include "core/text.h"

namespace tolera::diagnosis {

std::optional<Cause> find_offset(const SampledFailure& failure) {
  if (!suits_a_value_model(failure) || is_complex(failure.actual.layout().dtype)) return {};
  const int64_t count = failure.finite.size();
  long double sum = 0;
  for (int64_t i = 0; i < count; ++i)
    sum += static_cast<long double>(failure.finite.actual[i]) - failure.finite.expected[i];
  const std::optional<FittedNumber> offset = confirm_estimate(failure, &ValueModel::offset, sum / count, count);
  if (!offset) return {};
  const std::string text =
      fmt::format("actual is expected {} {:.9g}", offset->value > 0 ? "plus" : "minus", std::fabs(offset->value));
  return Cause{{.kind = "offset", .text = text, .value = offset->value}, offset->share_left};
}

}  // namespace tolera::diagnosis
