// Picks, from the files of a folder that hold no tensors, those that hold settings.
#pragma once

#include "formats/folder/other_files.h"

namespace tolera::formats {

// Moves the settings of such a file into `contents`, which is what listing it gave, if it was listed. A model's config
// that cannot be read is an error.
void read_settings_file(const InputFile& file, OtherFile kind, FileContents& contents);

}  // namespace tolera::formats
