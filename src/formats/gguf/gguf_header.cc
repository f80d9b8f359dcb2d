#include "formats/gguf/gguf_header.h"

#include <algorithm>
#include <bit>

#include "core/dtypes.h"
#include "core/interruption.h"
#include "core/layout.h"
#include "core/number.h"
#include "formats/limits.h"
#include "formats/listing.h"
#include "formats/refuse.h"
#include "formats/settings/values.h"

namespace tolera::formats {
namespace {

constexpr int64_t kGgufBufferBytes = 64 << 10;

// The types of metadata, by their number, with the fewest bytes that a value takes.
struct MetadataType {
  enum class Kind { kNumber, kString, kArray };
  Kind kind;
  int bytes;
  DType dtype = DType::kU8;
};
using Holds = MetadataType::Kind;
constexpr MetadataType kMetadataTypes[] = {{Holds::kNumber, 1, DType::kU8},
                                           {Holds::kNumber, 1, DType::kI8},
                                           {Holds::kNumber, 2, DType::kU16},
                                           {Holds::kNumber, 2, DType::kI16},
                                           {Holds::kNumber, 4, DType::kU32},
                                           {Holds::kNumber, 4, DType::kI32},
                                           {Holds::kNumber, 4, DType::kF32},
                                           {Holds::kNumber, 1, DType::kBool},
                                           {Holds::kString, 8},
                                           {Holds::kArray, 12},
                                           {Holds::kNumber, 8, DType::kU64},
                                           {Holds::kNumber, 8, DType::kI64},
                                           {Holds::kNumber, 8, DType::kF64}};

class GgufParser {
 public:
  explicit GgufParser(const Bytes& file) : file_(file) {}

  GgufHeader parse() && {
    skip(4);
    read_version();
    const int64_t tensors = number(8);
    const int64_t keys = number(8);
    check_tensor_count(tensors);
    for (int64_t i = 0; i < keys; ++i) read_metadata();
    for (int64_t i = 0; i < tensors; ++i) read_tensor();
    header_.data_at = ceil_div(at_, header_.alignment) * header_.alignment;
    return std::move(header_);
  }

 private:
  void read_version() {
    auto version = static_cast<uint32_t>(number(4));
    header_.big_endian = (version & 0xffff) == 0;
    if (header_.big_endian) version = __builtin_bswap32(version);
    if (version != 2 && version != 3) refuse("it is a GGUF file of version {}; only 2 and 3 are supported", version);
  }

  void read_metadata() {
    const std::string key = name();
    const MetadataType type = metadata_type();
    header_.has_importance_matrix |= key.starts_with("quantize.imatrix.");
    int64_t* const field = field_for(key);
    if (field == nullptr) {
      if (std::ssize(header_.metadata) == kMaxValues)
        refuse("its metadata has more keys than the limit of {}", kMaxValues);
      return header_.metadata.push_back(read_value(key, type, 0));
    }
    if (type.kind != Holds::kNumber || !is_integral(type.dtype) || type.dtype == DType::kBool)
      damaged(quote(key) + " is not a whole number");
    *field = number(type.bytes);
    if (!std::has_single_bit(static_cast<uint64_t>(header_.alignment)) || header_.alignment > kMaxGgufHeaderBytes) {
      damaged(fmt::format("the alignment {} is not a power of two up to 2^30", header_.alignment));
    }
  }

  int64_t* field_for(std::string_view key) {
    if (key == "general.alignment") return &header_.alignment;
    if (key == "split.no") return &header_.part;
    if (key == "split.count") return &header_.parts;
    return key == "split.tensors.count" ? &header_.tensors_in_all_parts : nullptr;
  }

  OtherValue read_value(const std::string& key, MetadataType type, int depth) {
    if (depth > kMaxNesting) refuse("its metadata is nested deeper than the limit of {}", kMaxNesting);
    if (type.kind == Holds::kNumber) return number_value(key, scalar(type));
    if (type.kind == Holds::kString) return text_value(key, take(number(8)));
    const MetadataType inner = metadata_type();
    const int64_t count = number(8);
    require(std::min(count, kMaxGgufHeaderBytes) * inner.bytes);
    ListValue list;
    for (int64_t i = 0; i < count; ++i) {
      if (inner.kind == Holds::kNumber) {
        list.add(scalar(inner));
      } else if (inner.kind == Holds::kString) {
        list.add(take(number(8)));
      } else {
        list.add(R"("...")", read_value("", inner, depth + 1).digest);
      }
    }
    OtherValue value = std::move(list).finish(key);
    if ((numbers_left_ -= std::ssize(value.numbers)) < 0) value.numbers = std::vector<Scalar>();
    return value;
  }

  Scalar scalar(MetadataType type) {
    uint64_t bits = unsigned_number(type.bytes);
    if (type.dtype == DType::kBool) bits = bits != 0 ? 1 : 0;
    return {load_number(type.dtype, &bits), type.dtype};
  }

  void read_tensor() {
    GgufHeader::Tensor& tensor = header_.tensors.emplace_back();
    tensor.name = name();
    const int64_t rank = number(4);
    if (rank > kMaxRank) refuse("tensor {}: it has more dimensions than the limit of {}", quote(tensor.name), kMaxRank);
    for (int64_t axis = 0; axis < rank; ++axis) tensor.shape.push_back(number(8));
    std::reverse(tensor.shape.begin(), tensor.shape.end());
    tensor.type = static_cast<uint32_t>(number(4));
    tensor.offset = number(8);
  }

  MetadataType metadata_type() {
    const int64_t type = number(4);
    if (type >= std::ssize(kMetadataTypes)) damaged(fmt::format("{} is no type of metadata", type));
    return kMetadataTypes[type];
  }

  std::string name() {
    const int64_t length = number(8);
    if (length > kMaxNameBytes) refuse("a name has {} bytes; the limit is {} (64 KiB)", length, kMaxNameBytes);
    return std::string(take(length));
  }

  uint64_t unsigned_number(int bytes) {
    const uint64_t value = little_endian(take(bytes));
    return header_.big_endian ? __builtin_bswap64(value) >> (64 - 8 * bytes) : value;
  }

  int64_t number(int bytes) {
    const uint64_t value = unsigned_number(bytes);
    if (value > INT64_MAX) damaged("a size or an offset is over 2^63 - 1");
    return static_cast<int64_t>(value);
  }

  std::string_view take(int64_t count) {
    const int64_t start = at_;
    skip(count);
    if (at_ > buffer_at_ + std::ssize(buffer_)) {
      allow_interruption();
      buffer_at_ = start;
      buffer_ = file_.read(start, std::min(std::max(count, kGgufBufferBytes), file_.size() - start));
    }
    return std::string_view(buffer_).substr(start - buffer_at_, count);
  }

  void skip(int64_t count) {
    require(count);
    at_ += count;
  }

  void require(int64_t count) const {
    if (count > file_.size() - at_) file_.require(at_, count);
    if (count > kMaxGgufHeaderBytes - at_) refuse("the GGUF header is longer than the limit of 1 GiB");
  }

  [[noreturn]] static void damaged(std::string_view cause) { refuse("the GGUF header is damaged: {}", cause); }

  const Bytes& file_;
  int64_t at_ = 0;
  std::string buffer_;
  int64_t buffer_at_ = 0;
  int64_t numbers_left_ = 1'000'000;  // that are kept; later lists are only digested
  GgufHeader header_;
};

}  // namespace

GgufHeader read_gguf_header(const Bytes& file) { return GgufParser(file).parse(); }

}  // namespace tolera::formats
