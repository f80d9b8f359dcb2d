// Every format comes down to this: a strided view of some bytes.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/tensor_source.h"
#include "formats/bytes.h"

namespace tolera::formats {

struct Codec;

struct FileLocation {
  Reopen bytes;
  int64_t offset = 0;
  // Where several tensors may be views of the same data: a number for that data, unique in the file.
  std::optional<int64_t> storage{};
};

struct StoredTensor {
  Layout layout;       // no stride is negative
  FileLocation place;  // of the first element
  bool big_endian = false;
  bool conjugated = false;
  bool negated = false;
  // If the bytes from `place` on are blocks of this codec, `layout` is that of the decoded values.
  const Codec* codec = nullptr;
};

// The size of a dense tensor. Refuses a shape that is not sound.
int64_t dense_byte_count(DType dtype, const Dims& shape);

// Row-major values that are packed without a gap, also from row to row. The last block may be partly used.
StoredTensor encoded_tensor(const Codec& codec, const Dims& shape, FileLocation place);
int64_t encoded_byte_count(const Codec& codec, const Dims& shape);

// The first index varies fastest.
Dims fortran_strides(const Dims& shape);

// Errors start with `label`, which names the file and the tensor.
std::unique_ptr<TensorReader> open_stored(const StoredTensor& tensor, std::string label);

}  // namespace tolera::formats
