#include "formats/extensions.h"

#include <algorithm>

#include "core/dtypes.h"
#include "core/text.h"
#include "formats/format_table.h"

namespace tolera::formats {
namespace {

bool belongs_to_a_format(std::string_view extension) {
  const auto claims = [&](const Format& format) { return is_among(extension, format.extensions); };
  return std::any_of(all_formats().begin(), all_formats().end(), claims);
}

}  // namespace

std::optional<DType> dtype_of_extension(const std::filesystem::path& path) {
  std::string extension = lower_case(path.extension().native());
  if (extension.empty() || belongs_to_a_format(extension)) return std::nullopt;
  if (is_among(extension, ".fp16 .fp32 .fp64")) extension.erase(2, 1);
  return dtype_named(extension.substr(1));
}

bool is_named_like_tensors(const std::filesystem::path& path) {
  return belongs_to_a_format(lower_case(path.extension().native())) || dtype_of_extension(path);
}

bool is_named_like_index(const std::filesystem::path& path) {
  const std::string name = lower_case(path.filename().native());
  return name.ends_with(".safetensors.index.json") || name.ends_with(".bin.index.json");
}

std::string without_extension(std::string path) {
  const std::string lower = lower_case(path);
  if (lower.ends_with("/.metadata")) return path.substr(0, path.rfind('/'));  // a distributed checkpoint
  if (lower.ends_with(".index.json")) path.resize(lower.rfind(".index.json"));
  if (lower.ends_with(".pth.tar") || lower.ends_with(".pt.tar")) path.resize(lower.rfind(".tar"));
  if (is_named_like_tensors(path)) path.resize(path.rfind('.'));
  return path;
}

}  // namespace tolera::formats
