// llama.cpp's files: a header, then aligned tensors. A split model is read through its first part.
#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

bool is_gguf(const InputFile& file);
void list_gguf(const InputFile& file, Listing& listing);

}  // namespace tolera::formats
