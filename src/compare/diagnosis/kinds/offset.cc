#include <cmath>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/value_fit.h"
#include "core/text.h"

namespace tolera::diagnosis {

std::optional<Cause> find_offset(const Case& known) {
  if (!suits_a_value_model(known) || is_complex(known.suspect.actual.layout().dtype)) return {};
  const int64_t count = known.finite.size();
  long double sum = 0;
  for (int64_t i = 0; i < count; ++i)
    sum += static_cast<long double>(known.finite.actual[i]) - known.finite.expected[i];
  const std::optional<FittedNumber> offset = confirm_estimate(known, &ValueModel::offset, sum / count, count);
  if (!offset) return {};
  const std::string text =
      fmt::format("actual is expected {} {:.9g}", offset->value > 0 ? "plus" : "minus", std::fabs(offset->value));
  return Cause{{Pattern::Offset{offset->value}, text}, offset->share_left};
}

}  // namespace tolera::diagnosis
