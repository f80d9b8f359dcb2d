#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/value_fit.h"
#include "core/text.h"

namespace tolera::diagnosis {

std::optional<Cause> find_scaled(const SampledFailure& failure) {
  if (!suits_a_value_model(failure)) return {};
  long double products = 0;
  long double squares = 0;
  for (int64_t i = 0; i < failure.finite.size(); ++i) {
    const long double expected = failure.finite.expected[i];
    products += expected * failure.finite.actual[i];
    squares += expected * expected;
  }
  const std::optional<FittedNumber> factor =
      confirm_estimate(failure, &ValueModel::factor, products / squares, squares);
  if (!factor) return {};
  const std::string text = fmt::format("actual is expected times {:.9g}", factor->value);
  return Cause{{.kind = "scaled", .text = text, .factor = factor->value}, factor->share_left};
}

}  // namespace tolera::diagnosis
