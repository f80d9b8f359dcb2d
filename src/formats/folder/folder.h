#pragma once

#include "formats/open.h"
#include "formats/unreadable.h"

namespace tolera::formats {

// The tensors of all the files below a folder, under names that tell the files apart. There may be none.
TensorSet list_folder(const std::filesystem::path& root, const OpenOptions& options, Unreadable& unreadable);

}  // namespace tolera::formats
