#pragma once

#include "compare/diagnosis/failure.h"

namespace tolera::diagnosis {

// A tolerance wider than the failure's, which the pair's own noise passes and its worst mismatches do not.
std::optional<Criterion> criterion_beyond_noise(const Failure& failure, const std::vector<Element>& worst);

}  // namespace tolera::diagnosis
