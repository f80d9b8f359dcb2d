#include "formats/gguf/gguf.h"

#include <algorithm>

#include "formats/encodings/ggml.h"
#include "formats/gguf/gguf_header.h"
#include "formats/gguf/gguf_types.h"
#include "formats/limits.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

namespace fs = std::filesystem;

int64_t byte_count_of(const GgufHeader::Tensor& tensor) {
  const auto [dtype, codec] = gguf_type(tensor.type);
  if (codec == nullptr) return dense_byte_count(dtype, tensor.shape);
  if (tensor.shape.empty() || tensor.shape.back() % codec->block_elements != 0) {
    refuse("the header is damaged: the rows of {} are not whole blocks of {}, which have {} values", tensor.shape,
           codec->encoding.name, codec->block_elements);
  }
  return encoded_byte_count(*codec, tensor.shape);
}

// Nothing for a tensor that cannot be read, which is an error of its own.
std::optional<int64_t> known_byte_count(const GgufHeader::Tensor& tensor) {
  try {
    return byte_count_of(tensor);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void check_places(const GgufHeader& header, int64_t file_bytes) {
  struct Span {
    int64_t offset;
    std::optional<int64_t> bytes;
    std::string_view name;
    auto operator<=>(const Span&) const = default;  // NOLINT(modernize-use-nullptr): its hidden `< 0`
  };
  std::vector<Span> spans;
  for (const GgufHeader::Tensor& own : header.tensors) spans.push_back({own.offset, known_byte_count(own), own.name});
  std::sort(spans.begin(), spans.end());

  const int64_t data_bytes = std::max<int64_t>(file_bytes - header.data_at, 0);
  int64_t covered = 0;
  for (const auto& [offset, bytes, name] : spans) {
    if (bytes.value_or(0) > data_bytes - offset) {
      refuse("tensor {}: the file is truncated: the tensor has {} bytes from byte {} of the data on, but there are {}",
             quote(name), bytes.value_or(0), offset, data_bytes);
    }
    if (offset < covered) refuse("tensor {}: the header is damaged: its data overlaps another tensor's", quote(name));
    covered = offset + bytes.value_or(0);
  }
  const auto is_known = [](const Span& span) { return span.bytes.has_value(); };
  if (std::all_of(spans.begin(), spans.end(), is_known) && data_bytes - covered >= header.alignment) {
    refuse("{} bytes of extra data follow the last tensor", data_bytes - covered);
  }
}

// llama.cpp multiplies the products of "NAME.weight" by "NAME.scale", if the model has that.
void add_second_scale(const std::string& name, Listing& listing) {
  constexpr std::string_view kWeight = "weight";
  if (!name.ends_with(kWeight)) return;
  const std::string scale = name.substr(0, name.size() - kWeight.size()) + "scale";
  listing.add_recipe({{.kind = "NVFP4", .weight = name}, {{"blocks", name}, {"scale", scale}}});
}

void add_gguf_tensors(const GgufHeader& header, const Bytes& file, Listing& listing) {
  check_places(header, file.size());
  const Reopen reopen = file.reopener();
  for (const GgufHeader::Tensor& tensor : header.tensors) {
    ListedTensor& listed = listing.add(tensor.name, [&] {
      byte_count_of(tensor);
      const auto [dtype, codec] = gguf_type(tensor.type, header.has_importance_matrix);
      if (codec != nullptr && header.big_endian) {
        refuse("its encoding {} is not supported in a big-endian file", codec->encoding.name);
      }
      return StoredTensor{.layout = {dtype, tensor.shape},
                          .place = {reopen, header.data_at + tensor.offset},
                          .big_endian = header.big_endian,
                          .codec = codec};
    });
    listed.source.may_lack_leading_ones = true;
    if (listed.source.encoding.get() == &ggml::kNVFP4.encoding && tensor.shape.size() > 1)
      add_second_scale(tensor.name, listing);
  }
}

std::string ending_of_part(int64_t part, int64_t parts) { return fmt::format("-{:05}-of-{:05}.gguf", part + 1, parts); }

// Beside the file as it was named: in a Hugging Face cache, the target of that link lies elsewhere.
fs::path path_of_part(const fs::path& known, const GgufHeader& header, int64_t part) {
  const std::string ending = ending_of_part(header.part, header.parts);
  const std::string& path = known.native();
  if (!path.ends_with(ending)) {
    refuse("it is part {} of a GGUF file in {} parts, which cannot be found unless its name ends in {}",
           header.part + 1, header.parts, ending);
  }
  return path.substr(0, path.size() - ending.size()) + ending_of_part(part, header.parts);
}

// Returns how many tensors it holds.
int64_t add_later_part(const fs::path& path, int64_t part, const GgufHeader& first, Listing& listing) {
  std::error_code error;
  if (fs::symlink_status(path, error).type() == fs::file_type::not_found) refuse("part {} is missing", path.native());
  const InputFile file = open_input(path, std::nullopt);
  return within(path.native(), [&] {
    if (!is_gguf(file)) refuse("it is not a GGUF file");
    GgufHeader header = read_gguf_header(*file.bytes);
    header.has_importance_matrix = first.has_importance_matrix;
    if (header.part != part || header.parts != first.parts) {
      refuse("its header does not say that it is part {} of {}", part + 1, first.parts);
    }
    listing.depend_on(file.bytes->version());
    add_gguf_tensors(header, *file.bytes, listing);
    return std::ssize(header.tensors);
  });
}

void add_split_model(const InputFile& file, const GgufHeader& header, Listing& listing) {
  if (header.parts > kMaxShards) refuse("it has more parts than the limit of {}", kMaxShards);
  if (header.part >= header.parts) refuse("the GGUF header is damaged: 'split.no' is not below 'split.count'");
  if (header.part > 0) {
    refuse("it is part {} of a GGUF file in {} parts; give the first, {}", header.part + 1, header.parts,
           path_of_part(file.path, header, 0).native());
  }
  for (int64_t part = 1; part < header.parts; ++part) listing.add_part(path_of_part(file.path, header, part));
  add_gguf_tensors(header, *file.bytes, listing);
  int64_t tensors = std::ssize(header.tensors);
  for (int64_t part = 1; part < header.parts; ++part) {
    tensors += add_later_part(listing.parts()[part - 1], part, header, listing);
  }
  if (tensors != header.tensors_in_all_parts) {
    refuse("its parts hold {} tensors, but should hold {}; are they of one model?", tensors,
           header.tensors_in_all_parts);
  }
}

}  // namespace

bool is_gguf(const InputFile& file) { return file.head.starts_with("GGUF"); }

void list_gguf(const InputFile& file, Listing& listing) {
  GgufHeader header = read_gguf_header(*file.bytes);
  listing.add_metadata({SettingsFile::Kind::kGguf, std::exchange(header.metadata, {})});
  if (header.parts > 1) {
    add_split_model(file, header, listing);
  } else {
    add_gguf_tensors(header, *file.bytes, listing);
  }
}

}  // namespace tolera::formats
