// What a file's extension says about tensors.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/words.h"
#include "tolera/dtype.h"

namespace tolera::formats {

// i32 for "ids.i32" and "ids.int32".
std::optional<DType> dtype_of_extension(const std::filesystem::path& path);

// Whether it has the extension of a format or of a dtype.
bool is_named_like_tensors(const std::filesystem::path& path);

// Whether a file is called as shard indexes are, whatever it holds.
bool is_named_like_index(const std::filesystem::path& path);

// Only the extensions of tensor files go: the endings of "layer.3", "fc.weight" and "attn.q" tell tensors apart.
// ".pth.tar" and ".safetensors.index.json" each count as one.
std::string without_extension(std::string path);

}  // namespace tolera::formats
