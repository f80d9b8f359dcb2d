// Formats that tolera does not read, and can only name.
#pragma once

#include "formats/input_file.h"

namespace tolera::formats {

// For a file that no format has claimed. The signs are too weak to overrule a dtype.
void refuse_if_foreign(const InputFile& file);

}  // namespace tolera::formats
