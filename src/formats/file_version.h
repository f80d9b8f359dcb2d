// Tells whether a path still leads to the file that was listed, with the same content.
#pragma once

#include <sys/stat.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace tolera::formats {

class FileVersion {
 public:
  FileVersion(std::string path, const struct stat& status);

  const std::string& path() const { return path_; }
  int64_t size() const { return size_; }

  // Refuses if `later` is another file, or this one after a write.
  void require_same(const FileVersion& later) const;
  // The same for what the path leads to now. The error starts with the path.
  void require_unchanged() const;

 private:
  std::string path_;
  int64_t size_;
  dev_t device_;
  ino_t inode_;
  timespec modified_;
  timespec changed_;  // `cp -p` and rsync set the time of modification back, but cannot set this one
};

// A TensorSet's check_unchanged.
std::function<void()> check_of(std::vector<std::shared_ptr<const FileVersion>> versions);

}  // namespace tolera::formats
