#include "render/character_map.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/layout.h"
#include "render/explanation.h"

namespace tolera::render {
namespace {

constexpr int kMaxRows = 8;
constexpr int kMaxColumns = 64;

// For a block of the map's cells.
char symbol(const ErrorMap& map, int top, int left, int rows, int columns) {
  int64_t elements = 0, mismatches = 0;
  for (int row = top; row < std::min(top + rows, map.rows); ++row) {
    for (int column = left; column < std::min(left + columns, map.columns); ++column) {
      elements += map.cells[row * map.columns + column].elements;
      mismatches += map.cells[row * map.columns + column].mismatches;
    }
  }
  if (mismatches == 0) return '.';
  return mismatches == elements ? '#' : mismatches > elements / 10 ? 'x' : '+';
}

std::string painted(std::string_view symbols, Painter paint) {
  std::string text;
  while (!symbols.empty()) {
    const bool clean = symbols[0] == '.';
    const std::string_view run = symbols.substr(0, clean ? symbols.find_first_not_of('.') : symbols.find('.'));
    text += paint(clean ? Ink::kDim : Ink::kBad, run);
    symbols.remove_prefix(run.size());
  }
  return text;
}

}  // namespace

std::vector<std::string> character_map(const TensorReport& tensor, Painter paint) {
  const ErrorMap& map = tensor.diagnosis.map;
  if (map.cells.size() < 2 || tensor.elements - tensor.mismatches <= tensor.elements / 100) return {};
  const MapExtent extent = map_extent(tensor);
  const int row_step = ceil_div(map.rows, kMaxRows);
  const int column_step = ceil_div(map.columns, kMaxColumns);

  std::vector<std::string> labels;
  size_t margin = 0;
  for (int row = 0; row < map.rows; row += row_step) {
    const Dims index = unravel(row * map.cell_height, extent.row_shape);
    labels.push_back(fmt::format("[{}{}:]", fmt::join(index.begin(), index.end(), ", "), index.empty() ? "" : ", "));
    margin = std::max(margin, labels.back().size());
  }

  const std::string last = fmt::to_string(extent.width - 1);
  const size_t columns = ceil_div(map.columns, column_step);
  const std::string ruler = columns > last.size() + 1 ? fmt::format("0{:>{}}", last, columns - 1) : "0";
  std::vector<std::string> lines{paint(Ink::kDim, fmt::format("{:{}} {}", "", margin, ruler))};
  for (int row = 0; row < map.rows; row += row_step) {
    std::string symbols;
    for (int column = 0; column < map.columns; column += column_step) {
      symbols += symbol(map, row, column, row_step, column_step);
    }
    lines.push_back(paint(Ink::kDim, fmt::format("{:>{}} ", labels[row / row_step], margin)) + painted(symbols, paint));
  }

  const int64_t height = std::min(row_step * map.cell_height, extent.height);
  const int64_t width = std::min(column_step * map.cell_width, extent.width);
  const std::string legend = height * width == 1
                                 ? "# mismatch"
                                 : fmt::format("mismatches per {} x {}: . none  + few  x many  # all", height, width);
  lines.push_back(paint(Ink::kDim, fmt::format("{:{}} {}", "", margin, legend)));
  return lines;
}

}  // namespace tolera::render
