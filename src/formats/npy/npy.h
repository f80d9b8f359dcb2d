// NumPy's .npy files.
#pragma once

#include <optional>
#include <string_view>

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

bool is_npy(const InputFile& file);
void list_npy(const InputFile& file, Listing& listing);

// For an array of Python objects, where their pickle starts. `head` is the start of the file.
std::optional<int64_t> start_of_objects_in_npy(std::string_view head);

// The dtype of a description such as "<f4". `told` is the user's, for the types that NumPy saves without their name.
DType numpy_dtype(std::string_view descr, std::optional<DType> told);

// `head` gives up to so many bytes from the start of the array, which takes `size` bytes at `place`.
StoredTensor locate_npy(const std::function<std::string(int64_t)>& head, int64_t size, FileLocation place,
                        std::optional<DType> told);

}  // namespace tolera::formats
