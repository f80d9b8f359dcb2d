// How PyTorch spells tensors and storages in a pickle.
#pragma once

#include <optional>
#include <unordered_map>

#include "formats/pickle/pickle.h"
#include "formats/pickle/pickled_array.h"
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
  Place place;
  int64_t bytes = 0;
  bool big_endian = false;
};
using Storages = std::unordered_map<std::string_view, Storage>;

// The legacy format also has persistent ids for the classes of pickled modules.
bool is_class_id(const Pickle& pickle, PickleValue id);
StorageId storage_id(const Pickle& pickle, PickleValue id);

// Whether a global makes tensors, readable or not.
bool makes_torch_tensors(std::string_view global_name);

// The Python attributes that were saved with a tensor, which may hold more tensors.
std::vector<PickleValue> attributes_of(const Pickle& pickle, PickleValue tensor);

StoredTensor locate_tensor(const Pickle& pickle, PickleValue tensor, const Storages& storages, PickledArrays& arrays);

}  // namespace tolera::formats
