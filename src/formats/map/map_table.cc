#include "formats/map/map_table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/fail.h"

namespace tolera::formats {
namespace {

// Rewrites an earlier map line by line, so that all that the user has added stays where it is.
class MapEditor {
 public:
  MapEditor(const std::vector<MapRow>& rows, std::string_view earlier)
      : rows_(rows),
        is_written_(rows.size()),
        earlier_(earlier),
        ending_(earlier.find("\r\n") == earlier.npos ? "\n" : "\r\n"),
        text_(byte_order_mark_of(earlier)) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].objection.empty()) numbers_.emplace(std::pair(rows[i].actual, rows[i].expected), i);
    }
    columns_ = for_each_map_line(earlier, [&](const MapLine& line) {
      if (line.kind == Kind::kComment) comments_.insert(line.text);
      has_faulty_row_ |= line.kind == Kind::kFaultyRow;
    });
  }

  // Anything beside the three columns of pairs.
  bool has_notes() const { return !comments_.empty() || has_faulty_row_ || columns_.width > kMapHeadings.size(); }

  std::string text() && {
    for_each_map_line(earlier_, [&](const MapLine& line) { carry_over(line); });
    if (columns_.delimiter == 0) {
      columns_ = {.delimiter = '\t', .width = kMapHeadings.size(), .places = {0, 1, 2}};
      add_line(fmt::to_string(fmt::join(kMapHeadings, "\t")));
    }
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (!is_written_[i]) add_new(rows_[i]);
    }
    return std::move(text_);
  }

 private:
  using Kind = MapLine::Kind;

  void carry_over(const MapLine& line) {
    if (line.kind == Kind::kFaultyRow) return add_outdated(line.text);
    if (line.kind != Kind::kRow) return add_line(line.text);

    const auto found = numbers_.find({line.row.actual, line.row.expected});
    const MapRow* const row = found == numbers_.end() || is_written_[found->second] ? nullptr : &rows_[found->second];
    // A note is about the pair in its layout. Beside a faulty row, a line may be the middle of a note.
    const bool holds = row != nullptr && without_spaces(row->layout) == without_spaces(line.row.layout);
    if (!holds && has_faulty_row_) add_outdated(line.text);
    if (!holds && !has_faulty_row_ && has_note(line)) add_outdated(line_of(line.row, line.cells));
    if (row == nullptr) return;
    is_written_[found->second] = true;
    add_line(line_of(*row, holds ? line.cells : std::vector<std::string_view>()));
  }

  bool has_note(const MapLine& line) const {
    for (size_t i = 0; i < line.cells.size(); ++i) {
      if (std::ranges::count(columns_.places, i) == 0 && !content_of_cell(line.cells[i]).empty()) return true;
    }
    return false;
  }

  void add_new(const MapRow& row) {
    if (row.objection.empty()) return add_line(line_of(row, {}));
    const std::string reason = "# " + cell_of(row.objection);
    const std::string pair = "# " + line_of(row, {});
    if (comments_.contains(reason) && comments_.contains(pair)) return;
    add_line(reason);
    add_line(pair);
  }

  std::string line_of(const MapRow& row, const std::vector<std::string_view>& notes) const {
    const auto& [delimiter, width, places] = columns_;
    std::vector<std::string> cells(notes.begin(), notes.end());
    cells.resize(width);
    const std::array own{cell_of(row.actual), cell_of(row.expected), row.layout};
    for (size_t i = 0; i < own.size(); ++i) {
      cells[places[i]] = own[i].find(delimiter) == std::string::npos ? own[i] : fmt::format("\"{}\"", own[i]);
    }
    return fmt::to_string(fmt::join(cells, std::string_view(&delimiter, 1)));
  }

  static std::string without_spaces(std::string layout) {
    std::erase(layout, ' ');
    return layout;
  }

  void add_outdated(std::string_view line) { add_line(fmt::format("# was: {}", line)); }
  void add_line(std::string_view line) { text_.append(line).append(ending_); }

  const std::vector<MapRow>& rows_;
  std::vector<bool> is_written_;
  std::map<std::pair<std::optional<std::string>, std::optional<std::string>>, size_t> numbers_;
  std::string_view earlier_;
  MapColumns columns_;
  std::set<std::string_view> comments_;
  bool has_faulty_row_ = false;
  std::string_view ending_;
  std::string text_;
};

}  // namespace

std::string map_text(const std::vector<MapRow>& rows, std::string_view earlier) {
  if (MapEditor editor(rows, earlier); editor.has_notes()) return std::move(editor).text();
  const std::string empty_map = fmt::format("{} {}", kMapSignature, kMapVersion);
  return MapEditor(rows, empty_map).text();
}

std::vector<MapRow> parse_map(std::string_view text) {
  std::vector<MapRow> rows;
  for_each_map_line(text, [&](MapLine& line) {
    if (line.kind == MapLine::Kind::kFaultyRow) fail(ErrorKind::kFile, "{}", line.fault);
    if (line.kind == MapLine::Kind::kRow) rows.push_back(std::move(line.row));
  });
  return rows;
}

}  // namespace tolera::formats
