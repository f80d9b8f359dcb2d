// The two containers that torch.save writes. Tensors are listed in the order in which they were saved.
#pragma once

#include <optional>

#include "formats/listing.h"
#include "formats/zip/zip_directory.h"

namespace tolera::formats {

bool is_torch_zip(const std::vector<ZipMember>& members);
void list_torch_zip(const Bytes& file, const std::vector<ZipMember>& members, std::optional<DType> told,
                    Listing& listing);

bool is_legacy_torch(std::string_view head);
void list_legacy_torch(const Bytes& file, std::optional<DType> told, Listing& listing);

}  // namespace tolera::formats
