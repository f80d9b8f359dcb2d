// What the names of tensors say of how their modules are connected. Values tell that two tensors undo each other's
// factors; only names can tell that a third should have had them too, or that a nonlinearity lies between the two.
#pragma once

#include <string_view>

namespace tolera::calibration {

// "a.b" for "a.b.weight". A name that does not end in such a word is its own module.
std::string_view module_of(std::string_view name);
// "a" for "a.b.weight".
std::string_view parent_of(std::string_view name);

bool is_bias(std::string_view name);

// False for an embedding. Even if it is tied to the head, it also gives the model its input.
bool may_read_a_norm(std::string_view weight);

// False for queries, keys and gates, whose outputs do not reach the next layer linearly.
bool may_pass_on_factors(std::string_view weight);

// Whether `other` has the same input as `reader`, which reads the output of `norm`. Both have the norm's width as their
// input. A square one may be the layer that writes the module's result.
bool reads_the_same(std::string_view norm, std::string_view reader, std::string_view other, bool is_square);

}  // namespace tolera::calibration
