// The pairs of a template follow one rule, such as blk.*.ffn_up = layers.*.mlp.up_proj, and have one layout. These
// steps find the rules, in this order, and mark the pairs that depart from them.
#pragma once

#include "compare/match/matching.h"
#include "compare/pairing/model.h"
#include "tolera/report.h"

namespace tolera::pairing {

// Pairs all tensors by the rules that names and values have shown. Where values had said otherwise, they depart.
void enforce_name_rules(Links& links);

// Numbers that no offset relates, as in ONNX's "onnx::MatMul_812", still have an order. Pairs that break an order which
// the others keep depart. So do those whose numbers are shuffled.
void check_numbering(Links& links);

// Within a layer too, the experts' numbers must keep their order, and so must any others.
void check_order_of_numbers(Links& links);

// Pairs depart whose names say opposite things, as "gate" and "up" do, or whose weight and bias have changed places.
void check_roles(Links& links);

// Pairs the free tensors of each tie of twins: by layer, then by shape and name, and then in order.
void pair_twins(Links& links, const std::vector<MatchedGroup>& ties);

// Pairs only free tensors, by the rules that all pairs show.
void extend_name_rules(Links& links);

// Pairs depart whose experts have a gap in their numbers, or that lie on the ranks otherwise than others like them.
void check_parts(Links& links);

// Gives each link the layout of its template. Where it agrees only in another, or the template has none, it departs.
// That layout is a convention. With `any_layout` it may be another, and then there is a caveat.
std::optional<Caveat> choose_layouts(Links& links, const Model& model, bool any_layout);

// How the layers of one side are numbered on the other: "blk.7" is "model.layers.7".
struct StackPair {
  std::vector<Link*> links;
  std::optional<int64_t> offset{};  // expected's number less actual's, if that is the rule
  bool has_same_numbers = false;    // on both sides, however they are paired
};

// By the stacks of actual and of expected.
using StackPairs = std::map<std::array<std::string, 2>, StackPair>;

// Of those links whose two names have numbers.
StackPairs stack_pairs_of(const Links& links, const std::vector<Link*>& chosen);

// The runs of letters and of digits in a name, in lower case.
std::vector<std::string> words_of(std::string_view name);

// How many words two names share. "token" counts for "tokens".
int shared_words(const std::vector<std::string>& first, const std::vector<std::string>& second);

}  // namespace tolera::pairing
