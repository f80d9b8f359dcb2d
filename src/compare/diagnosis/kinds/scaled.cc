#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/value_fit.h"
#include "core/text.h"

namespace tolera::diagnosis {

std::optional<Cause> find_scaled(const Case& known) {
  if (!suits_a_value_model(known)) return {};
  long double products = 0;
  long double squares = 0;
  for (int64_t i = 0; i < known.finite.size(); ++i) {
    const long double expected = known.finite.expected[i];
    products += expected * known.finite.actual[i];
    squares += expected * expected;
  }
  const std::optional<FittedNumber> factor = confirm_estimate(known, &ValueModel::factor, products / squares, squares);
  if (!factor) return {};
  const std::string text = fmt::format("actual is expected times {:.9g}", factor->value);
  return Cause{{Pattern::Scaled{factor->value}, text}, factor->share_left};
}

}  // namespace tolera::diagnosis
