// Finds the quantised weights of an ONNX model from the nodes that use them.
#pragma once

#include <unordered_set>

#include "core/quantisation_recipe.h"
#include "formats/onnx/onnx_graph.h"

namespace tolera::formats {

struct OnnxWeight {
  QuantisationRecipe recipe;                                             // without its parts
  std::vector<std::pair<std::string_view, const GraphTensor*>> parts{};  // by their roles, the codes first
};

struct OnnxQuantisation {
  std::vector<OnnxWeight> weights;
  std::unordered_set<const GraphTensor*> of_activations;  // scales and zero points that belong to no weight
};

// The nodes must have their attributes.
OnnxQuantisation find_onnx_quantisation(const OnnxModel& model);

}  // namespace tolera::formats
