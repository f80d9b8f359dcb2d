// The names of a model repeat from layer to layer: "layers.7.mlp" has the template "layers.*.mlp".
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tolera/report.h"

namespace tolera::render {

struct Templated {
  std::string text;
  std::string number;  // what the star stands for; empty if the name has no number
};

// Stars the first number that is a word of its own, or else the first of any kind.
Templated template_of(std::string_view name);

// Whether it has many tensors, and most of them repeat by layer.
bool is_model(const Report& report);

// Whether most of its tensors are weights, by their names or their encodings.
bool is_checkpoint(const Report& report);

using TensorList = std::vector<const TensorReport*>;

struct Family {
  std::string text;
  TensorList members;
};

// By template, in the order in which the templates first appear.
std::vector<Family> families_of(const TensorList& tensors);

// For sorting failures, the worst first: other shapes, then NaN and Inf, then by rel L2.
bool is_worse(const TensorReport* a, const TensorReport* b);

}  // namespace tolera::render
