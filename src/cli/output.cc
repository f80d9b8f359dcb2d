#include "cli/output.h"

#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <optional>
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

// Enough for the page's style and the start of its data.
std::optional<std::string> head_of(const fs::path& path) {
  constexpr size_t kHeadBytes = 256 << 10;
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (!file) return std::nullopt;
  std::string head(kHeadBytes, '\0');
  head.resize(std::fread(head.data(), 1, head.size(), file));
  const bool failed = std::ferror(file) != 0;
  std::fclose(file);
  return failed ? std::nullopt : std::optional(head);
}

// Every version writes these, in this order. The last is a key of the data, which the page's template lacks.
bool is_report(std::string_view head) {
  if (!head.starts_with("<!doctype html>")) return false;
  const size_t title = head.find("<title>tolera report</title>");
  const size_t data = head.find(R"(<script type="application/json" id="data">)", title);
  return head.find(R"("firstJump":)", data) != head.npos;
}

// A page, or a template for one.
bool has_markup(std::string_view head) { return head.find_first_of("<{") != head.npos; }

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
    check_occupant();
    if (access(target_.c_str(), W_OK) != 0) refuse(std::strerror(errno));
  }
  if (access((target_.parent_path() / "").c_str(), W_OK | X_OK) != 0) refuse(std::strerror(errno));
}

// Shards and the files of a folder are inputs too, wherever their links lead, so the content decides.
ReportFile::Occupant ReportFile::check_occupant() const {
  const std::optional<std::string> head = head_of(target_);
  if (!head && errno == ENOENT) return Occupant::kDisposable;
  if (!head) refuse(std::strerror(errno));
  if (head->empty() || is_report(*head)) return Occupant::kDisposable;
  const bool is_binary = head->find('\0') != std::string::npos;
  if (!is_named_as_page(target_) || has_markup(*head) || is_binary) {
    refuse("it exists and is no earlier report; choose another name, or remove it first");
  }
  return Occupant::kWorthKeeping;
}

int ReportFile::keep_a_copy() const {
  for (int number = 1;; ++number) {
    const fs::path copy = fmt::format("{}.~{}~", target_.native(), number);
    std::error_code error;
    if (fs::copy_file(target_, copy, error)) {
      print_error(fmt::format("'{}' was no report; its text is now in '{}'", path_.native(), copy.native()));
      return 0;
    }
    if (error != std::errc::file_exists) return error.value();
  }
}

void ReportFile::write(std::string_view content) const {
  int error = 0;
  if (target_.empty()) {
    error = write_file(path_, 0, content);
  } else {
    const Occupant occupant = check_occupant();  // again, since a run may take hours
    const fs::path draft = target_.parent_path() / fmt::format(".tolera-{:08x}.tmp", std::random_device()());
    const RemovedOnSignal guard(draft.c_str());
    error = write_file(draft, O_CREAT | O_EXCL, content);
    if (struct stat old; stat(target_.c_str(), &old) == 0) chmod(draft.c_str(), old.st_mode);
    if (error == 0 && occupant == Occupant::kWorthKeeping) error = keep_a_copy();
    if (error == 0 && std::rename(draft.c_str(), target_.c_str()) != 0) error = errno;
    if (error != 0) unlink(draft.c_str());
  }
  if (error != 0) refuse(std::strerror(error));
}

void ReportFile::refuse(std::string_view cause) const {
  fail(ErrorKind::kFile, "cannot write the report to '{}': {}", path_.string(), cause);
}

}  // namespace tolera::cli
