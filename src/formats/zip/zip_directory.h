// Where the members of a zip archive lie.
#pragma once

#include <string>
#include <vector>

#include "formats/bytes.h"

namespace tolera::formats {

struct ZipMember {
  std::string name;
  int64_t offset = 0;  // of its data in the archive
  int64_t packed_size = 0;
  int64_t size = 0;
  uint32_t crc = 0;
  bool deflated = false;
};

// In the archive's order, without folders and the litter that macOS adds. Every member lies inside the file.
std::vector<ZipMember> read_zip_directory(const Bytes& file);

}  // namespace tolera::formats
