#include "formats/file_kind.h"

#include <algorithm>

#include "core/text.h"
#include "formats/npy/npy.h"
#include "formats/safetensors/safetensors.h"
#include "formats/torch/torch.h"

namespace tolera::formats {
namespace {

constexpr int64_t kHeadBytes = 4096;

std::string_view after_blanks(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

bool is_web_page(std::string_view head) {
  const std::string start = lower_case(after_blanks(head).substr(0, 16));
  return start.starts_with("<!doctype html") || start.starts_with("<html");
}

// Lines of key=value, up to a line "$End".
bool is_atb_dump(std::string_view head) {
  for (int lines = 0;; ++lines) {
    const std::string_view line = head.substr(0, head.find('\n'));
    if (line == "$End" || line == "$End\r") return lines > 0;
    if (line.size() == head.size() || line.find('=') == std::string_view::npos) return false;
    head.remove_prefix(line.size() + 1);
  }
}

bool is_safetensors(const InputFile& file, bool may_be_raw) {
  constexpr size_t kLengthBytes = 8;
  const std::string_view head = file.head;
  if (head.size() <= kLengthBytes || !starts_like_json_object(head.substr(kLengthBytes))) return false;
  if (lower_case(file.path.extension().native()) == ".safetensors") return true;
  // Text can have a brace in that place too, but no length has so many digits.
  if (little_endian(head.substr(0, kLengthBytes)) >> 40 != 0) return false;
  return has_safetensors_header(*file.bytes) || (!may_be_raw && head.substr(kLengthBytes).starts_with("{\""));
}

FileKind kind_of(const InputFile& file, bool may_be_raw) {
  const std::string_view head = file.head;
  if (head.empty()) return FileKind::kEmpty;
  if (after_blanks(head).starts_with("version https://git-lfs")) return FileKind::kLfsPointer;
  if (head.starts_with("../") && head.find("../blobs/") != std::string_view::npos) return FileKind::kLinkAsText;
  if (is_web_page(head)) return FileKind::kWebPage;
  if (head.starts_with(kNpyMagic)) return FileKind::kNpy;
  if (head.starts_with("PK\3\4") || (head.starts_with("PK\5\6") && head.size() == 22)) return FileKind::kZip;
  if (is_legacy_torch(head)) return FileKind::kLegacyTorch;
  if (is_safetensors(file, may_be_raw)) return FileKind::kSafetensors;
  if (is_atb_dump(head)) return FileKind::kAtbDump;
  if (head.starts_with("GGUF")) return FileKind::kGguf;
  if (head.starts_with("\x89HDF")) return FileKind::kHdf5;
  if (is_named_like_index(file.path) ||
      (starts_like_json_object(head) && head.find("\"weight_map\"") != std::string_view::npos)) {
    return FileKind::kShardIndex;
  }
  return FileKind::kOther;
}

}  // namespace

InputFile identify(std::filesystem::path path, std::shared_ptr<const Bytes> bytes, bool may_be_raw) {
  InputFile file{std::move(path), std::move(bytes)};
  file.head = file.bytes->head(kHeadBytes);
  file.kind = kind_of(file, may_be_raw);
  return file;
}

bool starts_like_pickle(std::string_view head) {
  return head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
}

bool starts_like_json_object(std::string_view head) { return after_blanks(head).starts_with('{'); }

bool is_named_like_index(const std::filesystem::path& path) {
  const std::string name = lower_case(path.filename().native());
  return name.ends_with(".safetensors.index.json") || name.ends_with(".bin.index.json");
}

}  // namespace tolera::formats
