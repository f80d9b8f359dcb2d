#include "formats/map/map_syntax.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/characters.h"
#include "core/fail.h"

namespace tolera::formats {
namespace {

constexpr std::string_view kNameless = "(unnamed)";
// A spreadsheet may save any of these between cells, and pads every line with them.
constexpr std::string_view kDelimiters = "\t,;";
constexpr std::string_view kPadding = "\t,; \"";

std::string_view trimmed(std::string_view text, std::string_view unwanted) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

// A spreadsheet would run "=x", and turn "0.10" into 0.1.
bool would_be_misread(std::string_view name) {
  const bool is_plain_count =
      name.size() < 10 && name.find_first_not_of("0123456789") == name.npos && (name[0] != '0' || name.size() == 1);
  const bool is_like_number =
      name.find_first_not_of("0123456789.,/:-eE% ") == name.npos && name[0] != 'e' && name[0] != 'E';
  return name == kNameless || std::string_view("#=+-@' ,;").find(name[0]) != name.npos ||
         (is_like_number && !is_plain_count);
}

std::optional<std::string> name_in(std::string_view cell) {
  if (cell.empty()) return std::nullopt;
  if (cell == kNameless) return "";
  std::string name;
  for (size_t i = 0; i < cell.size(); ++i) {
    if (cell[i] != '\\') {
      name += cell[i];
      continue;
    }
    const std::string_view code = cell.substr(i, 4);
    unsigned char byte = 0;
    const bool is_code = code.size() == 4 && code[1] == 'x' &&
                         std::from_chars(&code[2], code.data() + 4, byte, 16).ptr == code.data() + 4;
    if (!is_code)
      fail(ErrorKind::kValue, R"(the name '{}' has a backslash that starts no \xHH; write one as \x5c)", cell);
    name += static_cast<char>(byte);
    i += 3;
  }
  return name;
}

// Names spell out their quotes, so any here are a spreadsheet's.
std::vector<std::string_view> cells_of(std::string_view line, char delimiter) {
  std::vector<std::string_view> cells;
  bool is_quoted = false;
  size_t begin = 0;
  for (size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') is_quoted = !is_quoted;
    if (i < line.size() && (is_quoted || line[i] != delimiter)) continue;
    cells.push_back(line.substr(begin, i - begin));
    begin = i + 1;
  }
  if (is_quoted) fail(ErrorKind::kValue, "a quotation mark is not closed");
  return cells;
}

void check_map_version(std::string_view content) {
  if (!content.starts_with(kMapSignature)) {
    fail(ErrorKind::kValue, "a map is UTF-8 text that starts with '{} {}'", kMapSignature, kMapVersion);
  }
  const std::string_view version = trimmed(content.substr(kMapSignature.size()), kPadding);
  if (version != kMapVersion) {
    fail(ErrorKind::kValue, "the map has version '{}', and this tolera reads version {}", version, kMapVersion);
  }
}

MapColumns columns_of(std::string_view line) {
  const size_t first = line.find_first_of(kDelimiters);
  MapColumns columns{.delimiter = first == line.npos ? kDelimiters.front() : line[first]};
  std::vector<std::string> cells;
  for (const std::string_view cell : cells_of(line, columns.delimiter))
    cells.push_back(lower_case(content_of_cell(cell)));
  while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
  columns.width = cells.size();
  for (size_t i = 0; i < kMapHeadings.size(); ++i) {
    if (std::ranges::count(cells, kMapHeadings[i]) != 1) {
      fail(ErrorKind::kValue, "the headings must be actual, expected and layout, once each, with tabs between them");
    }
    columns.places[i] = static_cast<size_t>(std::ranges::find(cells, kMapHeadings[i]) - cells.begin());
  }
  return columns;
}

void read_map_row(const MapColumns& columns, MapLine& line) {
  std::vector<std::string_view> cells = cells_of(line.text, columns.delimiter);
  // A lone name is a tensor with no partner, whose empty cells an editor has trimmed.
  if (cells.size() == 1 && content_of_cell(cells.front()).find_first_of(kPadding) != std::string_view::npos) {
    fail(ErrorKind::kValue, "it has one cell; separate the names as the headings are separated");
  }
  while (content_of_cell(cells.back()).empty() && cells.size() > columns.width) cells.pop_back();
  if (cells.size() > columns.width) {
    fail(ErrorKind::kValue, "it has {} cells, and there are {} columns", cells.size(), columns.width);
  }
  cells.resize(columns.width);
  const auto [actual, expected, layout] = columns.places;
  line.row.actual = name_in(content_of_cell(cells[actual]));
  line.row.expected = name_in(content_of_cell(cells[expected]));
  line.row.layout = content_of_cell(cells[layout]);
  line.cells = std::move(cells);
}

}  // namespace

std::string cell_of(const std::optional<std::string>& name) {
  if (!name) return "";
  if (name->empty()) return std::string(kNameless);
  std::string cell;
  for (std::string_view rest = *name; !rest.empty();) {
    const std::string_view character = rest.substr(0, std::max<size_t>(sequence_length(rest), 1));
    const bool is_special = !is_printable(character) || character == "\\" || character == "\"";
    const bool is_at_risk = (cell.empty() && would_be_misread(*name)) || rest == " ";
    for (const char byte : character) {
      cell +=
          is_special || is_at_risk ? fmt::format("\\x{:02x}", static_cast<unsigned char>(byte)) : std::string(1, byte);
    }
    rest.remove_prefix(character.size());
  }
  return cell;
}

MapColumns for_each_map_line(std::string_view text, const std::function<void(MapLine&)>& visit) {
  using Kind = MapLine::Kind;
  MapColumns columns;
  bool has_version = false;
  text.remove_prefix(byte_order_mark_of(text).size());
  for (int64_t number = 1; !text.empty(); ++number) {
    MapLine line{.text = text.substr(0, text.find_first_of("\r\n")), .row = {.line = number}};
    text.remove_prefix(line.text.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
    const std::string_view content = trimmed(line.text, kPadding);
    try {
      if (content.empty()) {
        line.kind = Kind::kBlank;
      } else if (!std::exchange(has_version, true)) {
        line.kind = Kind::kVersion;
        check_map_version(content);
      } else if (content.starts_with('#')) {
        line.kind = Kind::kComment;
      } else if (columns.delimiter == 0) {
        line.kind = Kind::kHeadings;
        columns = columns_of(line.text);
      } else {
        line.kind = Kind::kRow;
        read_map_row(columns, line);
      }
    } catch (const Error& error) {
      line.fault = fmt::format("line {}: {}", number, error.what());
      if (line.kind != Kind::kRow) fail(ErrorKind::kFile, "{}", line.fault);
      line.kind = Kind::kFaultyRow;
    }
    visit(line);
  }
  return columns;
}

std::string_view content_of_cell(std::string_view cell) { return trimmed(cell, " \""); }

bool starts_as_map(std::string_view head) {
  return trimmed(head.substr(byte_order_mark_of(head).size()), "\t,; \"\r\n").starts_with(kMapSignature);
}

std::string_view byte_order_mark_of(std::string_view text) {
  return text.substr(0, text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

}  // namespace tolera::formats
