#include "formats/unsupported/foreign_formats.h"

#include <algorithm>

#include "core/text.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

struct Signature {
  size_t offset;
  std::string_view bytes;
  std::string_view format;
};

constexpr Signature kSignatures[] = {
    {0, "lmgg", "a GGML file from before GGUF"},
    {0, "fmgg", "a GGML file from before GGUF"},
    {0, "tjgg", "a GGML file from before GGUF"},
    {4, "TFL3", "a TensorFlow Lite model"},
    {4, "ET12", "an ExecuTorch program"},
    {4, "ORTM", "an ONNX Runtime model"},
    {4, "PTMF", "a PyTorch Mobile flatbuffer"},
    {0, "IMOD", "an Ascend offline model"},
    {0, "MATLAB ", "a MATLAB file"},
    {0, "PAR1", "a Parquet file"},
    {0, "ARROW1", "an Arrow file"},
    {257, "ustar", "a tar archive"},
    {0, "\x28\xb5\x2f\xfd", "a file compressed with Zstandard"},
    {1, "7zXZ", "a file compressed with xz"},
};

using Sign = std::pair<std::string_view, std::string_view>;

constexpr Sign kNameEndings[] = {
    {".msgpack", "a Flax checkpoint in MessagePack"},
    {".ocdbt", "a part of an Orbax checkpoint"},
    {"saved_model.pb", "a TensorFlow SavedModel"},
    {".ckpt.index", "a part of a TensorFlow checkpoint"},
    {"variables.index", "a part of a TensorFlow checkpoint"},
    {"-00000-of-00001", "a part of a TensorFlow checkpoint"},
    {".pdiparams", "the weights of a Paddle inference model"},
    {".mlmodel", "a Core ML model"},
    {".caffemodel", "a Caffe model"},
};

constexpr Sign kMemberEndings[] = {
    {"model.weights.h5", "a Keras model, whose weights are in HDF5"},
    {"/.data/extern_modules", "a torch.package archive"},
};

// A map whose first key is a short text, and the three fields by which Flax spells an array.
bool starts_like_flax(std::string_view head) {
  const auto is_between = [&](size_t at, int first, int last) {
    return at < head.size() && static_cast<uint8_t>(head[at]) >= first && static_cast<uint8_t>(head[at]) <= last;
  };
  return is_between(0, 0x81, 0x8f) && is_between(1, 0xa1, 0xbf) && head.find("\x01\x93") != std::string_view::npos;
}

std::string_view foreign_format_of(const InputFile& file) {
  const std::string_view head = file.head;
  for (const Signature& signature : kSignatures) {
    if (head.substr(std::min(signature.offset, head.size())).starts_with(signature.bytes)) return signature.format;
  }
  if (starts_like_flax(head)) return kNameEndings[0].second;
  const std::string name = lower_case(file.path.filename().native());
  for (const auto& [ending, format] : kNameEndings) {
    if (name.ends_with(ending) && !starts_like_zip(head)) return format;
  }
  for (const Sign& sign : kMemberEndings) {
    if (file.has_zip_member([&](const ZipMember& member) { return member.name.ends_with(sign.first); })) {
      return sign.second;
    }
  }
  return {};
}

}  // namespace

void refuse_if_foreign(const InputFile& file) {
  const std::string_view format = foreign_format_of(file);
  if (!format.empty()) refuse("it is {}, which is not supported; save its tensors as npz or safetensors", format);
}

}  // namespace tolera::formats
