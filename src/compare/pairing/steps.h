// The steps that pair_tensors takes, but for those of rules/rules.h.
#pragma once

#include "compare/match/matching.h"
#include "compare/pairing/links.h"
#include "compare/pairing/model.h"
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

// Where both sides are cut into ranks, but differently, like names are no pairs.
void unlink_resharded(Links& links);

// Exporters count their generated names anew in each graph. Returns the links that it has undone.
std::vector<Link> unlink_generated_names(Links& links);

// Adds the wholes that free tensors are parts of, and the replicas of ranks. Returns whether there are any.
bool choose_joins(Links& links);

// Pairs free tensors whose values are unlike, but whose names give them one role in one layer.
void pair_by_place(Links& links);

// Gives a free tensor the partner of which it is a copy, if it is a tied weight or an ONNX exporter's duplicate.
void pair_copies(Links& links, const Model& model);

// If two tensors that have no partner may be one that was destroyed.
std::optional<Caveat> caveat_of_lookalikes(const Links& links);

// The pairs of PairingOptions::map take the place of all others. A tensor may be in several, as a tied one is.
void link_by_map(Links& links, const std::vector<MapRow>& rows, const PairingOptions& options);

// Tensors have the names that they are stored under.
std::vector<MapRow> map_rows_of(Links& links, const Pairing& pairing);

// Adds the pairs that are not left out, the tensors that have no partner, and the rules by template.
void add_outcome(Links& links, Pairing& pairing);

// Extras lie in a model's file beside its state, and an export of that state lacks them. Drops those that have no
// partner, unless the other side has extras of the same kind. A hint names them.
void leave_out_extras(const TensorSet& actual, const TensorSet& expected, Pairing& pairing);

// The names of a side's own tensors that are not left out.
std::vector<std::string_view> reported_names(const Links& links, int side);

// Advice on an option that would pair the tensors which their names have not.
std::optional<std::string> hint_on_unpaired(const Links& links);

std::string unused_glob_hint(const std::string& glob);

}  // namespace tolera::pairing
