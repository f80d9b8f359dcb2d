#include "formats/input_file.h"

#include <algorithm>

#include "core/dtypes.h"
#include "formats/extensions.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

bool is_control(char c) {
  return static_cast<uint8_t>(c) < ' ' && std::string_view("\a\b\t\n\v\f\r\x1b").find(c) == std::string_view::npos;
}

}  // namespace

InputFile::InputFile(std::filesystem::path file_path, std::shared_ptr<const Bytes> content,
                     std::optional<DType> told_dtype, std::optional<Dims> told_shape)
    : path(std::move(file_path)),
      bytes(std::move(content)),
      head(bytes->head(kHeadBytes)),
      dtype(told_dtype),
      shape(std::move(told_shape)) {
  const std::optional<DType> stated = dtype_of_extension(path);
  if (!stated) return;
  // Numbers written as text may have such a name too, so only the user can declare text to be raw data.
  if (!told_dtype && is_plainly_text(head)) return;
  // A file of the wrong size can still be looked at as integers, which no tolerance blurs.
  if (told_dtype && is_integral(*told_dtype) && bytes->size() % size_of(*stated) != 0) return;
  dtype = stated;
}

const std::vector<ZipMember>& InputFile::zip_members() const {
  if (!zip_members_) zip_members_ = read_zip_directory(*bytes);
  return *zip_members_;
}

bool InputFile::has_zip_member(const std::function<bool(const ZipMember&)>& fits) const {
  if (!starts_like_zip(head)) return false;
  try {
    return std::any_of(zip_members().begin(), zip_members().end(), fits);
  } catch (const Error&) {
    return false;
  }
}

InputFile open_input(const std::filesystem::path& path, std::optional<DType> dtype, std::optional<Dims> shape) {
  return within(path.native(), [&] { return InputFile(path, open_file(path), dtype, std::move(shape)); });
}

std::string_view after_blanks(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

bool starts_like_pickle(std::string_view head) {
  return head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
}

bool starts_like_json_object(std::string_view head) { return after_blanks(head).starts_with('{'); }

bool starts_like_zip(std::string_view head) {
  constexpr std::string_view kEmptyArchive("PK\5\6\0\0\0\0\0\0\0\0\0\0\0\0", 16);
  return head.starts_with("PK\3\4") || head.starts_with(kEmptyArchive);
}

bool could_be_text(std::string_view head) {
  return head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff") ||
         std::none_of(head.begin(), head.end(), is_control);
}

bool is_plainly_text(std::string_view head) {
  int continuations = 0;
  for (const char c : head) {
    const auto byte = static_cast<uint8_t>(c);
    if (is_control(c) || byte > 0xf4 || ((byte & 0xc0) == 0x80) != (continuations > 0)) return false;
    continuations = byte >= 0xf0 ? 3 : byte >= 0xe0 ? 2 : byte >= 0xc0 ? 1 : std::max(continuations - 1, 0);
  }
  const bool has_words = std::any_of(head.begin(), head.end(), [](unsigned char byte) { return byte > ' '; });
  return has_words && (head.find('\n') != std::string_view::npos || head.starts_with("{\""));
}

}  // namespace tolera::formats
