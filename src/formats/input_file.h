// An open file, with all that a format needs to recognise and to list it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/bytes.h"
#include "formats/zip/zip_directory.h"
#include "tolera/dims.h"
#include "tolera/dtype.h"

namespace tolera::formats {

inline constexpr int64_t kHeadBytes = 4096;

class InputFile {
 public:
  // `told_dtype` and `told_shape` are the user's, for data with no type of its own.
  InputFile(std::filesystem::path file_path, std::shared_ptr<const Bytes> content, std::optional<DType> told_dtype,
            std::optional<Dims> told_shape);

  // The directory is read once, however many formats ask.
  const std::vector<ZipMember>& zip_members() const;
  // False for a damaged archive too, which is left to be reported as npz.
  bool has_zip_member(const std::function<bool(const ZipMember&)>& fits) const;

  std::filesystem::path path;
  std::shared_ptr<const Bytes> bytes;
  std::string head;            // the first few KiB
  std::optional<DType> dtype;  // the one that the extension states, or else the user's
  std::optional<Dims> shape;

 private:
  mutable std::optional<std::vector<ZipMember>> zip_members_;
};

// Errors start with the path.
InputFile open_input(const std::filesystem::path& path, std::optional<DType> dtype, std::optional<Dims> shape = {});

// Without a byte order mark and leading white space.
std::string_view after_blanks(std::string_view text);

bool starts_like_pickle(std::string_view head);
bool starts_like_json_object(std::string_view head);
bool starts_like_zip(std::string_view head);
// In any encoding. Enough where the name says text too.
bool could_be_text(std::string_view head);
// Lines of UTF-8, which numbers hardly ever form. The head may end inside a character.
bool is_plainly_text(std::string_view head);

}  // namespace tolera::formats
