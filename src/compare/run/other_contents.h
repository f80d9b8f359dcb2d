// Caveats about what the two sides hold beside their tensors.
#pragma once

#include <set>
#include <vector>

#include "core/tensor_set.h"
#include "tolera/options.h"
#include "tolera/report.h"

namespace tolera {

// Of the kinds "incomplete" and "unread_file". After a few of a kind, one more counts the rest.
std::vector<Caveat> caveats_beside_tensors(const TensorSet& actual, const TensorSet& expected,
                                           const PairingOptions& options, const std::set<std::string>& compared_files);

}  // namespace tolera
