#pragma once

#include "core/tensor_source.h"
#include "tolera/report.h"

namespace tolera::diagnosis {

// Sums tiles up into the cells of an ErrorMap.
class MapBuilder {
 public:
  explicit MapBuilder(const Dims& shape);

  // `gaps` holds no NaN, and is used up. `close` is null when the tile has no mismatch.
  void add(const Box& tile, double* gaps, const uint8_t* close);
  void merge(const MapBuilder& other);

  const ErrorMap& map() const { return map_; }

 private:
  // Rows of a tile that follow each other in the tensor and lie in one row of cells.
  void add_rows(int64_t first_row, int64_t rows, int64_t first_column, int64_t columns, double* gaps,
                const uint8_t* close);

  Dims shape_;
  ErrorMap map_;
  Scratch close_as_doubles_;
};

}  // namespace tolera::diagnosis
