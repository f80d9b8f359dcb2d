#include "formats/file_version.h"

#include <cerrno>
#include <system_error>

#include "formats/refuse.h"

namespace tolera::formats {
namespace {

bool is_same_time(const timespec& a, const timespec& b) { return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec; }

}  // namespace

FileVersion::FileVersion(std::string path, const struct stat& status)
    : path_(std::move(path)),
      size_(status.st_size),
      device_(status.st_dev),
      inode_(status.st_ino),
      modified_(status.st_mtim),
      changed_(status.st_ctim) {}

void FileVersion::require_same(const FileVersion& later) const {
  if (later.size_ < size_) refuse("the file shrank while it was being read");
  const bool same_file = later.device_ == device_ && later.inode_ == inode_;
  const bool same_times = is_same_time(later.modified_, modified_) && is_same_time(later.changed_, changed_);
  if (!same_file || !same_times || later.size_ != size_) {
    refuse("the file changed while it was being read; run again when nothing writes to it");
  }
}

void FileVersion::require_unchanged() const {
  within(path_, [&] {
    struct stat status {};
    if (::stat(path_.c_str(), &status) != 0) {
      refuse("the file changed while it was being read: {}", std::generic_category().message(errno));
    }
    require_same({{}, status});
  });
}

std::function<void()> check_of(std::vector<std::shared_ptr<const FileVersion>> versions) {
  return [versions = std::move(versions)] {
    for (const auto& version : versions) version->require_unchanged();
  };
}

}  // namespace tolera::formats
