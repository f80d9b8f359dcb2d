#include "formats/pickle/pickle.h"

#include "formats/limits.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

using Kind = PickleValue::Kind;

[[noreturn]] void expected(std::string_view what) { refuse("the pickle is damaged: expected {}", what); }

}  // namespace

const PickleNode& Pickle::node(PickleValue value) const {
  if (!value.is_node()) expected("an object");
  return nodes_[value.number];
}

int64_t Pickle::integer(PickleValue value) const {
  if (value.kind != Kind::kInteger && value.kind != Kind::kBool) expected("an integer of at most 64 bits");
  return value.number;
}

std::string_view Pickle::text(PickleValue value) const {
  if (value.kind != Kind::kText && value.kind != Kind::kBytes) expected("a string");
  const std::optional<Extent> extent = extent_in_file(value);
  if (!extent) return std::string_view(data_).substr(value.number, value.size);
  std::string& loaded = loaded_strings_[value.number];
  if (!loaded.empty()) return loaded;
  if (extent->size > kMaxPickleBytes - loaded_bytes_) {
    refuse("the strings of the pickle are longer than the limit of {} bytes (1 GiB)", kMaxPickleBytes);
  }
  loaded_bytes_ += extent->size;
  loaded = file_()->read(extent->offset, extent->size);
  return loaded;
}

std::optional<Pickle::Extent> Pickle::extent_in_file(PickleValue value) const {
  const bool is_long = (value.kind == Kind::kText || value.kind == Kind::kBytes) && value.number < 0;
  return is_long ? std::optional(long_strings_[-value.number - 1]) : std::nullopt;
}

std::span<const PickleValue> Pickle::items(PickleValue value, size_t at_least) const {
  if (value.kind != Kind::kTuple && value.kind != Kind::kList) expected("a tuple or a list");
  if (node(value).items.size() < at_least) expected(fmt::format("at least {} items", at_least));
  return node(value).items;
}

Dims Pickle::dims(PickleValue value) const {
  if (callee_name(value) == "torch.Size") value = items(node(value).arguments, 1)[0];
  if (items(value).size() > kMaxRank) refuse("it has more dimensions than the limit of {}", kMaxRank);
  Dims result;
  for (const PickleValue item : items(value)) result.push_back(integer(item));
  return result;
}

std::string Pickle::global_name(PickleValue value) const {
  if (value.kind != Kind::kGlobal) return {};
  // No real name is this long, and a huge one would be copied for each use.
  constexpr size_t kLongest = 200;
  const std::vector<PickleValue>& parts = node(value).items;
  return std::string(text(parts[0]).substr(0, kLongest)).append(".").append(text(parts[1]).substr(0, kLongest));
}

std::string Pickle::callee_name(PickleValue value) const {
  return value.kind == Kind::kObject ? global_name(node(value).callee) : std::string();
}

}  // namespace tolera::formats
