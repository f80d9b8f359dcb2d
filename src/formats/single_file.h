// Hands one file to the reader of its kind.
#pragma once

#include "formats/file_kind.h"
#include "formats/listing.h"
#include "formats/open.h"

namespace tolera::formats {

// Errors of both start with the path.
InputFile open_input(const std::filesystem::path& path, const OpenOptions& options);
// For every kind but a shard index, which is more than one file. A checkpoint may well hold no tensors.
Entries list_single_file(const InputFile& file, const OpenOptions& options);

}  // namespace tolera::formats
