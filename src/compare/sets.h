// The report on two whole collections of tensors.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "compare/pairing/pairing.h"
#include "core/tensor_set.h"
#include "tolera/options.h"
#include "tolera/report.h"

namespace tolera {

Report compare_sets(const TensorSet& actual, const TensorSet& expected, const CompareOptions& options,
                    const PairingOptions& pairing_options = {}, const ProgressCallback& progress = {});

// The steps of compare_sets, for those who make the pass elsewhere. sources_of takes a pair that has both sides, and
// gives both tensors its name and a shape. `compared` has an entry for each pair; those of unpaired names are filled
// in.
std::pair<TensorSource, TensorSource> sources_of(const Pair& pair);
Report report_sets(const TensorSet& actual, const TensorSet& expected, const Pairing& pairing,
                   const CompareOptions& options, const PairingOptions& pairing_options,
                   std::vector<TensorReport> compared);

// The first failing tensor, after the first listed, that brings the first NaN or Inf mismatch, or whose rel_l2 exceeds
// both twice the largest before it and the coarser dtype's epsilon.
std::optional<std::string> find_first_jump(std::span<const TensorReport> tensors);

}  // namespace tolera
