// Safe text, colour and aligned tables for a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tolera::render {

// Spells out invalid UTF-8 and whatever a terminal or browser would obey or hide: \x1b, \n, \u202e.
std::string printable(std::string_view text);

enum class Ink { kPlain, kBold, kDim, kGood, kBad, kWarning };

struct Painter {
  bool color = false;
  std::string operator()(Ink ink, std::string_view text) const;
};

class Table {
 public:
  enum class Align { kLeft, kRight };
  struct Column {
    std::string heading;
    Align align = Align::kLeft;
  };
  struct Cell {
    std::string text;
    Ink ink = Ink::kPlain;
  };

  explicit Table(std::vector<Column> columns);

  // The last cell of a short row runs on over the columns that follow.
  void add(std::vector<Cell> row);

  // The headings, then the rows. A very wide cell ends its line, so that it neither is cut nor widens the table.
  std::vector<std::string> lines(Painter paint) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace tolera::render
