// A tensor whose boxes were stored one by one, by the processes that held them.
#pragma once

#include <vector>

#include "formats/stored_tensor.h"

namespace tolera::formats {

struct StoredChunk {
  Box box;
  StoredTensor tensor;
};

// Refuses boxes, none of them empty, that do not fill the shape exactly once.
void check_cover(const Dims& shape, std::vector<Box> boxes);

// A chunk is opened only while it is read: there may be more of them than a process can have open files.
std::unique_ptr<TensorReader> open_chunked(const Layout& layout, std::vector<StoredChunk> chunks, std::string label);

}  // namespace tolera::formats
