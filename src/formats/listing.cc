#include "formats/listing.h"

#include <unordered_map>

#include "formats/encodings/sub_byte.h"
#include "formats/limits.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

std::string label_of(const std::string& file, std::string_view name) {
  return name.empty() ? file : fmt::format("{}: tensor {}", file, quote(name));
}

void set_problem(ListedTensor& tensor, const std::string& file, std::string_view cause) {
  tensor.problem = label_of(file, tensor.source.name) + ": ";
  tensor.cause_at = tensor.problem.size();
  tensor.problem += cause;
}

// Values below a byte have one encoding, however they are stored.
const Encoding& packed_encoding(const Codec& codec) {
  const Codec* const packed = sub_byte_codec(codec.encoding.name);
  return (packed != nullptr ? *packed : codec).encoding;
}

void attach_recipe(ListedRecipe listed, const std::unordered_map<std::string_view, ListedTensor*>& by_name) {
  TensorSource* carrier = nullptr;
  for (const auto& [role, name] : listed.parts) {
    const auto found = by_name.find(name);
    if (found == by_name.end()) return;
    if (!found->second->problem.empty()) continue;
    if (carrier == nullptr) carrier = &found->second->source;
    listed.recipe.parts.emplace(role, found->second->source).first->second.recipe = nullptr;
  }
  if (carrier == nullptr || carrier->recipe != nullptr) return;
  listed.recipe.carrier = carrier->name;
  carrier->recipe = std::make_shared<const QuantisationRecipe>(std::move(listed.recipe));
}

}  // namespace

ListedTensor& Listing::start_tensor(const std::string& name) {
  check_name_length(name);
  check_tensor_count(contents_.tensors.size() + 1);
  ListedTensor& listed = contents_.tensors.emplace_back();
  listed.source.name = name;
  return listed;
}

std::optional<StoredTensor> Listing::locate_listed(const std::function<StoredTensor()>& locate,
                                                   ListedTensor& listed) const {
  try {
    StoredTensor tensor = locate();
    listed.source.dtype = tensor.layout.dtype;
    listed.source.shape = tensor.layout.shape;
    if (tensor.codec != nullptr) listed.source.encoding = lasting(packed_encoding(*tensor.codec));
    return tensor;
  } catch (const Error& error) {
    set_problem(listed, *file_, error.what());
    return std::nullopt;
  }
}

ListedTensor& Listing::add(std::string name, const std::function<StoredTensor()>& locate, std::string_view extra_kind) {
  ListedTensor& listed = start_tensor(name);
  listed.source.extra_kind = extra_kind;
  std::optional<StoredTensor> located = locate_listed(locate, listed);
  if (!located) return listed;
  ViewBatches::Fetch fetch = batches_.add(*located);
  listed.source.open = [file = file_, name = std::move(name), tensor = std::move(*located),
                        fetch = std::move(fetch)](const Dims&) {
    const std::string label = label_of(*file, name);
    return fetch ? open_stored(within(label, fetch), label) : open_stored(tensor, label);
  };
  return listed;
}

ListedTensor& Listing::add_dense(const std::string& name, const std::function<StoredTensor()>& locate) {
  ListedTensor& listed = start_tensor(name);
  const std::optional<StoredTensor> located = locate_listed(locate, listed);
  if (!located) return listed;
  if (!dense_) dense_ = std::make_shared<DenseFile>(DenseFile{*file_});
  listed.source.open = [dense = dense_, number = dense_->tensors.add(name, *located)](const Dims&) {
    return open_stored(dense->tensors.at(number), label_of(dense->file, dense->tensors.name(number)));
  };
  return listed;
}

void Listing::add_source(const std::string& name, const std::function<TensorSource(const std::string&)>& describe) {
  ListedTensor& listed = start_tensor(name);
  const std::string label = label_of(*file_, name);
  try {
    listed.source = describe(label);
    listed.source.name = name;
  } catch (const Error& error) {
    set_problem(listed, *file_, error.what());
  }
}

void Listing::add_shapeless(const StoredTensor& tensor) {
  const auto open = [file = file_, tensor](const Dims& shape) {
    return open_stored({{tensor.layout.dtype, shape}, tensor.place}, *file);
  };
  add_listed({{.dtype = tensor.layout.dtype, .shape = tensor.layout.shape, .shapeless = true, .open = open}});
}

ListedTensor& Listing::add_closed_container(const std::string& name, std::string_view cause) {
  ListedTensor& listed = start_tensor(name);
  set_problem(listed, *file_, cause);
  listed.hides_tensors = true;
  return listed;
}

TensorSource Listing::unlisted(const std::string& name, const StoredTensor& tensor) const {
  const auto open = [tensor, label = label_of(*file_, name)](const Dims&) { return open_stored(tensor, label); };
  return {.name = name, .dtype = tensor.layout.dtype, .shape = tensor.layout.shape, .open = open};
}

void Listing::add_other_values(std::vector<OtherValue> values) {
  contents_.can_hold_other_values = true;
  std::move(values.begin(), values.end(), std::back_inserter(contents_.other_values));
}

void Listing::depend_on(std::shared_ptr<const FileVersion> version) {
  if (version != nullptr) contents_.versions.push_back(std::move(version));
}

FileContents Listing::finish() {
  std::unordered_map<std::string_view, ListedTensor*> by_name(contents_.tensors.size());
  for (ListedTensor& tensor : contents_.tensors) {
    const auto [first, is_new] = by_name.emplace(tensor.source.name, &tensor);
    if (is_new) continue;
    tensor.problem = fmt::format("{}: the name {} occurs twice", *file_, quote(tensor.source.name));
    first->second->problem = tensor.problem;
    first->second->cause_at = tensor.cause_at = 0;
  }
  for (ListedRecipe& recipe : std::exchange(recipes_, {})) attach_recipe(std::move(recipe), by_name);
  return std::move(contents_);
}

void check_name_length(std::string_view name) {
  if (std::ssize(name) > kMaxNameBytes) {
    refuse("the name {} is longer than the limit of {} bytes (64 KiB)", quote(name), kMaxNameBytes);
  }
}

void check_tensor_count(size_t count) {
  if (count > kMaxTensors) refuse("it holds more tensors than the limit of {}", kMaxTensors);
}

}  // namespace tolera::formats
