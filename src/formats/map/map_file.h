// Maps on disk. Every error is an ErrorKind::kFile that names the file.
#pragma once

#include <filesystem>

#include "formats/map/map_table.h"

namespace tolera::formats {

std::vector<MapRow> read_map(const std::filesystem::path& path);

// Refuses a path that cannot be written, is one of the inputs, or holds anything but a map.
void check_map_target(const std::filesystem::path& path, const std::vector<std::filesystem::path>& inputs);

// Replaces the file whole or not at all, and keeps the user's notes.
void write_map(const std::filesystem::path& path, const std::vector<MapRow>& rows);

}  // namespace tolera::formats
