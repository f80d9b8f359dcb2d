// The text of a map: a version, headings, and a row for each pair. docs/pairing.md describes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/pair_map.h"
#include "formats/map/map_syntax.h"

namespace tolera::formats {

// The comments and further columns of the `earlier` text stay. So does a row with a note that no longer holds, as a
// comment.
std::string map_text(const std::vector<MapRow>& rows, std::string_view earlier);

// An error starts with the number of its line.
std::vector<MapRow> parse_map(std::string_view text);

}  // namespace tolera::formats
