// The ways in which the tensors of one side may be parts of larger ones, as far as names and shapes tell.
#pragma once

#include "compare/pairing/joins/join_text.h"
#include "compare/pairing/links.h"

namespace tolera::pairing {

// A stored tensor, or several in their natural order.
struct JoinCandidate {
  JoinPtr join;
  std::string name;  // "layers.3.experts.*.{gate,up}_proj"
  Role role;
  Assembly assembly{};
};

// Each of `numbers` alone; joined across ranks; then fused; then stacked or joined by any other number in its name.
std::vector<JoinCandidate> join_candidates(const std::vector<Member>& members, const std::vector<size_t>& numbers);

// Tensors whose names say nothing, each joined to the few that follow it in the order of their names.
std::vector<JoinCandidate> neighbour_candidates(const std::vector<Member>& members, const std::vector<size_t>& numbers);

// Tensors of one shape whose names differ only in a rank.
std::vector<JoinCandidate> replica_candidates(const std::vector<Member>& members, const std::vector<size_t>& numbers);

// "experts" for the 3 of "mlp.experts.3".
std::string_view word_before(const Numeral& numeral);

// Whether a number counts the files of a checkpoint, or follows a word such as "rank".
bool is_rank(const Numeral& numeral);

// The words of a name, without those for its file, rank, role and weight, and then its role. Parts and their whole
// often have the same.
std::string signature_of(const JoinCandidate& candidate);

}  // namespace tolera::pairing
