#pragma once

#include "compare/pairing/links.h"
#include "compare/pairing/pairing.h"

namespace tolera::pairing {

// Two tensors of one side under one name are an error. Finding no pair is none.
Links link_by_name(const TensorSet& actual, const TensorSet& expected, const PairingOptions& options,
                   std::vector<std::string>& hints);

// For a pairing in which no pair has both sides. A baseline never goes by its values.
[[noreturn]] void refuse_no_pair(const Links& links, const Pairing& pairing, const PairingOptions& options,
                                 bool may_go_by_values);

}  // namespace tolera::pairing
