// The layouts that a converter is meant to produce.
#pragma once

#include "compare/pairing/model.h"

namespace tolera::pairing {

struct Conventions {
  std::vector<Relayout> layouts;  // the simplest first; none if no convention gives expected the shape of actual
  std::string rule{};             // what they say of the order of rows, if anything
  bool is_of_gguf = false;        // that rule: llama.cpp reads the rows in no other order
};

Conventions conventions_of(const Links& links, const Link& link, const Model& model);

// Whether a layout swaps axes that are longer than 1.
bool transposes(const Relayout& layout);

// "the fused parts are in the order up, gate", if that is all that the layout says. Otherwise empty.
std::string order_of_parts(const Links& links, const Link& link, const Relayout& layout);

}  // namespace tolera::pairing
