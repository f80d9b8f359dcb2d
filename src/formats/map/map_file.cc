#include "formats/map/map_file.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/fail.h"
#include "core/output_file.h"

namespace tolera::formats {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMapHeadBytes = 4096;
constexpr size_t kMostMapBytes = 64 << 20;

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

// It stops early at what is no map, which may be a model. None if reading fails, with the cause in errno.
std::optional<std::string> read_while_map(const fs::path& path) {
  const std::unique_ptr<std::FILE, FileCloser> file(std::fopen(path.c_str(), "rbe"));
  if (!file) return std::nullopt;
  std::string text;
  char piece[kMapHeadBytes];
  while (const size_t count = std::fread(piece, 1, sizeof piece, file.get())) {
    text.append(piece, count);
    if (text.size() > kMostMapBytes || !starts_as_map(std::string_view(text).substr(0, kMapHeadBytes))) break;
  }
  return std::ferror(file.get()) != 0 ? std::nullopt : std::optional(std::move(text));
}

std::string text_of_map(const fs::path& path) {
  std::optional<std::string> text = read_while_map(path);
  if (!text) fail(ErrorKind::kFile, "cannot read the map '{}': {}", path.native(), std::strerror(errno));
  if (text->size() > kMostMapBytes)
    fail(ErrorKind::kFile, "{}: a map may have up to {} MiB", path.native(), kMostMapBytes >> 20);
  return std::move(*text);
}

std::string text_to_save(const OutputFile& file, const std::vector<MapRow>& rows) {
  const std::string head = file.head(kMapHeadBytes);
  if (head.empty()) return map_text(rows, "");
  if (!starts_as_map(head)) file.refuse("it exists and is no map; choose another name, or remove it first");
  const std::string earlier = text_of_map(file.target());
  try {
    return map_text(rows, earlier);
  } catch (const Error& error) {
    file.refuse(fmt::format("its notes could not be kept; choose another name, or mend {}", error.what()));
  }
}

}  // namespace

std::vector<MapRow> read_map(const fs::path& path) {
  const std::string text = text_of_map(path);
  try {
    return parse_map(text);
  } catch (const Error& error) {
    fail(ErrorKind::kFile, "{}, {}", path.native(), error.what());
  }
}

void check_map_target(const fs::path& path, const std::vector<fs::path>& inputs) {
  text_to_save(OutputFile(path, "map", inputs), {});
}

void write_map(const fs::path& path, const std::vector<MapRow>& rows) {
  const OutputFile file(path, "map", {});
  file.write(text_to_save(file, rows));
}

}  // namespace tolera::formats
