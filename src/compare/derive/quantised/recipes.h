// Weights whose file or framework says which tensors make them up: ONNX graphs, tensor subclasses, GGUF's NVFP4.
#pragma once

#include "compare/derive/quantised/parts.h"
#include "core/quantisation_recipe.h"

namespace tolera::quantised {

// The parts are named by their roles, and point into the recipe.
Weight describe_recipe(const QuantisationRecipe& recipe);

// The functions of the kinds.
Weight describe_onnx_linear(const QuantisationRecipe& recipe, const Parts& parts);
Weight describe_onnx_nbits(const QuantisationRecipe& recipe, const Parts& parts);
Weight describe_onnx_gather(const QuantisationRecipe& recipe, const Parts& parts);
Weight describe_torch_quantised(const QuantisationRecipe& recipe, const Parts& parts);
Weight describe_torchao_affine(const QuantisationRecipe& recipe, const Parts& parts);
Weight describe_torchao_microscaled(const QuantisationRecipe& recipe, const Parts& parts);
Weight describe_torchao_nf4(const QuantisationRecipe& recipe, const Parts& parts);

// Those of a wrapped subclass count too. None if the recipe lacks the key.
std::optional<Dims> numbers_in(const QuantisationRecipe& recipe, std::string_view key);
std::optional<int64_t> number_in(const QuantisationRecipe& recipe, std::string_view key);

// Codes that have an element each, without their scales. `bits` counts only for integers.
Weight unscaled_weight(std::string_view writer, const TensorSource& codes, int bits);

// How many bits the range of some integers fills, from `fewest` to those of their dtype.
int bits_in_use(const TensorSource& codes, int fewest);

// The block of a scale for each position along an axis, or for each run of `size` along it. A single scale is for all.
Dims block_along(const Dims& shape, const TensorSource& scales, int64_t axis, std::optional<int64_t> size = {});

// Sets the scales and the zero points, which may be absent. `middle` is the zero point of symmetric codes.
void add_scales_and_zeros(const Parts& parts, Weight& weight, const Dims& block, std::string_view scales,
                          std::string_view zeros, double middle);

}  // namespace tolera::quantised
