// The pairs of a template follow one rule, such as blk.*.ffn_up = layers.*.mlp.up_proj.
#pragma once

#include "compare/pairing/links.h"

namespace tolera::pairing {

// Pairs all tensors as the rules say that names and values have shown. Where values had said otherwise, that is a
// departure.
void enforce_name_rules(Links& links);

// Pairs only free tensors, by the rules that all pairs show.
void extend_name_rules(Links& links);

}  // namespace tolera::pairing
