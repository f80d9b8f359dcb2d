#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

// With a dtype at hand, a file that only starts like safetensors is raw data.
bool is_safetensors(const InputFile& file);

// In natural order.
void list_safetensors(const InputFile& input, Listing& listing);

}  // namespace tolera::formats
