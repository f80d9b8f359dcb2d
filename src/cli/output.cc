#include "cli/output.h"

#include <strings.h>
#include <unistd.h>

#include <cstring>

#include "core/environment.h"
#include "core/fail.h"
#include "core/replacement.h"
#include "render/terminal.h"

namespace tolera::cli {
namespace {

namespace fs = std::filesystem;

bool is_named_as_page(const fs::path& path) {
  const fs::path extension = path.extension();
  return strcasecmp(extension.c_str(), ".html") == 0 || strcasecmp(extension.c_str(), ".htm") == 0;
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

ReportFile::ReportFile(fs::path path, const std::vector<fs::path>& inputs) : file_(std::move(path), "report", inputs) {
  check_occupant();
}

// Shards and the files of a folder are inputs too, wherever their links lead, so the content decides.
ReportFile::Occupant ReportFile::check_occupant() const {
  constexpr size_t kHeadBytes = 256 << 10;  // enough for the page's style and the start of its data
  const std::string head = file_.head(kHeadBytes);
  if (head.empty() || is_report(head)) return Occupant::kDisposable;
  const bool is_binary = head.find('\0') != std::string::npos;
  if (!is_named_as_page(file_.target()) || has_markup(head) || is_binary) {
    file_.refuse("it exists and is no earlier report; choose another name, or remove it first");
  }
  return Occupant::kWorthKeeping;
}

void ReportFile::keep_a_copy() const {
  for (int number = 1;; ++number) {
    const fs::path copy = fmt::format("{}.~{}~", file_.target().native(), number);
    std::error_code error;
    if (fs::copy_file(file_.target(), copy, error)) {
      return print_error(
          fmt::format("'{}' was no report; its text is now in '{}'", file_.path().native(), copy.native()));
    }
    if (error != std::errc::file_exists) file_.refuse(error.message());
  }
}

void ReportFile::write(std::string_view content) const {
  file_.write(content, [&] {
    // Checked again, since a run may take hours.
    if (check_occupant() == Occupant::kWorthKeeping) keep_a_copy();
  });
}

}  // namespace tolera::cli
