// Bytes with no header: little-endian, and in row-major order.
#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

// With those of the containers that no row of the table claims, so that a folder never passes them over.
inline constexpr std::string_view kRawExtensions =
    ".bin .raw .dat .data .dump .blob .buf .tensor .pkl .pickle .tar .gz .msgpack";

inline bool is_raw(const InputFile& /*file*/) { return true; }
void list_raw(const InputFile& file, Listing& listing);

// Says what the file seems to be instead.
[[noreturn]] void refuse_unrecognised(const InputFile& file);

}  // namespace tolera::formats
