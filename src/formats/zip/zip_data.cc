#include "formats/zip/zip_data.h"

#include <zlib.h>

#include <algorithm>
#include <mutex>

#include "core/interruption.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

constexpr int64_t kChunkBytes = 256 << 10;

// Appends the first `count` bytes. When these are all, it also checks that the data ends there, and its CRC.
void inflate_member(const Bytes& file, const ZipMember& member, int64_t count, const Append& append) {
  const auto corrupt = [&](std::string_view cause) { refuse("member {} is corrupt: {}", quote(member.name), cause); };
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> release(&stream, inflateEnd);

  const bool whole = count == member.size;
  const int64_t wanted = whole ? count + 1 : count;
  std::vector<Bytef> input(std::min({kChunkBytes, member.packed_size, wanted + 1024}));
  std::vector<Bytef> output(std::min(kChunkBytes, wanted));
  int64_t consumed = 0;
  int64_t produced = 0;
  uLong crc = 0;
  for (int status = Z_OK; status != Z_STREAM_END && produced < wanted;) {
    allow_interruption();
    if (stream.avail_in == 0) {
      stream.next_in = input.data();
      stream.avail_in = std::min(std::ssize(input), member.packed_size - consumed);
      file.read(member.offset + consumed, stream.avail_in, input.data());
      consumed += stream.avail_in;
    }
    stream.next_out = output.data();
    stream.avail_out = std::min(std::ssize(output), wanted - produced);
    status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_STREAM_END) corrupt(stream.msg != nullptr ? stream.msg : "its data ends early");
    const size_t fresh = stream.next_out - output.data();
    crc = crc32(crc, output.data(), fresh);
    append({reinterpret_cast<const char*>(output.data()), fresh});
    produced += static_cast<int64_t>(fresh);
  }
  if (produced != count) corrupt("it does not inflate to its declared size");
  // PyTorch can be told to write 0 for every CRC.
  if (whole && member.crc != 0 && crc != member.crc) corrupt("its CRC does not match");
}

// Keeps the inflated bytes until each of the tensors that share them has been opened, and then while any is open.
class InflatedMember {
 public:
  InflatedMember(Reopen archive, ZipMember member, int64_t tensors)
      : archive_(std::move(archive)), member_(std::move(member)), unopened_(tensors) {}

  std::shared_ptr<const Bytes> open() {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<const Bytes> bytes = in_use_.lock();
    if (bytes == nullptr) in_use_ = bytes = inflate_all(*archive_());
    kept_ = --unopened_ > 0 ? bytes : nullptr;
    return bytes;
  }

 private:
  std::shared_ptr<const Bytes> inflate_all(const Bytes& file) const {
    return bytes_produced(member_.size,
                          [&](const Append& append) { inflate_member(file, member_, member_.size, append); });
  }

  Reopen archive_;
  ZipMember member_;
  std::mutex mutex_;
  int64_t unopened_;
  std::shared_ptr<const Bytes> kept_;
  std::weak_ptr<const Bytes> in_use_;
};

}  // namespace

std::string read_member(const Bytes& file, const ZipMember& member, int64_t count) {
  count = std::min(count, member.size);
  if (!member.deflated) return file.read(member.offset, count);
  std::string content;
  content.reserve(count + 1);
  inflate_member(file, member, count, [&](std::string_view data) { content += data; });
  return content;
}

FileLocation place_of_member(const Bytes& file, const ZipMember& member, int64_t tensors) {
  if (!member.deflated) return {file.reopener(), member.offset};
  return {[inflated = std::make_shared<InflatedMember>(file.reopener(), member, tensors)] { return inflated->open(); }};
}

std::shared_ptr<const Bytes> bytes_of_member(const Bytes& file, const ZipMember& member) {
  const FileLocation place = place_of_member(file, member);
  return reopen_slice(place.bytes, place.offset, member.size)();
}

}  // namespace tolera::formats
