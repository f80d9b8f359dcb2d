#include "formats/npz/npz.h"

#include "formats/npy/npy.h"
#include "formats/zip/zip_data.h"

namespace tolera::formats {

bool is_npz(const InputFile& file) { return starts_like_zip(file.head); }

void list_npz(const InputFile& file, Listing& listing) {
  constexpr std::string_view kSuffix = ".npy";
  listing.reserve(file.zip_members().size());
  for (const ZipMember& member : file.zip_members()) {
    const size_t name_size = member.name.size() - (member.name.ends_with(kSuffix) ? kSuffix.size() : 0);
    listing.add(member.name.substr(0, name_size), [&] {
      const auto head = [&](int64_t count) { return read_member(*file.bytes, member, count); };
      return locate_npy(head, member.size, place_of_member(*file.bytes, member), file.dtype);
    });
  }
}

}  // namespace tolera::formats
