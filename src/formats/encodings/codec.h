// How the bytes of an encoding become values.
#pragma once

#include "core/encoding.h"
#include "formats/bytes.h"

namespace tolera::formats {

struct Codec {
  Encoding encoding;
  DType dtype;  // of the decoded values
  int block_elements;
  int block_bytes;
  void (*decode)(const uint8_t* blocks, int64_t count, void* values);
};

// The values of the blocks from `offset` on, as if a file held them. Reads must be of whole, aligned values.
std::shared_ptr<const Bytes> decoded_bytes(std::shared_ptr<const Bytes> stored, int64_t offset, const Codec& codec);

}  // namespace tolera::formats
