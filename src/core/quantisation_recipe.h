// How a file or a framework says that some tensors make up one quantised weight. `formats` and the Python bindings
// write it down, and `compare/derive` knows what each kind means.
#pragma once

#include <map>
#include <string>

#include "core/tensor_source.h"

namespace tolera {

// As TensorSource::extra_kind.
inline constexpr std::string_view kActivationScales = "the scales and zero points of activations";

struct QuantisationRecipe {
  std::string kind;  // an ONNX operation or a class of tensors, such as "MatMulNBits" or "Int8Tensor"
  // Names are those within the file. A folder may put a prefix before the names of the tensors that it lists.
  std::string weight;
  std::string carrier;  // the tensor that has this recipe
  // By their roles. The file lists them as tensors too, but for scalars that are settings.
  std::map<std::string, TensorSource, std::less<>> parts{};
  std::map<std::string, Dims, std::less<>> numbers{};  // a single integer or flag is a list of one
  std::map<std::string, std::string, std::less<>> texts{};
};

}  // namespace tolera
