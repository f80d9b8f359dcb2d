// Pickles of arrays that stand alone, as Paddle saves them, or follow an npy header, as np.save writes a dict.
#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

// Only one that holds tensors: anything else may be raw data.
bool is_plain_pickle(const InputFile& file);
void list_plain_pickle(const InputFile& file, Listing& listing);
// For a file that starts like a pickle, and is none with tensors.
std::string why_pickle_is_unread(const Bytes& file);

bool is_npy_of_objects(const InputFile& file);
void list_npy_of_objects(const InputFile& file, Listing& listing);
// The same for an array that is called `name` in its archive.
void list_array_of_objects(const Bytes& npy, std::optional<DType> told, const std::string& name, Listing& listing);

}  // namespace tolera::formats
