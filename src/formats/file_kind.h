// Tells files apart by their first bytes.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "formats/bytes.h"

namespace tolera::formats {

enum class FileKind {
  kNpy,
  kZip,
  kLegacyTorch,
  kSafetensors,
  kShardIndex,
  // Never read, not even as raw data.
  kEmpty,
  kLfsPointer,
  kLinkAsText,
  kWebPage,
  kAtbDump,
  kGguf,
  kHdf5,
  // Raw data, if the user gives a dtype.
  kOther,
};

struct InputFile {
  std::filesystem::path path;
  std::shared_ptr<const Bytes> bytes;
  std::string head;  // the first few KiB
  FileKind kind = FileKind::kOther;
};

// With `may_be_raw`, a file that only starts like safetensors or a shard index is kOther.
InputFile identify(std::filesystem::path path, std::shared_ptr<const Bytes> bytes, bool may_be_raw);

// Whether tensors are listed as they were written, and not by name.
inline bool keeps_order(FileKind kind) { return kind != FileKind::kSafetensors && kind != FileKind::kShardIndex; }

bool starts_like_pickle(std::string_view head);
bool starts_like_json_object(std::string_view head);

// Whether a file is called as shard indexes are, whatever it holds.
bool is_named_like_index(const std::filesystem::path& path);

}  // namespace tolera::formats
