// The container of torch.save before version 1.6: pickles, and then the storages.
#pragma once

#include "formats/torch/torch_storage.h"

namespace tolera::formats {

bool is_legacy_torch(std::string_view head);
SavedObject load_legacy_torch(const Bytes& file);

}  // namespace tolera::formats
