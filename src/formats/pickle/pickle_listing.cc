#include "formats/pickle/pickle_listing.h"

#include <unordered_set>

#include "core/text.h"
#include "formats/element_budget.h"
#include "formats/pickle/pickle_values.h"
#include "formats/torch/quantised_tensors.h"

namespace tolera::formats {
namespace {

// Equal for two views of the same values.
std::string view_text(const StoredTensor& view) {
  return fmt::format("{} {} {} {} {} {} {}", view.place.storage.value_or(-1), view.place.offset, view.layout.dtype,
                     view.layout.shape, view.layout.strides, view.conjugated, view.negated);
}

}  // namespace

void list_pickled(const SavedObject& saved, std::optional<DType> told, const PickleScope& scope, Listing& listing) {
  const Pickle& pickle = saved.pickle;
  int64_t stored_bytes = pickle.size();
  for (const auto& [key, storage] : saved.storages) stored_bytes += storage.bytes;
  ElementBudget budget(stored_bytes);
  TensorLocator locator(saved, told);

  const std::vector<bool> holders = find_holders(pickle);
  QuantisedTensors quantised(pickle, locator);
  std::unordered_set<std::string> weights;
  for_each_pickled_tensor(pickle, holders, scope, [&](const PickledTensor& tensor) {
    const std::string name(tensor.name);
    const size_t inside = tensor.name_bytes_inside_object;
    if (!tensor.obstacle.empty()) {
      listing.add_closed_container(name, tensor.obstacle).name_bytes_inside_object = inside;
      return;
    }
    const auto find = quantised.locator_of(name, tensor.value);
    if (!find) return;
    bool is_tied = false;
    const auto locate = [&] {
      StoredTensor stored = (*find)();
      budget.spend(stored.layout);
      is_tied = name.ends_with("weight") && tensor.extra_kind.empty() && stored.place.storage &&
                !weights.insert(view_text(stored)).second;
      return stored;
    };
    ListedTensor& listed = listing.add(name, locate, tensor.extra_kind);
    listed.name_bytes_inside_object = inside;
    if (is_tied) listed.source.extra_kind = kTiedWeights;
  });
  for (ListedRecipe& recipe : std::move(quantised).recipes()) listing.add_recipe(std::move(recipe));

  std::vector<OtherValue> values = other_values_of(pickle, holders, scope);
  if (scope.kind_of_values.empty()) return listing.add_other_values(std::move(values));
  for (OtherValue& value : values) listing.add_extra_value(std::move(value));
}

}  // namespace tolera::formats
