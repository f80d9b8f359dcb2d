// The one way into this layer: any file or folder that holds tensors.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "core/tensor_source.h"

namespace tolera {

struct OpenOptions {
  // For data with no type of its own: `dtype` for raw files and NumPy's void types, `shape` for raw files.
  std::optional<DType> dtype;
  std::optional<Dims> shape;
  // Asked only about what cannot be read, which is left out when the answer is true and is an error otherwise: a
  // tensor by the name it would have in the set, and a file of a folder by its relative path, with and without its
  // extension. May be empty.
  std::function<bool(std::string_view name)> skip;
  // Asked about each file of a folder that holds named tensors, by its relative path. If the answer is true, the folder
  // is read as if the file held none. May be empty.
  std::function<bool(const std::string& path)> skip_checkpoint;
};

// Lists the tensors of a file or folder, going by content, and leaves no file open. Finding none is an error.
// Every error, here and while reading, is an ErrorKind::kFile that names the file, the tensor and the cause.
TensorSet open_tensors(const std::filesystem::path& path, const OpenOptions& options = {});

}  // namespace tolera
