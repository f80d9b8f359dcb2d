#include "core/replacement.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>

namespace tolera {
namespace {

// Only through this folder can an unnamed file be given a name.
constexpr const char* kOpenFiles = "/proc/self/fd";

[[noreturn]] void throw_errno(int error) { throw std::system_error(error, std::generic_category()); }

void stop_at_signal() {
  if (SignalDelay::has_signal()) throw_errno(EINTR);
}

}  // namespace

Replacement::Replacement(const std::filesystem::path& target) : target_(std::filesystem::absolute(target)) {
  std::random_device random;
  draft_ = target_.parent_path() / fmt::format(".{:08x}{:08x}.partial", random(), random());
  if (access(kOpenFiles, X_OK) == 0) {
    descriptor_ = ::open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) {
    delay_.emplace();
    descriptor_ = ::open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw_errno(errno);
    draft_exists_ = true;
  }
}

Replacement::~Replacement() {
  ::close(descriptor_);
  if (draft_exists_) ::unlink(draft_.c_str());
}

void Replacement::append(std::string_view data) const {
  stop_at_signal();
  if (const int error = write_all(descriptor_, data)) throw_errno(error);
}

void Replacement::commit() {
  struct stat old {};
  if (::lstat(target_.c_str(), &old) == 0 && S_ISREG(old.st_mode)) ::fchmod(descriptor_, old.st_mode);
  if (::fsync(descriptor_) != 0) throw_errno(errno);
  if (!draft_exists_) {
    if (link_as(target_) == 0) return;
    // linkat cannot replace a file, so the draft has a name from here to the rename.
    delay_.emplace();
    if (const int error = link_as(draft_)) throw_errno(error);
    draft_exists_ = true;
  }
  stop_at_signal();
  if (std::rename(draft_.c_str(), target_.c_str()) != 0) throw_errno(errno);
  draft_exists_ = false;
  delay_.reset();
}

int Replacement::link_as(const std::filesystem::path& name) const {
  const std::string unnamed = fmt::format("{}/{}", kOpenFiles, descriptor_);
  return ::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

int write_all(int descriptor, std::string_view data) {
  while (!data.empty()) {
    const ssize_t written = ::write(descriptor, data.data(), data.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) data.remove_prefix(written);
  }
  return 0;
}

}  // namespace tolera
