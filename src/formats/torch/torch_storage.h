// PyTorch's storages: how a pickle refers to one, and the views of it.
#pragma once

#include <optional>
#include <unordered_map>

#include "formats/pickle/pickle.h"
#include "formats/stored_tensor.h"

namespace tolera::formats {

struct StorageId {
  std::string_view key;
  std::optional<DType> dtype;  // none when it is quantised
  int element_bytes = 1;
  int64_t bytes = 0;
  int64_t view_offset = 0;  // in bytes; very old files refer to parts of a storage
};

struct Storage {
  FileLocation place;
  int64_t bytes = 0;
  bool big_endian = false;
};

// What one call of torch.save or pickle.dump wrote.
struct SavedObject {
  Pickle pickle;
  std::unordered_map<std::string, Storage> storages;

  const Storage& storage(const StorageId& id) const;
};

// The legacy format also has persistent ids for the classes of pickled modules.
bool is_class_id(const Pickle& pickle, PickleValue id);
StorageId storage_id(const Pickle& pickle, PickleValue id);
std::vector<StorageId> storage_ids(const Pickle& pickle);

// Refuses a view that leaves the storage.
StoredTensor view_of(const Storage& storage, const Layout& layout, int64_t first_element);

// For a global such as "torch.float32".
DType torch_dtype(const std::string& global_name);

}  // namespace tolera::formats
