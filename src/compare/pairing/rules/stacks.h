// How the layers of one side are numbered on the other: "blk.7" is "model.layers.7".
#pragma once

#include "compare/pairing/links.h"

namespace tolera::pairing {

struct StackPair {
  std::vector<Link*> links;
  std::optional<int64_t> offset{};  // expected's number less actual's, if that is the rule
  bool has_same_numbers = false;    // on both sides, however they are paired
};

// By the stacks of actual and of expected.
using StackPairs = std::map<std::array<std::string, 2>, StackPair>;

// Of those links whose two names have numbers.
StackPairs stack_pairs_of(const Links& links, const std::vector<Link*>& chosen);

}  // namespace tolera::pairing
