// The one way into this layer: any file or folder that holds tensors.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include "core/tensor_set.h"

namespace tolera {

struct OpenOptions {
  // For data with no type of its own: `dtype` for raw files and NumPy's void types, `shape` for raw files.
  std::optional<DType> dtype;
  std::optional<Dims> shape;
  // Whether a tensor's name is skipped. It is asked only about what would otherwise be an error: an unreadable tensor,
  // an unreadable file by its relative path less the extension, and two files of one name.
  std::function<bool(std::string_view name)> skip = [](std::string_view) { return false; };
  // Whether a file of a folder is skipped as such, by its relative path.
  std::function<bool(const std::string& path)> skip_file = [](const std::string&) { return false; };
  // Whether `only` takes this name, and whether it may take a name that starts so. What it does not take is no error.
  std::function<bool(std::string_view name)> wants = [](std::string_view) { return true; };
  std::function<bool(std::string_view prefix)> wants_prefix = [](std::string_view) { return true; };
};

// Lists the tensors of a file or folder, going by content, and leaves no file open. Finding none is an error.
// Every error, here and while reading, is an ErrorKind::kFile that names the file, the tensor and the cause.
TensorSet open_tensors(const std::filesystem::path& path, const OpenOptions& options = {});

// The same for two sides, with one error for all that cannot be read in either.
std::pair<TensorSet, TensorSet> open_both(const std::filesystem::path& first, const std::filesystem::path& second,
                                          const OpenOptions& options);

}  // namespace tolera
