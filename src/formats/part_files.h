// The files that a model or an index names as holding its data. They may not lie outside its folder.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "formats/listing.h"

namespace tolera::formats {

// Opens the file that `owner` calls `name`, and adds it to the listing's parts.
std::shared_ptr<const Bytes> open_part(const std::filesystem::path& owner, std::string_view name, Listing& listing);

}  // namespace tolera::formats
