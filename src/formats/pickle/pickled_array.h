// Arrays of NumPy and JAX inside a pickle.
#pragma once

#include <optional>

#include "formats/pickle/pickled_bytes.h"
#include "formats/stored_tensor.h"

namespace tolera::formats {

// Whether a global makes such arrays.
bool makes_arrays(std::string_view global_name);

// An array of strings, dates or Python objects. It is no tensor, though its objects may hold some.
bool is_array_without_numbers(const Pickle& pickle, const PickleNode& node);

// Of an array of objects: their flat list, or with no axes the only one.
PickleValue objects_in_array(const Pickle& pickle, const PickleNode& array);

StoredTensor locate_array(const Pickle& pickle, const PickleNode& array, std::optional<DType> told,
                          PickledBytes& strings);

}  // namespace tolera::formats
