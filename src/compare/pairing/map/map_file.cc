#include "compare/pairing/map/map_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <random>

#include "core/fail.h"

namespace tolera::pairing {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMapHeadBytes = 4096;
constexpr size_t kMostMapBytes = 64 << 20;

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

// It stops early at what is no map, which may be a model. None if reading fails, with the cause in errno.
std::optional<std::string> read_while_map(const fs::path& path, size_t most_bytes) {
  const std::unique_ptr<std::FILE, FileCloser> file(std::fopen(path.c_str(), "rbe"));
  if (!file) return std::nullopt;
  std::string text;
  char piece[kMapHeadBytes];
  while (const size_t count = std::fread(piece, 1, sizeof piece, file.get())) {
    text.append(piece, count);
    if (text.size() > most_bytes || !starts_as_map(std::string_view(text).substr(0, kMapHeadBytes))) break;
  }
  return std::ferror(file.get()) != 0 ? std::nullopt : std::optional(std::move(text));
}

// Returns 0 or an errno.
int write_text(const fs::path& path, const char* mode, std::string_view text) {
  std::FILE* const file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return errno;
  const int error = std::fwrite(text.data(), 1, text.size(), file) == text.size() ? 0 : errno;
  return std::fclose(file) != 0 && error == 0 ? errno : error;
}

[[noreturn]] void refuse_target(const fs::path& path, std::string_view cause) {
  fail(ErrorKind::kFile, "cannot write the map to '{}': {}", path.native(), cause);
}

// With links followed. Empty for a device or a pipe, which is written in place.
fs::path checked_target(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) refuse_target(path, error.message());
  if (fs::is_directory(status) || !path.has_filename()) refuse_target(path, "it names no file");
  if (fs::is_other(status)) return {};
  fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) refuse_target(path, error.message());
  if (fs::exists(status)) {
    const std::optional<std::string> head = read_while_map(target, 0);
    if (!head || access(target.c_str(), W_OK) != 0) refuse_target(path, std::strerror(errno));
    if (!head->empty() && !starts_as_map(*head)) {
      refuse_target(path, "it exists and is no map; choose another name, or remove it first");
    }
  }
  if (access((target.parent_path() / "").c_str(), W_OK | X_OK) != 0) refuse_target(path, std::strerror(errno));
  return target;
}

}  // namespace

std::vector<MapRow> read_map(const fs::path& path) {
  const std::optional<std::string> text = read_while_map(path, kMostMapBytes);
  if (!text) fail(ErrorKind::kFile, "cannot read the map '{}': {}", path.native(), std::strerror(errno));
  if (text->size() > kMostMapBytes)
    fail(ErrorKind::kFile, "{}: a map may have up to {} MiB", path.native(), kMostMapBytes >> 20);
  try {
    return parse_map(*text);
  } catch (const Error& error) {
    fail(ErrorKind::kFile, "{}, {}", path.native(), error.what());
  }
}

void check_map_target(const fs::path& path, const std::vector<fs::path>& inputs) {
  std::error_code counts_as_another_file;
  for (const fs::path& input : inputs) {
    if (fs::equivalent(path, input, counts_as_another_file)) refuse_target(path, "it is an input");
  }
  checked_target(path);
}

void write_map(const fs::path& path, const std::vector<MapRow>& rows) {
  const std::string text = map_text(rows);
  const fs::path target = checked_target(path);
  if (target.empty()) {
    if (const int error = write_text(path, "wbe", text)) refuse_target(path, std::strerror(error));
    return;
  }
  const fs::path draft = target.parent_path() / fmt::format(".tolera-{:08x}.tmp", std::random_device()());
  int error = write_text(draft, "wbxe", text);
  std::error_code ignored;
  if (const fs::file_status old = fs::status(target, ignored); fs::exists(old))
    fs::permissions(draft, old.permissions(), ignored);
  if (error == 0 && std::rename(draft.c_str(), target.c_str()) != 0) error = errno;
  if (error == 0) return;
  if (error != EEXIST) fs::remove(draft, ignored);
  refuse_target(path, std::strerror(error));
}

}  // namespace tolera::pairing
