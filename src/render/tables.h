// The tables of the text report.
#pragma once

#include "render/templates.h"
#include "render/terminal.h"

namespace tolera::render {

// A row for each tensor.
class TensorTable {
 public:
  // It has the columns that this report needs.
  TensorTable(const Report& report, bool shows_criteria);

  // At most `limit` rows, and then "... and 3 more REST" unless `rest` is empty.
  void add(const TensorList& tensors, size_t limit, std::string_view rest);
  std::vector<std::string> lines(Painter paint) const { return table_.lines(paint); }

 private:
  std::vector<Table::Column> columns() const;

  bool shows_noise_;
  bool shows_criteria_;
  Table table_;
};

// A row for each template, the worst first, in at most `most_lines` lines.
std::vector<std::string> family_table(const TensorList& tensors, size_t most_lines, Painter paint);

}  // namespace tolera::render
