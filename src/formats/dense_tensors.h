// Row-major tensors that lie in the same bytes. A checkpoint may list 200,000, so each takes little more than its name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/stored_tensor.h"

namespace tolera::formats {

class DenseTensors {
 public:
  // Returns the tensor's number.
  size_t add(std::string_view name, const StoredTensor& tensor);

  std::string_view name(size_t number) const;
  StoredTensor at(size_t number) const;

 private:
  struct Entry {
    int64_t offset;
    const Codec* codec;
    size_t name_at;
    size_t shape_at;
    uint32_t name_size;
    uint16_t rank;
    DType dtype;
  };

  Reopen bytes_;
  std::vector<Entry> entries_;
  std::string names_;
  std::vector<int64_t> shapes_;
};

}  // namespace tolera::formats
