#include "formats/extensions.h"

#include "core/dtypes.h"
#include "core/text.h"

namespace tolera::formats {
namespace {

// Each word has a space on both sides.
constexpr std::string_view kTensorExtensions =
    " .npy .npz .safetensors .sft .pt .pth .torch .ckpt .pkl .pickle .bin .raw .dat .data .dump .blob .buf .tensor"
    " .fp16 .fp32 .fp64 .tar .zip .gz .gguf .h5 .hdf5 .onnx .msgpack ";
constexpr std::string_view kTextExtensions =
    " .txt .md .rst .log .json .jsonl .yaml .yml .toml .csv .tsv .xml .html .htm .svg .py .ipynb .sh .cc .cpp .jinja"
    " .tiktoken .md5 .sha256 ";
constexpr std::string_view kTextNames = " readme license licence notice copying makefile dockerfile modelfile ";
constexpr std::string_view kTextOrTensorExtensions = " .c .h .cu .ini .cfg .conf .vocab .lock ";
constexpr std::string_view kImageExtensions = " .png .jpg .jpeg .gif .webp .bmp .ico .tif .tiff ";

bool is_among(const std::string& word, std::string_view words) {
  return !word.empty() && word.find(' ') == std::string::npos && words.find(" " + word + " ") != std::string_view::npos;
}

}  // namespace

NamedLike named_like(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().native());
  if (is_among(extension, kTensorExtensions) || (!extension.empty() && dtype_named(extension.substr(1)))) {
    return NamedLike::kTensors;
  }
  if (is_among(extension, kTextExtensions) || is_among(lower_case(path.filename().native()), kTextNames)) {
    return NamedLike::kText;
  }
  if (is_among(extension, kTextOrTensorExtensions)) return NamedLike::kTextOrTensor;
  return is_among(extension, kImageExtensions) ? NamedLike::kImage : NamedLike::kNothing;
}

std::string without_extension(std::string path) {
  const std::string lower = lower_case(path);
  if (lower.ends_with(".index.json")) path.resize(lower.rfind(".index.json"));
  if (lower.ends_with(".pth.tar") || lower.ends_with(".pt.tar")) path.resize(lower.rfind(".tar"));
  if (named_like(path) == NamedLike::kTensors) path.resize(path.rfind('.'));
  return path;
}

}  // namespace tolera::formats
