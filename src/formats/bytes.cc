#include "formats/bytes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "core/environment.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int number() const { return number_; }

  void read(int64_t offset, int64_t count, void* to) const {
    for (int64_t done = 0; done < count;) {
      const ssize_t got = ::pread(number_, static_cast<char*>(to) + done, count - done, offset + done);
      if (got == 0) refuse("the file shrank while it was being read");
      if (got < 0 && errno != EINTR) refuse("reading failed: {}", last_error());
      done += std::max<ssize_t>(got, 0);
    }
  }

 private:
  int number_;
};

// For bytes that exist nowhere else, and so have to be kept.
class OwnedBytes : public Bytes, public std::enable_shared_from_this<OwnedBytes> {
 public:
  Reopen reopener() const final {
    return [self = shared_from_this()] { return self; };
  }
};

class Memory final : public OwnedBytes {
 public:
  explicit Memory(std::string content) : content_(std::move(content)) {}
  int64_t size() const override { return std::ssize(content_); }

 private:
  void read_inside(int64_t offset, int64_t count, void* to) const override {
    std::memcpy(to, content_.data() + offset, count);
  }
  std::string content_;
};

class TemporaryFile final : public OwnedBytes {
 public:
  TemporaryFile() : folder_(environment_text("TMPDIR").value_or("/tmp")), descriptor_(create(folder_)) {}
  int64_t size() const override { return size_; }

  void append(std::string_view data) {
    while (!data.empty()) {
      const ssize_t written = ::write(descriptor_.number(), data.data(), data.size());
      if (written < 0 && errno == EINTR) continue;
      if (written < 0) refuse_folder(folder_);
      data.remove_prefix(written);
      size_ += written;
    }
  }

 private:
  [[noreturn]] static void refuse_folder(const std::string& folder) {
    refuse("cannot write a temporary file in {}: {}; set TMPDIR to a folder with room", folder, last_error());
  }
  static int create(const std::string& folder) {
    std::string path = folder + "/tolera-XXXXXX";
    const int number = ::mkostemp(path.data(), O_CLOEXEC);
    if (number < 0) refuse_folder(folder);
    ::unlink(path.c_str());
    return number;
  }
  void read_inside(int64_t offset, int64_t count, void* to) const override { descriptor_.read(offset, count, to); }

  std::string folder_;
  Descriptor descriptor_;
  int64_t size_ = 0;
};

class File final : public Bytes {
 public:
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  explicit File(const std::string& path) : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    struct stat status {};
    if (descriptor_.number() < 0 || ::fstat(descriptor_.number(), &status) != 0) {
      const std::string cause = last_error();
      if (errno == ENOENT && ::lstat(path.c_str(), &status) == 0) refuse("it is a broken link");
      refuse("cannot open it: {}", cause);
    }
    if (S_ISDIR(status.st_mode)) refuse("it is a folder, not a file");
    if (!S_ISREG(status.st_mode)) refuse("it is a pipe or a device, not a regular file; save the data to a file first");
    version_ = std::make_shared<FileVersion>(path, status);
  }

  int64_t size() const override { return version_->size(); }
  std::shared_ptr<const FileVersion> version() const override { return version_; }

  Reopen reopener() const override {
    return [listed = version_] {
      auto file = std::make_shared<const File>(listed->path());
      listed->require_same(*file->version_);
      return file;
    };
  }

 private:
  void read_inside(int64_t offset, int64_t count, void* to) const override { descriptor_.read(offset, count, to); }

  Descriptor descriptor_;
  std::shared_ptr<const FileVersion> version_;
};

class Slice final : public Bytes {
 public:
  Slice(std::shared_ptr<const Bytes> whole, int64_t offset, int64_t size)
      : whole_(std::move(whole)), offset_(offset), size_(size) {
    whole_->require(offset, size);
  }

  int64_t size() const override { return size_; }
  Reopen reopener() const override { return reopen_slice(whole_->reopener(), offset_, size_); }

 private:
  void read_inside(int64_t offset, int64_t count, void* to) const override {
    whole_->read(offset_ + offset, count, to);
  }

  std::shared_ptr<const Bytes> whole_;
  int64_t offset_;
  int64_t size_;
};

}  // namespace

void Bytes::require(int64_t offset, int64_t count) const {
  if (offset < 0 || count < 0 || offset > size() || count > size() - offset) {
    refuse("the file is truncated: it has {} bytes, but {} are needed from byte {} on", size(),
           static_cast<uint64_t>(count), static_cast<uint64_t>(offset));
  }
}

void Bytes::read(int64_t offset, int64_t count, void* to) const {
  require(offset, count);
  if (count > 0) read_inside(offset, count, to);
}

std::string Bytes::read(int64_t offset, int64_t count) const {
  require(offset, count);
  std::string content(count, '\0');
  read(offset, count, content.data());
  return content;
}

std::string Bytes::head(int64_t count) const { return read(0, std::min(count, size())); }

std::shared_ptr<const Bytes> open_file(const std::filesystem::path& path) {
  return std::make_shared<File>(path.native());
}

std::shared_ptr<const Bytes> bytes_in_memory(std::string content) {
  return std::make_shared<Memory>(std::move(content));
}

Reopen reopen_slice(Reopen whole, int64_t offset, int64_t size) {
  return [whole = std::move(whole), offset, size] { return std::make_shared<const Slice>(whole(), offset, size); };
}

std::shared_ptr<const Bytes> bytes_in_temporary_file(const std::function<void(const Append&)>& produce) {
  auto file = std::make_shared<TemporaryFile>();
  produce([&](std::string_view data) { file->append(data); });
  return file;
}

std::shared_ptr<const Bytes> bytes_produced(int64_t size, const std::function<void(const Append&)>& produce) {
  constexpr int64_t kLargestInMemory = 8 << 20;
  if (size > kLargestInMemory) return bytes_in_temporary_file(produce);
  std::string content;
  content.reserve(size + 1);
  produce([&](std::string_view data) { content += data; });
  return bytes_in_memory(std::move(content));
}

}  // namespace tolera::formats
