// torchao's subclasses, as plain tensors with a recipe that says how they combine.
#pragma once

#include "formats/listing.h"
#include "formats/torch/torch_tensor.h"

namespace tolera::formats {

class QuantisedTensors {
 public:
  using Locate = std::function<StoredTensor()>;

  QuantisedTensors(const Pickle& pickle, TensorLocator& locator) : pickle_(pickle), locator_(locator) {}

  // To be called for each tensor in the pickle's order. A subclass has no data to locate: its attributes come next.
  std::optional<Locate> locator_of(const std::string& name, PickleValue tensor);

  std::vector<ListedRecipe> recipes() && { return std::move(recipes_); }

 private:
  std::optional<std::string> role_in_subclass(const std::string& name) const;
  bool enter_subclass(const std::string& name, const Unwrapped& inner);

  const Pickle& pickle_;
  TensorLocator& locator_;
  std::vector<ListedRecipe> recipes_;
  bool is_in_subclass_ = false;  // that of the last recipe
};

}  // namespace tolera::formats
