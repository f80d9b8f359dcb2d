#include "formats/torch/torch_archive.h"

#include "formats/input_file.h"
#include "formats/limits.h"
#include "formats/refuse.h"
#include "formats/torch/torch_legacy.h"
#include "formats/zip/zip_data.h"

namespace tolera::formats {
namespace {

Pickle read_pickle(const Bytes& file, const ZipMember& member) {
  if (member.size > kMaxPickleBytes) {
    refuse("the pickle has {} bytes; the limit is {} (1 GiB)", member.size, kMaxPickleBytes);
  }
  const FileLocation place = place_of_member(file, member);
  const int64_t memory_limit = max_pickle_memory(file.size());
  // It is held twice while it is being loaded.
  if (2 * member.size > memory_limit) {
    refuse("the pickle unfolds to more than {} MiB, the limit for a file of this size", memory_limit >> 20);
  }
  Pickle pickle(*place.bytes(), place.offset, memory_limit);
  if (pickle.size() != member.size) refuse("the pickle is damaged: it does not end with its zip member");
  return pickle;
}

}  // namespace

std::string_view record_name(const ZipMember& member) {
  const size_t slash = member.name.find('/');
  return slash == std::string::npos ? "" : std::string_view(member.name).substr(slash + 1);
}

TorchArchive::TorchArchive(const Bytes& file, const std::vector<ZipMember>& members)
    : file_(file), records_(members.size()) {
  const std::string_view first = members.empty() ? std::string_view() : members.front().name;
  const std::string_view folder = first.substr(0, first.find('/') + 1);
  for (const ZipMember& member : members) {
    if (folder.empty() || !member.name.starts_with(folder) || member.name.ends_with(".npy")) {
      refuse("the archive holds a PyTorch checkpoint and other files, such as {}; unpack it", quote(member.name));
    }
    if (!records_.emplace(record_name(member), &member).second) refuse("member {} occurs twice", quote(member.name));
  }
  const std::string order = has("byteorder") ? read_member(file, at("byteorder"), 16) : "little";
  if (order != "little" && order != "big") refuse("its byte order {} is unknown", quote(order));
  is_big_endian_ = order == "big";
}

const ZipMember& TorchArchive::at(std::string_view record) const {
  if (!has(record)) refuse("the record {} is missing from the archive", quote(record));
  return *records_.at(record);
}

Storage TorchArchive::storage(std::string_view record, int64_t tensors) const {
  const ZipMember& member = at(record);
  Storage storage{place_of_member(file_, member, tensors), member.size, is_big_endian_};
  storage.place.storage = member.offset;
  return storage;
}

SavedObject TorchArchive::load(std::string_view stem) const {
  SavedObject saved{read_pickle(file_, at(fmt::format("{}.pkl", stem))), {}};
  std::unordered_map<std::string_view, int64_t> uses;
  for (const StorageId& id : storage_ids(saved.pickle)) ++uses[id.key];
  for (const auto& [key, tensors] : uses) {
    const std::string record = fmt::format("{}/{}", stem, key);
    if (has(record)) saved.storages.emplace(key, storage(record, tensors));
  }
  return saved;
}

SavedObject load_nested(const Bytes& part) {
  const std::string head = part.head(kHeadBytes);
  const bool is_zip = starts_like_zip(head);
  if (!is_zip && !is_legacy_torch(head)) refuse("its data was not written by torch.save, which is not supported");
  SavedObject saved = is_zip ? TorchArchive(part, read_zip_directory(part)).load("data") : load_legacy_torch(part);
  // These numbers are unique only within the part.
  for (auto& [key, storage] : saved.storages) storage.place.storage.reset();
  return saved;
}

}  // namespace tolera::formats
