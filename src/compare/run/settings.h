// Compares what decides a model's result and is no tensor.
#pragma once

#include "compare/run/setting_judge.h"
#include "core/tensor_set.h"

namespace tolera {

SettingsOutcome compare_settings(const TensorSet& actual, const TensorSet& expected, const CompareOptions& options,
                                 const PairingOptions& pairing);

}  // namespace tolera
