#include "formats/encodings/codec.h"

#include <algorithm>
#include <cstring>

namespace tolera::formats {
namespace {

// Enough that a system call costs little, and few enough to stay in the first-level cache.
constexpr int64_t kStoredBytesAtOnce = 24 << 10;
constexpr int kMostBlockElements = 256;

class DecodedBytes final : public Bytes {
 public:
  DecodedBytes(std::shared_ptr<const Bytes> stored, int64_t offset, const Codec& codec)
      : stored_(std::move(stored)),
        offset_(offset),
        codec_(codec),
        decoded_block_bytes_(int64_t{codec.block_elements} * size_of(codec.dtype)) {}

  // It is the stored bytes that refuse a read past their end.
  int64_t size() const override { return INT64_MAX; }

  Reopen reopener() const override {
    return [reopen = stored_->reopener(), offset = offset_, codec = &codec_] {
      return decoded_bytes(reopen(), offset, *codec);
    };
  }

 private:
  void read_inside(int64_t offset, int64_t count, void* to) const override {
    for (int64_t done = 0; done < count;) {
      done += read_some(offset + done, count - done, static_cast<std::byte*>(to) + done);
    }
  }

  // Whole blocks, or else a part of one. Returns how many bytes that gave.
  int64_t read_some(int64_t offset, int64_t count, std::byte* to) const {
    const int64_t first = offset / decoded_block_bytes_;
    const int64_t skipped = offset % decoded_block_bytes_;
    const int64_t whole = std::min(count / decoded_block_bytes_, kStoredBytesAtOnce / codec_.block_bytes);
    if (skipped == 0 && whole > 0) {
      decode(first, whole, to);
      return whole * decoded_block_bytes_;
    }
    float block[kMostBlockElements];
    decode(first, 1, block);
    const int64_t taken = std::min(count, decoded_block_bytes_ - skipped);
    std::memcpy(to, reinterpret_cast<const std::byte*>(block) + skipped, taken);
    return taken;
  }

  void decode(int64_t first, int64_t blocks, void* to) const {
    uint8_t stored[kStoredBytesAtOnce];
    stored_->read(offset_ + first * codec_.block_bytes, blocks * codec_.block_bytes, stored);
    codec_.decode(stored, blocks, to);
  }

  std::shared_ptr<const Bytes> stored_;
  int64_t offset_;
  const Codec& codec_;
  int64_t decoded_block_bytes_;
};

}  // namespace

std::shared_ptr<const Bytes> decoded_bytes(std::shared_ptr<const Bytes> stored, int64_t offset, const Codec& codec) {
  return std::make_shared<DecodedBytes>(std::move(stored), offset, codec);
}

}  // namespace tolera::formats
