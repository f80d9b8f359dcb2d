// Files and buffers behind one interface. Files are read with pread: a mapped file that shrinks would kill the process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "formats/file_version.h"

namespace tolera::formats {

class Bytes;

// Gets the same bytes again later, and holds no file open meanwhile.
using Reopen = std::function<std::shared_ptr<const Bytes>()>;

class Bytes {
 public:
  virtual ~Bytes() = default;

  virtual int64_t size() const = 0;
  virtual Reopen reopener() const = 0;
  // Null for bytes that nobody else can change.
  virtual std::shared_ptr<const FileVersion> version() const { return nullptr; }

  // Safe from any thread. A range past the end is refused as a truncated file.
  void read(int64_t offset, int64_t count, void* to) const;
  std::string read(int64_t offset, int64_t count) const;
  // As much of the start as there is, up to `count` bytes.
  std::string head(int64_t count) const;
  void require(int64_t offset, int64_t count) const;

 private:
  virtual void read_inside(int64_t offset, int64_t count, void* to) const = 0;
};

std::shared_ptr<const Bytes> open_file(const std::filesystem::path& path);
std::shared_ptr<const Bytes> bytes_in_memory(std::string content);
// A part of other bytes, as if it were a file.
Reopen reopen_slice(Reopen whole, int64_t offset, int64_t size);

// Collects what `produce` appends in a file that has no name, and so cannot be left behind.
using Append = std::function<void(std::string_view)>;
std::shared_ptr<const Bytes> bytes_in_temporary_file(const std::function<void(const Append&)>& produce);
// The same in memory, if their `size` is small enough.
std::shared_ptr<const Bytes> bytes_produced(int64_t size, const std::function<void(const Append&)>& produce);

// An unsigned number of up to 8 bytes.
constexpr uint64_t little_endian(std::string_view bytes) {
  uint64_t value = 0;
  for (size_t i = bytes.size(); i-- > 0;) value = value << 8 | static_cast<uint8_t>(bytes[i]);
  return value;
}

}  // namespace tolera::formats
