#include "core/replacement.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>

namespace tolera {
namespace {

// Only through this folder can an unnamed file be given a name.
constexpr const char* kOpenFiles = "/proc/self/fd";

std::atomic<const char*> latest_draft = nullptr;

[[noreturn]] void throw_errno(int error) { throw std::system_error(error, std::generic_category()); }

}  // namespace

Replacement::Replacement(const std::filesystem::path& target) : target_(std::filesystem::absolute(target)) {
  std::random_device random;
  draft_ = target_.parent_path() / fmt::format(".{:08x}{:08x}.partial", random(), random());
  if (access(kOpenFiles, X_OK) == 0) {
    descriptor_ = ::open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) {
    descriptor_ = ::open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw_errno(errno);
    draft_exists_ = true;
  }
  latest_draft = draft_.c_str();
}

Replacement::~Replacement() {
  ::close(descriptor_);
  if (draft_exists_) ::unlink(draft_.c_str());
  const char* own = draft_.c_str();
  latest_draft.compare_exchange_strong(own, nullptr);
}

void Replacement::append(std::string_view data) const {
  if (const int error = write_all(descriptor_, data)) throw_errno(error);
}

void Replacement::commit() {
  struct stat old {};
  if (::lstat(target_.c_str(), &old) == 0 && S_ISREG(old.st_mode)) ::fchmod(descriptor_, old.st_mode);
  if (::fsync(descriptor_) != 0) throw_errno(errno);
  // linkat cannot replace a file, so the draft has a name from here to the next call.
  if (!draft_exists_) {
    const std::string unnamed = fmt::format("{}/{}", kOpenFiles, descriptor_);
    if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) throw_errno(errno);
    draft_exists_ = true;
  }
  if (std::rename(draft_.c_str(), target_.c_str()) != 0) throw_errno(errno);
  draft_exists_ = false;
}

void Replacement::remove_draft() {
  if (const char* draft = latest_draft) ::unlink(draft);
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
