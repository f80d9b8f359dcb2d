// How PyTorch spells tensors in a pickle.
#pragma once

#include <optional>
#include <unordered_map>

#include "formats/pickle/pickled_bytes.h"
#include "formats/torch/torch_storage.h"

namespace tolera::formats {

// Whether a global makes tensors, readable or not.
bool makes_torch_tensors(std::string_view global_name);

inline constexpr std::string_view kRebuildWrapperSubclass = "torch._utils._rebuild_wrapper_subclass";

// The call that makes the tensor itself, inside any that only make it a parameter or give it a type or attributes.
struct Unwrapped {
  std::string function;
  PickleNode call;
  std::vector<PickleValue> attributes;  // those of Python that were saved with it, which may hold more tensors
};

Unwrapped unwrap(const Pickle& pickle, PickleValue tensor);

class TensorLocator {
 public:
  TensorLocator(const SavedObject& saved, std::optional<DType> told)
      : saved_(saved), told_(told), strings_(saved.pickle) {}

  // Of a tensor or an array. Of a quantised tensor it gives the codes.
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
