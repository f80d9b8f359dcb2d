#include "formats/torch/quantised_tensors.h"

#include <algorithm>

#include "formats/refuse.h"

namespace tolera::formats {
namespace {

using Kind = PickleValue::Kind;

// Far more than any class of torchao has.
constexpr size_t kMostSubclassAttributes = 64;

std::string member_name(std::string_view owner, std::string_view member) {
  return owner.empty() ? std::string(member) : fmt::format("{}.{}", owner, member);
}

std::string last_word(const std::string& global_name) { return global_name.substr(global_name.rfind('.') + 1); }

bool is_list_of_integers(const Pickle& pickle, PickleValue value) {
  if (pickle.callee_name(value) == "torch.Size") return true;
  if (value.kind != Kind::kList && value.kind != Kind::kTuple) return false;
  const auto items = pickle.items(value);
  return items.size() <= kMaxRank &&
         std::ranges::all_of(items, [](PickleValue item) { return item.kind == Kind::kInteger; });
}

// Dtypes are globals, and a member of an enum is its class called with its value.
void add_subclass_attribute(const Pickle& pickle, const std::string& key, PickleValue value,
                            QuantisationRecipe& recipe) {
  if (value.kind == Kind::kInteger || value.kind == Kind::kBool) {
    recipe.numbers[key] = {value.number};
  } else if (is_list_of_integers(pickle, value)) {
    recipe.numbers[key] = pickle.dims(value);
  } else if (value.kind == Kind::kGlobal) {
    recipe.texts[key] = last_word(pickle.global_name(value));
  } else if (pickle.callee_name(value).ends_with(".ZeroPointDomain")) {
    recipe.numbers[key] = {pickle.integer(pickle.items(pickle.node(value).arguments, 1)[0])};
  }
}

void add_subclass_attributes(const Pickle& pickle, const Unwrapped& inner, const std::string& role,
                             QuantisationRecipe& recipe) {
  constexpr size_t kLongestKey = 200;
  for (const PickleValue state : inner.attributes) {
    if (state.kind != Kind::kDict) continue;
    const std::vector<PickleValue>& items = pickle.node(state).items;
    for (size_t i = 0; i + 1 < std::min(items.size(), 2 * kMostSubclassAttributes); i += 2) {
      if (items[i].kind != Kind::kText || items[i].size > kLongestKey) continue;
      add_subclass_attribute(pickle, member_name(role, pickle.text(items[i])), items[i + 1], recipe);
    }
  }
}

}  // namespace

std::optional<QuantisedTensors::Locate> QuantisedTensors::locator_of(const std::string& name, PickleValue tensor) {
  const std::optional<std::string> role = role_in_subclass(name);
  is_in_subclass_ = role.has_value();
  try {
    const Unwrapped inner = unwrap(pickle_, tensor);
    if (inner.function == kRebuildWrapperSubclass && enter_subclass(name, inner)) return std::nullopt;
  } catch (const Error& error) {
    return [error]() -> StoredTensor { throw Error(error); };
  }
  if (role) recipes_.back().parts.emplace_back(*role, name);
  return [this, tensor] { return locator_.locate(tensor); };
}

std::optional<std::string> QuantisedTensors::role_in_subclass(const std::string& name) const {
  if (!is_in_subclass_) return std::nullopt;
  const std::string prefix = member_name(recipes_.back().recipe.weight, "");
  return name.starts_with(prefix) ? std::optional(name.substr(prefix.size())) : std::nullopt;
}

// The arguments are the class, the dtype and the shape. A subclass inside another adds to the outer one's recipe.
bool QuantisedTensors::enter_subclass(const std::string& name, const Unwrapped& inner) {
  const auto arguments = pickle_.items(inner.call.arguments, 3);
  const std::string type = pickle_.global_name(arguments[0]);
  if (!type.starts_with("torchao.")) return false;
  const std::optional<std::string> role = role_in_subclass(name);
  if (!role) recipes_.push_back({{.kind = last_word(type), .weight = name}});
  is_in_subclass_ = true;
  QuantisationRecipe& recipe = recipes_.back().recipe;
  if (role) recipe.texts[*role] = last_word(type);
  add_subclass_attributes(pickle_, inner, role.value_or(""), recipe);
  recipe.numbers[member_name(role.value_or(""), "shape")] = pickle_.dims(arguments[2]);
  return true;
}

}  // namespace tolera::formats
