// A shard index and the files that it names, as one checkpoint.
#pragma once

#include <vector>

#include "formats/single_file.h"

namespace tolera::formats {

// In natural order. `shards` receives the index's files, even when one of them then fails.
Entries list_sharded(const InputFile& index, const OpenOptions& options, std::vector<std::filesystem::path>& shards);

}  // namespace tolera::formats
