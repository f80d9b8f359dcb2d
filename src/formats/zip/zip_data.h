// The contents of zip members. They are read without the archive's directory, so many threads can do so at once.
#pragma once

#include <string>

#include "formats/stored_tensor.h"
#include "formats/zip/zip_directory.h"

namespace tolera::formats {

// Up to `count` bytes from the start. Inflating a whole member checks its CRC.
std::string read_member(const Bytes& file, const ZipMember& member, int64_t count);

// Where the contents will be found. A deflated member is inflated on opening, once for all its `tensors`.
FileLocation place_of_member(const Bytes& file, const ZipMember& member, int64_t tensors = 1);

// The contents as a file of their own.
std::shared_ptr<const Bytes> bytes_of_member(const Bytes& file, const ZipMember& member);

}  // namespace tolera::formats
