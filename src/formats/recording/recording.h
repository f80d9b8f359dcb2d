// The index of a recording and the shards that it names. python/tolera/models/_recording_folder.py writes them.
#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

bool is_recording_index(const InputFile& file);

// In the order of execution.
void list_recording(const InputFile& index, Listing& listing);

}  // namespace tolera::formats
