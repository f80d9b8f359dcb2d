// The formats that tolera knows. Each has a folder of its own, and one row in format_table.cc.
#pragma once

#include <span>
#include <string_view>

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

struct Format {
  enum class Role {
    kOrdered,      // lists its tensors as they were written
    kSorted,       // lists them by name
    kRaw,          // takes whatever is left
    kUnsupported,  // holds tensors, and is refused
    kStandIn,      // took the place of the real file, whatever that was
  };

  std::string_view name;
  std::string_view extensions;  // in lower case, separated by spaces. Only folders ask, to pair and to sort out files
  bool (*sniff)(const InputFile& file);
  void (*list)(const InputFile& file, Listing& listing);
  Role role;

  bool is_typed() const { return role == Role::kOrdered || role == Role::kSorted; }
};

// In the order in which they are tried.
std::span<const Format> all_formats();

// Errors of both start with the path.
const Format& format_of(const InputFile& file);
// A checkpoint may well hold no tensors. After an error, `listing` still has the file's parts.
FileContents list_file(const InputFile& file, const Format& format, Listing& listing);

}  // namespace tolera::formats
