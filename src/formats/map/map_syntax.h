// The lines and cells of a map, which reading and saving share.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/pair_map.h"

namespace tolera::formats {

inline constexpr std::string_view kMapSignature = "# tolera map";
inline constexpr std::string_view kMapVersion = "1";
inline constexpr std::array<std::string_view, 3> kMapHeadings = {"actual", "expected", "layout"};

// Spells out as \xHH what a spreadsheet would change, or a terminal obey.
std::string cell_of(const std::optional<std::string>& name);

struct MapColumns {
  char delimiter = 0;  // 0 before the headings
  size_t width = 0;
  std::array<size_t, kMapHeadings.size()> places{};  // of each heading; other columns are the user's notes
};

struct MapLine {
  enum class Kind { kBlank, kVersion, kComment, kHeadings, kRow, kFaultyRow };

  Kind kind = Kind::kBlank;
  std::string_view text{};
  std::vector<std::string_view> cells{};  // of a row, one for each column, with their quotes
  MapRow row{};
  std::string fault{};  // starts with the number of the line
};

// A faulty version or faulty headings are an error, which starts with the number of its line.
MapColumns for_each_map_line(std::string_view text, const std::function<void(MapLine&)>& visit);

// Without the spaces and quotes around it.
std::string_view content_of_cell(std::string_view cell);

// Whether a file that starts so is a map, of whatever version.
bool starts_as_map(std::string_view head);

// Empty if the text has none.
std::string_view byte_order_mark_of(std::string_view text);

}  // namespace tolera::formats
