// The one formula for how far a score may go.
#pragma once

#include <cmath>

#include "compare/budget/error_budget.h"

namespace tolera {

// Of a false alarm, for each gate of each tensor, if the errors are normal and as large as their margin allows.
inline constexpr double kChanceOfFalseAlarm = 1e-4;

// The limit for the root mean square of `count` scores that lie in so many `lines`, where the worst of `tries` such
// parts is taken. For n independent normal values it exceeds sqrt(1 + 2 sqrt(x / n) + 2 x / n) with a chance under
// exp(-x).
inline double limit_of(const ErrorBudget::Margins& margins, double count, double tries, double lines = 1) {
  const double independent = std::min(count / margins.dependence, lines * margins.most_independent_in_line);
  const double x = std::log(tries / kChanceOfFalseAlarm) / independent;
  return margins.whole * std::sqrt(1 + 2 * std::sqrt(x) + 2 * x);
}

// The standard errors that a normal value exceeds with that chance, by the same kind of bound.
inline double standard_errors_by_chance() { return std::sqrt(-2 * std::log(kChanceOfFalseAlarm)); }

}  // namespace tolera
