// Files that are recognised only to be refused, and so are never taken for raw data.
#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

bool is_empty(const InputFile& file);
bool is_lfs_pointer(const InputFile& file);
bool is_link_as_text(const InputFile& file);
bool is_web_page(const InputFile& file);
bool is_atb_dump(const InputFile& file);
bool is_hdf5(const InputFile& file);

void refuse_empty(const InputFile& file, Listing& listing);
void refuse_lfs_pointer(const InputFile& file, Listing& listing);
void refuse_link_as_text(const InputFile& file, Listing& listing);
void refuse_web_page(const InputFile& file, Listing& listing);
void refuse_atb_dump(const InputFile& file, Listing& listing);
void refuse_hdf5(const InputFile& file, Listing& listing);

}  // namespace tolera::formats
