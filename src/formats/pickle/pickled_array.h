// NumPy arrays inside a pickle.
#pragma once

#include <optional>
#include <unordered_map>

#include "formats/pickle/pickle.h"
#include "formats/stored_tensor.h"

namespace tolera::formats {

// Protocol 2 has no bytes, and spells each as the character of that number.
std::string bytes_of_characters(std::string_view utf8);

// Whether a global makes NumPy arrays.
bool makes_arrays(std::string_view global_name);

// An array of strings, dates or Python objects. It is no tensor, though its objects may hold some.
bool is_array_without_numbers(const Pickle& pickle, const PickleNode& node);

class PickledArrays {
 public:
  PickledArrays(const Pickle& pickle, std::optional<DType> told) : pickle_(pickle), told_(told) {}

  StoredTensor locate(const PickleNode& array);

 private:
  std::shared_ptr<const Bytes> contents(PickleValue data);

  const Pickle& pickle_;
  std::optional<DType> told_;
  // By position in the pickle, so that data with many names is copied once.
  std::unordered_map<int64_t, std::shared_ptr<const Bytes>> contents_;
};

}  // namespace tolera::formats
