// What a GGUF file says before its data.
#pragma once

#include <string>
#include <vector>

#include "core/other_values.h"
#include "formats/bytes.h"
#include "tolera/dims.h"

namespace tolera::formats {

struct GgufHeader {
  struct Tensor {
    std::string name;
    Dims shape;  // row-major, and so the reverse of what is stored
    uint32_t type = 0;
    int64_t offset = 0;  // from `data_at`
  };

  std::vector<Tensor> tensors;
  std::vector<OtherValue> metadata;  // but for the fields below
  bool big_endian = false;
  bool has_importance_matrix = false;  // it was quantised with one
  int64_t alignment = 32;
  int64_t data_at = 0;
  // Of a split file.
  int64_t part = 0;
  int64_t parts = 0;
  int64_t tensors_in_all_parts = 0;
};

GgufHeader read_gguf_header(const Bytes& file);

}  // namespace tolera::formats
