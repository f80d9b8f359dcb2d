// Joins as text, for reports and maps.
#pragma once

#include <functional>
#include <string>

#include "compare/derive/joined.h"

namespace tolera::pairing {

// The steps that make the whole, from the inside out: "concat(0).stack()". Empty for one tensor and for copies.
std::string steps_of(const Join& join);

const TensorSource& first_part_of(const Join& join);

// A cell of a map: "stack(concat(0, 'gate', 'up'), ...)". One tensor is just its name.
std::string cell_of_join(const Join& join);

// Null if the text does not start as a join does. `leaf_named` throws for an unknown name, as this does for bad text.
JoinPtr parse_join(std::string_view text, const std::function<JoinPtr(const std::string&)>& leaf_named);

}  // namespace tolera::pairing
