#include "formats/raw/raw.h"

#include <fmt/ranges.h>

#include "core/advice.h"
#include "formats/format_table.h"
#include "formats/pickle/plain_pickle.h"
#include "formats/refuse.h"
#include "formats/unsupported/foreign_formats.h"

namespace tolera::formats {

void list_raw(const InputFile& file, Listing& listing) {
  if (!file.dtype) refuse_unrecognised(file);
  const DType dtype = *file.dtype;
  const int64_t size = file.bytes->size();
  if (file.shape) {
    const int64_t needed = dense_byte_count(dtype, *file.shape);
    if (needed != size) {
      refuse("the file size of {} bytes does not fit shape {} of {}, which takes {}", size, *file.shape, dtype, needed);
    }
    listing.add("", [&] { return StoredTensor{{dtype, *file.shape}, {file.bytes->reopener()}}; });
    return;
  }
  if (size % size_of(dtype) != 0) {
    refuse("the file size of {} bytes does not fit dtype {}: it is no multiple of {}", size, dtype, size_of(dtype));
  }
  listing.add_shapeless({{dtype, {size / size_of(dtype)}}, {file.bytes->reopener()}});
}

void refuse_unrecognised(const InputFile& file) {
  const std::string or_raw = fmt::format("a raw file needs {}", advice::name("--dtype"));
  if (file.head.starts_with("\x1f\x8b\x08")) refuse("the file is gzip-compressed; unpack it first ({})", or_raw);
  if (starts_like_pickle(file.head)) {
    refuse("{} ({})", why_pickle_is_unread(*file.bytes), or_raw);
  }
  refuse_if_foreign(file);
  if (starts_like_json_object(file.head)) {
    refuse("it looks like JSON, but not a shard index with a 'weight_map' ({})", or_raw);
  }
  std::vector<std::string_view> names;
  for (const Format& format : all_formats()) {
    if (format.is_typed() && !format.extensions.empty()) names.push_back(format.name);
  }
  refuse("the format is not recognised as {} or {}; {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back(),
         or_raw);
}

}  // namespace tolera::formats
