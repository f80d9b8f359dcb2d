// The text of a map: a version, headings, and a row for each pair. docs/pairing.md describes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tolera::pairing {

struct MapRow {
  std::optional<std::string> actual;  // none for an empty cell; "" is a nameless tensor
  std::optional<std::string> expected;
  std::string layout{};
  std::string objection{};  // if there is one, the row is written as a comment
  int64_t line = 0;
};

// Whether a file that starts so is a map, of whatever version.
bool starts_as_map(std::string_view head);

std::string map_text(const std::vector<MapRow>& rows);

// An error starts with the number of its line.
std::vector<MapRow> parse_map(std::string_view text);

}  // namespace tolera::pairing
