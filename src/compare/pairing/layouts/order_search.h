#pragma once

#include "compare/pairing/values/sampling.h"

namespace tolera::pairing {

// Guesses at the step that puts the slices of expected in the order of actual's. A few bad slices do not mislead them.

// The best of the orders that code produces.
std::optional<Step> order_by_rule(const Slices& actual, const Slices& expected, int axis);
// Any order, unless it merely moves a few slices out of their place: that is a fault, and no layout.
std::optional<Step> order_by_matching(const Slices& actual, const Slices& expected, int axis, double rounding);

}  // namespace tolera::pairing
