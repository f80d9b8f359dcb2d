#include "formats/pickle/pickle_listing.h"

#include "formats/element_budget.h"
#include "formats/pickle/pickle_values.h"
#include "formats/torch/quantised_tensors.h"

namespace tolera::formats {

void list_pickled(const SavedObject& saved, std::optional<DType> told, const PickleScope& scope, Listing& listing) {
  const Pickle& pickle = saved.pickle;
  int64_t stored_bytes = pickle.size();
  for (const auto& [key, storage] : saved.storages) stored_bytes += storage.bytes;
  ElementBudget budget(stored_bytes);
  TensorLocator locator(saved, told);

  const std::vector<bool> holders = find_holders(pickle);
  QuantisedTensors quantised(pickle, locator);
  for_each_pickled_tensor(pickle, holders, scope, [&](const PickledTensor& tensor) {
    const std::string name(tensor.name);
    const size_t inside = tensor.name_bytes_inside_object;
    if (!tensor.obstacle.empty()) {
      listing.add_closed_container(name, tensor.obstacle).name_bytes_inside_object = inside;
      return;
    }
    for (const LocatablePart& part : quantised.parts_of(name, tensor.value)) {
      const auto locate = [&] {
        StoredTensor stored = part.locate();
        budget.spend(stored.layout);
        return stored;
      };
      listing.add(part.name, locate, tensor.extra_kind).name_bytes_inside_object =
          inside > 0 ? inside + part.name.size() - name.size() : 0;
    }
  });
  for (ListedRecipe& recipe : std::move(quantised).recipes()) listing.add_recipe(std::move(recipe));

  std::vector<OtherValue> values = other_values_of(pickle, holders, scope);
  if (scope.kind_of_values.empty()) return listing.add_other_values(std::move(values));
  for (OtherValue& value : values) listing.add_extra_value(std::move(value));
}

}  // namespace tolera::formats
