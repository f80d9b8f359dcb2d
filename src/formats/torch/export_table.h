// The JSON table that says where each weight or constant of a .pt2 archive lies.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tolera/view.h"

namespace tolera::formats {

struct ExportedTensor {
  std::string name;
  std::string record;  // in the table's folder
  std::optional<int64_t> dtype_code;
  Dims shape;
  Dims strides;
  int64_t first_element = 0;
  bool is_symbolic = false;
  bool is_pickled = false;

  // Refuses what is no plain view.
  Layout layout() const;
};

std::vector<ExportedTensor> read_export_table(std::string_view json);

}  // namespace tolera::formats
