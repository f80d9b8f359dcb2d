#include "cli/output.h"

#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <random>

#include "cli/signals.h"
#include "core/environment.h"
#include "core/fail.h"
#include "render/terminal.h"

namespace tolera::cli {
namespace {

namespace fs = std::filesystem;

// These return 0 or an errno.
int write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) text.remove_prefix(written);
  }
  return 0;
}

int write_file(const fs::path& path, int flags, std::string_view content) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
  if (descriptor < 0) return errno;
  const int error = write_all(descriptor, content);
  return ::close(descriptor) != 0 && error == 0 ? errno : error;
}

bool is_named_as_page(const fs::path& path) {
  const fs::path extension = path.extension();
  return strcasecmp(extension.c_str(), ".html") == 0 || strcasecmp(extension.c_str(), ".htm") == 0;
}

// An earlier report under any name, or a placeholder from mktemp.
bool holds_page_or_nothing(const fs::path& path) {
  constexpr std::string_view kStart = "<!doctype html>";
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (!file) return false;
  char start[kStart.size()];
  const size_t length = std::fread(start, 1, sizeof start, file);
  std::fclose(file);
  return length == 0 || std::string_view(start, length) == kStart;
}

}  // namespace

bool is_terminal(int descriptor) { return isatty(descriptor) && environment_text("TERM") != "dumb"; }

bool wants_color(int descriptor) { return is_terminal(descriptor) && !environment_text("NO_COLOR"); }

void print(std::string_view text) {
  if (const int error = write_all(STDOUT_FILENO, text)) {
    fail(ErrorKind::kFile, "cannot write to standard output: {}", std::strerror(error));
  }
}

void print_error(std::string_view message, std::string_view hint) {
  const render::Painter paint{wants_color(STDERR_FILENO)};
  write_all(STDERR_FILENO,
            fmt::format("{} {}\n{}", paint(render::Ink::kBad, "tolera:"), render::printable(message), hint));
}

ReportFile::ReportFile(fs::path path, const std::vector<fs::path>& inputs) : path_(std::move(path)) {
  std::error_code error;
  for (const fs::path& input : inputs) {
    if (fs::equivalent(path_, input, error)) refuse("it is an input");
  }
  const fs::file_status status = fs::status(path_, error);
  if (!fs::status_known(status)) refuse(error.message());
  if (fs::is_directory(status) || !path_.has_filename()) refuse("it names no file");
  if (fs::is_other(status)) return;

  target_ = fs::weakly_canonical(fs::absolute(path_), error);
  if (error) refuse(error.message());
  if (fs::exists(status)) {
    // Shards and the files of a folder are inputs too, wherever their links lead.
    if (!is_named_as_page(target_) && !holds_page_or_nothing(target_)) refuse("it exists and is not an HTML page");
    if (access(target_.c_str(), W_OK) != 0) refuse(std::strerror(errno));
  }
  if (access((target_.parent_path() / "").c_str(), W_OK | X_OK) != 0) refuse(std::strerror(errno));
}

void ReportFile::write(std::string_view content) const {
  int error = 0;
  if (target_.empty()) {
    error = write_file(path_, 0, content);
  } else {
    const fs::path draft = target_.parent_path() / fmt::format(".tolera-{:08x}.tmp", std::random_device()());
    const RemovedOnSignal guard(draft.c_str());
    error = write_file(draft, O_CREAT | O_EXCL, content);
    if (struct stat old; stat(target_.c_str(), &old) == 0) chmod(draft.c_str(), old.st_mode);
    if (error == 0 && std::rename(draft.c_str(), target_.c_str()) != 0) error = errno;
    if (error != 0) unlink(draft.c_str());
  }
  if (error != 0) refuse(std::strerror(error));
}

void ReportFile::refuse(std::string_view cause) const {
  fail(ErrorKind::kFile, "cannot write the report to '{}': {}", path_.string(), cause);
}

}  // namespace tolera::cli
