// NumPy's zip archives of arrays.
#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

bool is_npz(const InputFile& file);
void list_npz(const InputFile& file, Listing& listing);

}  // namespace tolera::formats
