// What a file's name says. Only folders ask: to pair files, and to tell litter from tensors.
#pragma once

#include <filesystem>
#include <string>

namespace tolera::formats {

enum class NamedLike {
  kNothing,
  kTensors,
  kText,
  kTextOrTensor,  // "lstm.h" may be a header or a hidden state
  kImage,
};

NamedLike named_like(const std::filesystem::path& path);

// Only the extensions of tensor files go: the endings of "layer.3", "fc.weight" and "attn.q" tell tensors apart.
// ".pth.tar" and ".safetensors.index.json" each count as one.
std::string without_extension(std::string path);

}  // namespace tolera::formats
