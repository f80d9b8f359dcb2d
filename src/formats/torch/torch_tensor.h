// How PyTorch spells tensors in a pickle.
#pragma once

#include <optional>
#include <unordered_map>

#include "formats/pickle/pickled_bytes.h"
#include "formats/torch/torch_storage.h"

namespace tolera::formats {

// Whether a global makes tensors, readable or not.
bool makes_torch_tensors(std::string_view global_name);

// The Python attributes that were saved with a tensor, which may hold more tensors.
std::vector<PickleValue> attributes_of(const Pickle& pickle, PickleValue tensor);

class TensorLocator {
 public:
  TensorLocator(const SavedObject& saved, std::optional<DType> told)
      : saved_(saved), told_(told), strings_(saved.pickle) {}

  // Of a tensor or a NumPy array.
  StoredTensor locate(PickleValue tensor);

 private:
  struct TypedStorage {
    Storage storage;
    DType dtype;
  };

  static TypedStorage storage_in(const SavedObject& saved, PickleValue id);
  TypedStorage storage_of(PickleValue value);
  // The arguments are a storage, an offset, a shape and strides.
  StoredTensor locate_view(std::span<const PickleValue> arguments, std::optional<DType> dtype);
  StoredTensor locate_typed_view(std::span<const PickleValue> arguments);

  const SavedObject& saved_;
  std::optional<DType> told_;
  PickledBytes strings_;
  std::unordered_map<const PickledBytes::Content*, TypedStorage> embedded_;
};

}  // namespace tolera::formats
