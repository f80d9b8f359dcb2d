// A shard index and the files that it names, as one checkpoint.
#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

bool is_shard_index(const InputFile& file);

// In natural order.
void list_shards(const InputFile& index, Listing& listing);

}  // namespace tolera::formats
