// The one way into this layer: any file or folder that holds tensors.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "core/tensor_set.h"

namespace tolera {

struct OpenOptions {
  // For data with no type of its own: `dtype` for raw files and NumPy's void types, `shape` for raw files.
  std::optional<DType> dtype;
  std::optional<Dims> shape;
  // Whether a tensor's name is skipped. It is asked only about what would otherwise be an error: an unreadable tensor,
  // an unreadable file by its relative path less the extension, and two files of one name. May be empty.
  std::function<bool(std::string_view name)> skip;
  // Whether a file of a folder is skipped as such, by its relative path. May be empty.
  std::function<bool(const std::string& path)> skip_file;
};

// Lists the tensors of a file or folder, going by content, and leaves no file open. Finding none is an error.
// Every error, here and while reading, is an ErrorKind::kFile that names the file, the tensor and the cause.
TensorSet open_tensors(const std::filesystem::path& path, const OpenOptions& options = {});

}  // namespace tolera
