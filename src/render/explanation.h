// A failing tensor in words, for the terminal and the page alike.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "render/wording.h"

namespace tolera::render {

struct Explanation {
  std::string headline;
  std::vector<std::string> causes;
  std::string elements_label;                        // "worst", or "first" without a diagnosis
  std::vector<std::array<std::string, 4>> elements;  // index, actual, expected, error
  std::vector<Remark> remarks;
};
// For a tensor that has both sides.
Explanation explain(const TensorReport& tensor);

// How the rows and columns of an error map relate to the tensor.
struct MapExtent {
  int64_t height;
  int64_t width;
  Dims row_shape;  // all axes but the last
};
MapExtent map_extent(const TensorReport& tensor);

}  // namespace tolera::render
