// Folders of torch.distributed.checkpoint: a pickled index, and files of chunks that torch.save wrote one after
// another.
#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

inline constexpr std::string_view kDcpIndexName = ".metadata";

bool is_dcp_index(const InputFile& file);
void list_dcp(const InputFile& index, Listing& listing);

bool is_dcp_part(const InputFile& file);
void refuse_dcp_part(const InputFile& file, Listing& listing);

}  // namespace tolera::formats
