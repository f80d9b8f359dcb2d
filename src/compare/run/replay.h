// The report of a replay: each expected tensor was computed from the actual side's earlier ones, so each error is its
// tensor's own.
#pragma once

#include <unordered_map>

#include "core/tensor_set.h"
#include "tolera/options.h"
#include "tolera/report.h"

namespace tolera {

struct ReplayFacts {
  std::unordered_map<std::string, std::string> recorded_names;  // by expected's name, where actual has been renamed
  std::vector<std::string> model_outputs;                       // of both sides; each must have a partner
  std::vector<std::string> hints_on_failure;
};

// `expected` is in the order of execution.
void conclude_replay(const TensorSet& expected, const CompareOptions& options, const PairingOptions& pairing_options,
                     const ReplayFacts& facts, Report& report);

}  // namespace tolera
