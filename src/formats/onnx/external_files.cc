#include "formats/onnx/external_files.h"

#include "formats/limits.h"
#include "formats/part_files.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

std::string key_of_location(const std::string& location) { return std::filesystem::path(location).lexically_normal(); }

}  // namespace

void ExternalFiles::open(const std::string& location) {
  const std::string key = key_of_location(location);
  if (files_.contains(key)) return;
  const std::shared_ptr<const Bytes> bytes = open_part(model_, location, listing_);
  files_[key] = {bytes->reopener(), bytes->size()};
  stored_bytes_ += std::min(bytes->size(), INT64_MAX - stored_bytes_);
}

FileLocation ExternalFiles::place_of(const ExternalData& data, int64_t bytes) {
  const DataFile& file = files_.at(key_of_location(data.location));
  if (data.length != 0 && data.length != bytes) {
    refuse("the file is damaged: its shape needs {} bytes of external data, but their length is {}", bytes,
           data.length);
  }
  if (data.offset > file.size || bytes > file.size - data.offset) {
    refuse("its data file {} is truncated: it has {} bytes, but {} are needed from byte {} on", quote(data.location),
           file.size, bytes, data.offset);
  }
  // Tied weights share their data, and a few bytes of the model make another such tensor.
  used_bytes_ += std::min(bytes, INT64_MAX - used_bytes_);
  if ((used_bytes_ - kMaxExpandedElementsInFile) / kMaxElementsPerStoredByte > stored_bytes_) {
    refuse("with it, tensors use each byte of external data more often than the limit of {} times",
           kMaxElementsPerStoredByte);
  }
  return {file.reopen, data.offset};
}

}  // namespace tolera::formats
