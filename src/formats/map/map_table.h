// The text of a map: a version, headings, and a row for each pair. docs/pairing.md describes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/pair_map.h"

namespace tolera::formats {

// Whether a file that starts so is a map, of whatever version.
bool starts_as_map(std::string_view head);

std::string map_text(const std::vector<MapRow>& rows);

// An error starts with the number of its line.
std::vector<MapRow> parse_map(std::string_view text);

}  // namespace tolera::formats
