#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/limits.h"

namespace tolera::formats {

struct FolderItem {
  std::string path;     // relative to the root
  bool hidden = false;  // its name starts with a dot, or it is like __pycache__; such a folder is not entered
  std::string problem;  // for a folder that cannot be entered, the whole message
};

// Every file below `root`, following links, in natural order.
std::vector<FolderItem> walk_folder(const std::filesystem::path& root, int64_t max_files = kMaxTensors);

}  // namespace tolera::formats
