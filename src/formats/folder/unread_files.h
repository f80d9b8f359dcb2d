// Picks, from the files that a folder passes over, those that may hold numbers.
#pragma once

#include "core/tensor_set.h"
#include "formats/folder/other_files.h"

namespace tolera::formats {

// For a file that gave no tensors: itself, or nothing.
std::vector<UnreadFile> unread_if_it_may_hold_numbers(const std::string& path, const InputFile& file, OtherFile kind);

// For a hidden file, or the files in a hidden folder. `path` is relative to `root`.
std::vector<UnreadFile> unread_among_hidden(const std::filesystem::path& root, const std::string& path);

}  // namespace tolera::formats
