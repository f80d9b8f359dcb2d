#include "formats/listing.h"

#include <unordered_set>

#include "formats/limits.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

std::string label_of(const std::string& file, std::string_view name) {
  return name.empty() ? file : fmt::format("{}: tensor {}", file, quote(name));
}

}  // namespace

void Listing::add(std::string name, const std::function<StoredTensor()>& locate) {
  check_name_length(name);
  check_tensor_count(entries_.size() + 1);
  Entry& entry = entries_.emplace_back();
  entry.source.name = name;
  try {
    StoredTensor tensor = locate();
    entry.source.dtype = tensor.layout.dtype;
    entry.source.shape = tensor.layout.shape;
    entry.source.open = [file = file_, name = std::move(name), tensor = std::move(tensor)](const Dims&) {
      return open_stored(tensor, label_of(*file, name));
    };
  } catch (const Error& error) {
    entry.problem = fmt::format("{}: {}", label_of(*file_, entry.source.name), error.what());
  }
}

void Listing::add_shapeless(const StoredTensor& tensor) {
  const auto open = [file = file_, tensor](const Dims& shape) {
    return open_stored({{tensor.layout.dtype, shape}, tensor.place}, *file);
  };
  entries_.push_back({{.dtype = tensor.layout.dtype, .shape = tensor.layout.shape, .shapeless = true, .open = open}});
}

Entries Listing::finish() && {
  std::unordered_set<std::string_view> names(entries_.size());
  for (const Entry& entry : entries_) {
    if (!names.insert(entry.source.name).second) refuse("the name {} occurs twice", quote(entry.source.name));
  }
  return std::move(entries_);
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
