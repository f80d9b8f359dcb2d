// What torch.save writes, and the archives of TorchScript and libtorch. Tensors are listed in the order in which they
// were saved.
#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

bool is_torch(const InputFile& file);
void list_torch(const InputFile& file, Listing& listing);

}  // namespace tolera::formats
