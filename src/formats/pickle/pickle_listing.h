// Lists the tensors of a pickle, and its other values.
#pragma once

#include "formats/listing.h"
#include "formats/pickle/pickle_names.h"
#include "formats/torch/torch_storage.h"

namespace tolera::formats {

// As TensorSource::extra_kind. safetensors and transformers save only one name of a tied weight.
inline constexpr std::string_view kTiedWeights = "further names for tied weights";

// `told` is the user's dtype, for arrays that have none of their own.
void list_pickled(const SavedObject& saved, std::optional<DType> told, const PickleScope& scope, Listing& listing);

}  // namespace tolera::formats
