// Finds the code of each module of a TorchScript archive.
#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"
#include "formats/torch/torch_archive.h"

namespace tolera::formats {

// `modules` is the archive's data.pkl. Each module's code is a graph under its name, and so is each free function.
void list_script_code(const InputFile& file, const Pickle& modules, Listing& listing);

}  // namespace tolera::formats
