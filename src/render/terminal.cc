#include "render/terminal.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/characters.h"

namespace tolera::render {
namespace {

constexpr size_t kWidestColumn = 64;
constexpr size_t kGap = 2;

// Columns on screen, which fmt reveals through the padding it adds.
size_t width_of(std::string_view text) {
  const size_t field = 2 * text.size();
  return field - (fmt::formatted_size("{:<{}}", text, field) - text.size());
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = sequence_length(text);
    const auto first = static_cast<unsigned char>(text[0]);
    if (length == 0) {
      result += fmt::format("\\x{:02x}", first);
    } else if (first >= ' ' && first <= '~') {
      result += text[0];
    } else {  // fmt knows which characters are printable
      const std::string quoted = fmt::format("{:?}", text.substr(0, length));
      result.append(quoted, 1, quoted.size() - 2);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

std::string Painter::operator()(Ink ink, std::string_view text) const {
  constexpr std::string_view kCodes[] = {"", "1", "2", "1;32", "1;31", "33"};
  if (!color || ink == Ink::kPlain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<int>(ink)], text);
}

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), rows_(1) {
  for (const Column& column : columns_) rows_[0].push_back({column.heading, Ink::kDim});
}

void Table::add(std::vector<Cell> row) { rows_.push_back(std::move(row)); }

std::vector<std::string> Table::lines(Painter paint) const {
  const auto runs_on = [&](const std::vector<Cell>& row, size_t i) {
    return i + 1 == row.size() && row.size() < columns_.size();
  };
  std::vector<size_t> widths(columns_.size());
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t width = width_of(row[i].text);
      if (!runs_on(row, i) && width <= kWidestColumn) widths[i] = std::max(widths[i], width);
    }
  }

  std::vector<std::string> lines;
  for (const auto& row : rows_) {
    std::string line;
    size_t next_column = 0;
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t width = width_of(row[i].text);
      const size_t padding = widths[i] - std::min(width, widths[i]);
      const bool right = columns_[i].align == Align::kRight && !runs_on(row, i);
      line.append(right ? padding : 0, ' ').append(paint(row[i].ink, row[i].text));
      line.append((right ? 0 : padding) + kGap, ' ');
      next_column += widths[i] + kGap;
      if (width > widths[i] || i + 1 == row.size()) {
        lines.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
        line.assign(next_column, ' ');
      }
    }
  }
  return lines;
}

}  // namespace tolera::render
