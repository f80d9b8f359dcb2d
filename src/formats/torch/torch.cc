#include "formats/torch/torch.h"

#include <algorithm>

#include "core/dtypes.h"
#include "core/layout.h"
#include "formats/limits.h"
#include "formats/pickle/pickle_names.h"
#include "formats/pickle/pickle_values.h"
#include "formats/refuse.h"
#include "formats/torch/torch_tensor.h"
#include "formats/zip/zip_data.h"

namespace tolera::formats {
namespace {

// Each element takes time to compare, and a few bytes of pickle make another view. Expanded views are counted apart, so
// that the other tensors stay readable when these are skipped.
class ElementBudget {
 public:
  ElementBudget(const Pickle& pickle, const Storages& storages) {
    int64_t stored_bytes = pickle.size();
    for (const auto& [key, storage] : storages) stored_bytes += storage.bytes;
    plain_limit_ += std::min(stored_bytes, INT64_MAX / 2 / kMaxElementsPerStoredByte) * kMaxElementsPerStoredByte;
  }

  void spend(const Layout& layout) {
    const int64_t elements = element_count(layout.shape);
    if (elements > checked_byte_range(layout)->end / size_of(layout.dtype)) {
      if (elements > kMaxExpandedElementsInFile - expanded_) {
        refuse("with it, the file's expanded views have more elements than the limit of {} (2^33)",
               kMaxExpandedElementsInFile);
      }
      expanded_ += elements;
    } else {
      if (elements > plain_limit_ - plain_) {
        refuse("with it, views of shared data have more than {} elements, the limit for a file of this size",
               plain_limit_);
      }
      plain_ += elements;
    }
  }

 private:
  int64_t expanded_ = 0;
  int64_t plain_ = 0;
  int64_t plain_limit_ = kMaxExpandedElementsInFile;
};

void list_pickled(const Pickle& pickle, const Storages& storages, std::optional<DType> told, Listing& listing) {
  PickledArrays arrays(pickle, told);
  ElementBudget budget(pickle, storages);
  const std::vector<bool> holders = find_holders(pickle);
  for_each_pickled_tensor(pickle, holders, [&](const PickledTensor& tensor) {
    if (!tensor.obstacle.empty()) return listing.add_closed_container(std::string(tensor.name), tensor.obstacle);
    listing.add(std::string(tensor.name), [&] {
      StoredTensor stored = locate_tensor(pickle, tensor.value, storages, arrays);
      budget.spend(stored.layout);
      return stored;
    });
  });
  listing.add_other_values(other_values_of(pickle, holders));
}

std::vector<StorageId> storage_ids(const Pickle& pickle) {
  std::vector<StorageId> ids;
  for (const PickleValue id : pickle.persistent_ids()) {
    if (!is_class_id(pickle, id)) ids.push_back(storage_id(pickle, id));
  }
  return ids;
}

// The name below the archive's top folder.
std::string_view record_name(const ZipMember& member) {
  const size_t slash = member.name.find('/');
  return slash == std::string::npos ? "" : std::string_view(member.name).substr(slash + 1);
}

using Records = std::unordered_map<std::string_view, const ZipMember*>;

Records records_of(const std::vector<ZipMember>& members) {
  const std::string_view first = members.front().name;
  const std::string_view folder = first.substr(0, first.find('/') + 1);
  Records records(members.size());
  for (const ZipMember& member : members) {
    if (folder.empty() || !member.name.starts_with(folder) || member.name.ends_with(".npy")) {
      refuse("the archive holds a PyTorch checkpoint and other files, such as {}; unpack it", quote(member.name));
    }
    if (!records.emplace(record_name(member), &member).second) refuse("member {} occurs twice", quote(member.name));
  }
  return records;
}

bool is_big_endian(const Bytes& file, const Records& records) {
  const auto record = records.find("byteorder");
  const std::string order = record == records.end() ? "little" : read_member(file, *record->second, 16);
  if (order != "little" && order != "big") refuse("its byte order {} is unknown", quote(order));
  return order == "big";
}

Pickle read_pickle(const Bytes& file, const ZipMember& member) {
  if (member.size > kMaxPickleBytes) {
    refuse("the pickle has {} bytes; the limit is {} (1 GiB)", member.size, kMaxPickleBytes);
  }
  const Place place = place_of_member(file, member);
  const int64_t memory_limit = max_pickle_memory(file.size());
  // It is held twice while it is being loaded.
  if (2 * member.size > memory_limit) {
    refuse("the pickle unfolds to more than {} MiB, the limit for a file of this size", memory_limit >> 20);
  }
  Pickle pickle(*place.bytes(), place.offset, memory_limit);
  if (pickle.size() != member.size) refuse("the pickle is damaged: it does not end with its zip member");
  return pickle;
}

bool is_torch_zip(const std::vector<ZipMember>& members) {
  return std::any_of(members.begin(), members.end(), [](const ZipMember& member) {
    return record_name(member) == "data.pkl" || record_name(member) == "constants.pkl";
  });
}

void list_torch_zip(const Bytes& file, const std::vector<ZipMember>& members, std::optional<DType> told,
                    Listing& listing) {
  const Records records = records_of(members);
  if (records.contains("constants.pkl")) {
    refuse("it is a TorchScript archive; load it with torch.jit.load and save its state_dict() with torch.save");
  }
  const Pickle pickle = read_pickle(file, *records.at("data.pkl"));
  const bool big_endian = is_big_endian(file, records);

  std::unordered_map<std::string_view, int64_t> uses;
  for (const StorageId& id : storage_ids(pickle)) ++uses[id.key];
  Storages storages(uses.size());
  for (const auto& [key, tensors] : uses) {
    const auto record = records.find(std::string("data/").append(key));
    if (record == records.end()) continue;
    storages[key] = {place_of_member(file, *record->second, tensors), record->second->size, big_endian};
    storages[key].place.storage = record->second->offset;
  }
  list_pickled(pickle, storages, told, listing);
}

bool is_legacy_torch(std::string_view head) {
  constexpr std::string_view kMagic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
  if (head.size() < 2 + kMagic.size() || head[0] != '\x80') return false;
  constexpr size_t kFrameBytes = 9;
  return head.substr(head[2] == '\x95' ? 2 + kFrameBytes : 2).starts_with(kMagic);
}

void list_legacy_torch(const Bytes& file, std::optional<DType> told, Listing& listing) {
  int64_t offset = 0;
  const auto next_pickle = [&] {
    Pickle pickle(file, offset, max_pickle_memory(file.size()));
    offset += pickle.size();
    return pickle;
  };
  next_pickle();  // the magic number
  const Pickle version = next_pickle();
  if (version.integer(version.root()) != 1001) refuse("this version of PyTorch's legacy format is not supported");
  next_pickle();  // a description of the machine, which does not affect the data
  const Pickle pickle = next_pickle();
  const Pickle keys = next_pickle();

  std::unordered_map<std::string_view, int> element_bytes;
  for (const StorageId& id : storage_ids(pickle)) element_bytes.emplace(id.key, id.element_bytes);
  Storages storages;
  const Reopen reopen = file.reopener();
  for (const PickleValue item : keys.items(keys.root())) {
    const std::string_view key = keys.text(item);
    if (!element_bytes.contains(key) || storages.contains(key)) {
      refuse("the file is damaged: storage {} is unused or occurs twice", quote(key));
    }
    int64_t bytes = 0;
    if (__builtin_mul_overflow(little_endian(file.read(offset, 8)), element_bytes[key], &bytes)) {
      refuse("the file is damaged: the size of storage {} overflows 64 bits", quote(key));
    }
    offset += 8;
    file.require(offset, bytes);
    storages[key] = {{reopen, offset, offset}, bytes};
    offset += bytes;
  }
  if (offset < file.size()) {
    refuse("{} bytes of extra data follow the checkpoint; was torch.save called more than once on one file?",
           file.size() - offset);
  }
  list_pickled(pickle, storages, told, listing);
}

}  // namespace

bool is_torch(const InputFile& file) {
  if (!starts_like_zip(file.head)) return is_legacy_torch(file.head);
  try {
    return is_torch_zip(file.zip_members());
  } catch (const Error&) {
    return false;  // Listing it as npz reports the damage.
  }
}

void list_torch(const InputFile& file, Listing& listing) {
  if (starts_like_zip(file.head)) return list_torch_zip(*file.bytes, file.zip_members(), file.dtype, listing);
  list_legacy_torch(*file.bytes, file.dtype, listing);
}

}  // namespace tolera::formats
