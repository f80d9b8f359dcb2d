#include "formats/map/map_table.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/fail.h"

namespace tolera::formats {
namespace {

constexpr std::string_view kSignature = "# tolera map";
constexpr std::string_view kMapVersion = "1";
constexpr std::string_view kHeadings[] = {"actual", "expected", "layout"};
constexpr std::string_view kNameless = "(unnamed)";
// A spreadsheet may save any of these between cells, and pads every line with them.
constexpr std::string_view kDelimiters = "\t,;";
constexpr std::string_view kPadding = "\t,; \"";

std::string_view trimmed(std::string_view text, std::string_view unwanted) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

std::string_view without_mark(std::string_view text) { return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0); }

// A spreadsheet would run "=x", and turn "0.10" into 0.1.
bool would_be_misread(std::string_view name) {
  const bool is_plain_count =
      name.size() < 10 && name.find_first_not_of("0123456789") == name.npos && (name[0] != '0' || name.size() == 1);
  const bool is_like_number =
      name.find_first_not_of("0123456789.,/:-eE% ") == name.npos && name[0] != 'e' && name[0] != 'E';
  return name == kNameless || std::string_view("#=+-@' ,;").find(name[0]) != name.npos ||
         (is_like_number && !is_plain_count);
}

std::string cell_of(const std::optional<std::string>& name) {
  if (!name) return "";
  if (name->empty()) return std::string(kNameless);
  std::string cell;
  for (size_t i = 0; i < name->size(); ++i) {
    const auto c = static_cast<unsigned char>((*name)[i]);
    const bool is_special = c < ' ' || c == 0x7f || c == '\\' || c == '"';
    const bool is_at_risk = (i == 0 && would_be_misread(*name)) || (i + 1 == name->size() && c == ' ');
    cell += is_special || is_at_risk ? fmt::format("\\x{:02x}", c) : std::string(1, (*name)[i]);
  }
  return cell;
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
    cells.push_back(trimmed(line.substr(begin, i - begin), " \""));
    begin = i + 1;
  }
  if (is_quoted) fail(ErrorKind::kValue, "a quotation mark is not closed");
  return cells;
}

class MapParser {
 public:
  void add(std::string_view line, int64_t number) {
    const std::string_view content = trimmed(line, kPadding);
    if (content.empty()) return;
    if (!has_version_) return check_version(content);
    if (content.starts_with('#')) return;
    if (delimiter_ == 0) return check_headings(line);

    std::vector<std::string_view> cells = cells_of(line, delimiter_);
    // A lone name is a tensor with no partner, whose empty cells an editor has trimmed.
    if (cells.size() == 1 && cells.front().find_first_of(kPadding) != std::string_view::npos) {
      fail(ErrorKind::kValue, "it has one cell; separate the names as the headings are separated");
    }
    while (cells.back().empty() && cells.size() > width_) cells.pop_back();
    if (cells.size() > width_) {
      fail(ErrorKind::kValue, "it has {} cells, and there are {} columns", cells.size(), width_);
    }
    cells.resize(width_);
    const auto [actual, expected, layout] = columns_;
    rows_.push_back({name_in(cells[actual]), name_in(cells[expected]), std::string(cells[layout]), "", number});
  }

  std::vector<MapRow> rows() && { return std::move(rows_); }

 private:
  void check_version(std::string_view content) {
    if (!content.starts_with(kSignature)) {
      fail(ErrorKind::kValue, "a map is UTF-8 text that starts with '{} {}'", kSignature, kMapVersion);
    }
    const std::string_view version = trimmed(content.substr(kSignature.size()), kPadding);
    if (version != kMapVersion) {
      fail(ErrorKind::kValue, "the map has version '{}', and this tolera reads version {}", version, kMapVersion);
    }
    has_version_ = true;
  }

  void check_headings(std::string_view line) {
    const size_t first = line.find_first_of(kDelimiters);
    delimiter_ = first == line.npos ? kDelimiters.front() : line[first];
    std::vector<std::string_view> cells = cells_of(line, delimiter_);
    while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
    width_ = cells.size();
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (std::ranges::count(cells, kHeadings[i], lower_case) != 1) {
        fail(ErrorKind::kValue, "the headings must be actual, expected and layout, once each, with tabs between them");
      }
      columns_[i] = static_cast<size_t>(std::ranges::find(cells, kHeadings[i], lower_case) - cells.begin());
    }
  }

  bool has_version_ = false;
  char delimiter_ = 0;
  size_t width_ = 0;
  std::array<size_t, std::size(kHeadings)> columns_{};  // of each heading; other columns are the user's notes
  std::vector<MapRow> rows_;
};

}  // namespace

bool starts_as_map(std::string_view head) { return trimmed(without_mark(head), "\t,; \"\r\n").starts_with(kSignature); }

std::string map_text(const std::vector<MapRow>& rows) {
  std::string text =
      fmt::format("{} {}\n{}\t{}\t{}\n", kSignature, kMapVersion, kHeadings[0], kHeadings[1], kHeadings[2]);
  for (const MapRow& row : rows) {
    if (!row.objection.empty()) text += fmt::format("# {}\n# ", cell_of(row.objection));
    text += fmt::format("{}\t{}\t{}\n", cell_of(row.actual), cell_of(row.expected), row.layout);
  }
  return text;
}

std::vector<MapRow> parse_map(std::string_view text) {
  MapParser parser;
  text = without_mark(text);
  for (int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
    try {
      parser.add(line, number);
    } catch (const Error& error) {
      fail(ErrorKind::kFile, "line {}: {}", number, error.what());
    }
  }
  return std::move(parser).rows();
}

}  // namespace tolera::formats
