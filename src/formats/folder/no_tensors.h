#pragma once

#include "formats/file_kind.h"

namespace tolera::formats {

// Whether a file in a folder is text, JSON, an image, a tokenizer model or a plain pickle without tensors. In doubt
// it is not: a damaged tensor file must never be passed over.
bool is_known_to_hold_no_tensors(const InputFile& file, bool may_be_raw);

}  // namespace tolera::formats
