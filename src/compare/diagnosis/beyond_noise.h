#pragma once

#include "compare/diagnosis/suspect.h"

namespace tolera::diagnosis {

// A tolerance wider than the suspect's, which the pair's own noise passes and its worst mismatches do not.
std::optional<Criterion> criterion_beyond_noise(const Suspect& suspect, const std::vector<Element>& worst);

}  // namespace tolera::diagnosis
