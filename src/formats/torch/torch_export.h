// The .pt2 archives of torch.export.save. The weights have the names of the model's state_dict.
#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

bool is_torch_export(const InputFile& file);
void list_torch_export(const InputFile& file, Listing& listing);

}  // namespace tolera::formats
