#include "formats/npz/npz.h"

#include "formats/npy/npy.h"
#include "formats/pickle/plain_pickle.h"
#include "formats/refuse.h"
#include "formats/unsupported/foreign_formats.h"
#include "formats/zip/zip_data.h"

namespace tolera::formats {
namespace {

void list_member(const InputFile& file, const ZipMember& member, const std::string& name, Listing& listing) {
  const auto head = [&](int64_t count) { return read_member(*file.bytes, member, count); };
  std::optional<StoredTensor> tensor;
  try {
    tensor = locate_npy(head, member.size, place_of_member(*file.bytes, member), file.dtype);
  } catch (const Error&) {
    if (!start_of_objects_in_npy(head(kHeadBytes))) throw;
    return list_array_of_objects(*bytes_of_member(*file.bytes, member), file.dtype, name, listing);
  }
  listing.add(name, [&] { return std::move(*tensor); });
}

}  // namespace

bool is_npz(const InputFile& file) { return starts_like_zip(file.head); }

void list_npz(const InputFile& file, Listing& listing) {
  constexpr std::string_view kSuffix = ".npy";
  listing.reserve(file.zip_members().size());
  refuse_if_foreign(file);
  for (const ZipMember& member : file.zip_members()) {
    const size_t name_size = member.name.size() - (member.name.ends_with(kSuffix) ? kSuffix.size() : 0);
    const std::string name = member.name.substr(0, name_size);
    try {
      list_member(file, member, name, listing);
    } catch (const Error& error) {
      listing.add(name, [&]() -> StoredTensor { throw error; });
    }
  }
}

}  // namespace tolera::formats
