#pragma once

#include "formats/listing.h"

namespace tolera::formats {

// Whether the file starts with a length and that much JSON, which raw data does not do by chance.
bool has_safetensors_header(const Bytes& file);

// In natural order.
void list_safetensors(const Bytes& file, Listing& listing);

}  // namespace tolera::formats
