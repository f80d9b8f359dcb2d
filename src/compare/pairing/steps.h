// The steps that pair_tensors takes, but for those of rules/rules.h.
#pragma once

#include "compare/match/matching.h"
#include "compare/pairing/links.h"
#include "compare/pairing/pairing.h"

namespace tolera::pairing {

// Two tensors of one side under one name are an error. Finding no pair is none.
Links link_by_name(const TensorSet& actual, const TensorSet& expected, const PairingOptions& options,
                   std::vector<std::string>& hints);

// For a pairing in which no pair has both sides. A baseline never goes by its values.
[[noreturn]] void refuse_no_pair(const Links& links, const Pairing& pairing, const PairingOptions& options,
                                 bool may_go_by_values);

// Joins the free tensors that are each other's nearest beyond doubt: as they lie, or else transposed, or else reordered
// along an axis. Returns the ties: tensors whose values leave a choice.
std::vector<MatchedGroup> pair_by_values(Links& links);

// The pairs of PairingOptions::map. A tensor of expected may be in several, as a tied one is.
std::vector<Link> links_of_map(const Links& members, const std::vector<MapRow>& rows, const PairingOptions& options);

// Tensors go by the names that they are stored under.
std::vector<MapRow> map_rows_of(const Pairing& pairing);

// Adds the pairs that are not left out, the tensors that have no partner, and the rules by template.
void add_outcome(Links& links, Pairing& pairing);

// Extras lie in a model's file beside its state, and an export of that state lacks them. Drops those that have no
// partner, unless the other side has extras of the same kind. A hint names them.
void leave_out_extras(const TensorSet& actual, const TensorSet& expected, Pairing& pairing);

// Advice on a --rename, when a prefix explains why many of these names do not pair. The rule has been tried on them.
std::optional<std::string> rename_hint(const std::vector<std::string_view>& actual,
                                       const std::vector<std::string_view>& expected);

std::string unused_glob_hint(const std::string& glob);

}  // namespace tolera::pairing
