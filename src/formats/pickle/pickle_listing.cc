#include "formats/pickle/pickle_listing.h"

#include "formats/element_budget.h"
#include "formats/pickle/pickle_values.h"
#include "formats/torch/torch_tensor.h"

namespace tolera::formats {

void list_pickled(const SavedObject& saved, std::optional<DType> told, const PickleScope& scope, Listing& listing) {
  const Pickle& pickle = saved.pickle;
  int64_t stored_bytes = pickle.size();
  for (const auto& [key, storage] : saved.storages) stored_bytes += storage.bytes;
  ElementBudget budget(stored_bytes);
  TensorLocator locator(saved, told);

  const std::vector<bool> holders = find_holders(pickle);
  for_each_pickled_tensor(pickle, holders, scope, [&](const PickledTensor& tensor) {
    const auto locate = [&] {
      StoredTensor stored = locator.locate(tensor.value);
      budget.spend(stored.layout);
      return stored;
    };
    const std::string name(tensor.name);
    ListedTensor& listed = tensor.obstacle.empty() ? listing.add(name, locate, tensor.extra_kind)
                                                   : listing.add_closed_container(name, tensor.obstacle);
    listed.name_bytes_inside_object = tensor.name_bytes_inside_object;
  });

  std::vector<OtherValue> values = other_values_of(pickle, holders, scope);
  if (scope.kind_of_values.empty()) return listing.add_other_values(std::move(values));
  for (OtherValue& value : values) listing.add_extra_value(std::move(value));
}

}  // namespace tolera::formats
