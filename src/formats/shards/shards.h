// A shard index and the files that it names, as one checkpoint.
#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

bool is_shard_index(const InputFile& file);

// One file of tensors that an index names.
FileContents list_shard(const std::filesystem::path& path, std::optional<DType> dtype);

// In natural order.
void list_shards(const InputFile& index, Listing& listing);

}  // namespace tolera::formats
