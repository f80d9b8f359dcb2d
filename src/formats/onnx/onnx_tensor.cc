#include "formats/onnx/onnx_tensor.h"

#include <algorithm>
#include <charconv>

#include "formats/encodings/sub_byte.h"
#include "formats/refuse.h"
#include "formats/settings/values.h"

namespace tolera::formats {
namespace {

enum TensorField : uint32_t {
  kDims = 1,
  kDataType = 2,
  kSegment = 3,
  kFloatData = 4,
  kInt32Data = 5,
  kStringData = 6,
  kInt64Data = 7,
  kTensorName = 8,
  kRawData = 9,
  kDoubleData = 10,
  kUint64Data = 11,
  kTensorDoc = 12,
  kExternalData = 13,
  kDataLocation = 14,
  kTensorMetadata = 16,
};

struct OnnxType {
  int64_t number;
  DType dtype;
  TensorField list_field;
  const Codec* codec = nullptr;
};

constexpr OnnxType kOnnxTypes[] = {
    {kOnnxFloat, DType::kF32, kFloatData},
    {2, DType::kU8, kInt32Data},
    {3, DType::kI8, kInt32Data},
    {4, DType::kU16, kInt32Data},
    {5, DType::kI16, kInt32Data},
    {6, DType::kI32, kInt32Data},
    {kOnnxInt64, DType::kI64, kInt64Data},
    {9, DType::kBool, kInt32Data},
    {10, DType::kF16, kInt32Data},
    {11, DType::kF64, kDoubleData},
    {12, DType::kU32, kUint64Data},
    {13, DType::kU64, kUint64Data},
    {14, DType::kC64, kFloatData},
    {15, DType::kC128, kDoubleData},
    {16, DType::kBF16, kInt32Data},
    {17, DType::kF8E4M3FN, kInt32Data},
    {18, DType::kF8E4M3FNUZ, kInt32Data},
    {19, DType::kF8E5M2, kInt32Data},
    {20, DType::kF8E5M2FNUZ, kInt32Data},
    {21, DType::kU8, kInt32Data, &kU4},
    {22, DType::kI8, kInt32Data, &kI4},
    {23, DType::kF32, kInt32Data, &kF4},
    {24, DType::kF8E8M0, kInt32Data},
    {25, DType::kU8, kInt32Data, &kU2},
    {26, DType::kI8, kInt32Data, &kI2},
    {27, DType::kF32, kInt32Data, &kF6E2M3},
    {28, DType::kF32, kInt32Data, &kF6E3M2},
};
constexpr int64_t kNumberBatchBytes = 64 << 10;
constexpr int64_t kLargestLikelyType = 63;  // ONNX adds one or two a year

const OnnxType& onnx_type(int64_t number) {
  if (number == kOnnxString) refuse("it is a tensor of strings, and only numbers can be compared");
  const auto has_number = [&](const OnnxType& type) { return type.number == number; };
  const OnnxType* type = std::find_if(std::begin(kOnnxTypes), std::end(kOnnxTypes), has_number);
  if (type == std::end(kOnnxTypes)) refuse("its ONNX data type {} is not supported", number);
  return *type;
}

// A repeated field. Floats lie there as in memory, and the low bits of an integer are what `raw_data` would hold.
struct ValueList {
  ByteRange message;
  uint32_t field = 0;
  WireType item_type = WireType::varint;
  int item_bits = 0;

  template <class Visit>
  void for_each_piece(WireReader& wire, const Visit& visit) const {
    wire.for_each_field(message, [&](const WireField& piece) {
      if (piece.number == field) visit(piece);
    });
  }
};

int bits_of(const OnnxType& type) {
  return type.codec != nullptr ? 8 * type.codec->block_bytes / type.codec->block_elements : 8 * size_of(type.dtype);
}

ValueList value_list(const OnnxTensor& tensor, const OnnxType& type) {
  ValueList list{tensor.message, tensor.list_field != 0 ? tensor.list_field : type.list_field};
  // An item holds as many whole values as fit a byte.
  list.item_bits = bits_of(type) * std::max(1, 8 / bits_of(type));
  if (type.list_field == kFloatData) list.item_type = WireType::fixed32;
  if (type.list_field == kDoubleData) list.item_type = WireType::fixed64;
  return list;
}

// Hands on bits in large batches. It ends with a block of zeros, since a codec reads no less than a whole one.
class BitWriter {
 public:
  explicit BitWriter(const Append& append) : append_(append) {}

  void add_bytes(std::string_view bytes) {
    batch_ += bytes;
    if (std::ssize(batch_) < kNumberBatchBytes) return;
    append_(batch_);
    batch_.clear();
  }

  void add_range(WireReader& wire, ByteRange range) {
    for (int64_t at = range.begin; at < range.end; at += kNumberBatchBytes) {
      add_bytes(wire.peek(at, std::min(kNumberBatchBytes, range.end - at)));
    }
  }

  void add_bits(uint64_t value, int bits) {
    if (bits >= 8) return add_bytes({reinterpret_cast<const char*>(&value), static_cast<size_t>(bits / 8)});
    pending_ |= (value % (1U << bits)) << pending_bits_;
    pending_bits_ += bits;
    if (pending_bits_ < 8) return;
    add_bits(pending_, 8);
    pending_ >>= 8;
    pending_bits_ -= 8;
  }

  void finish() {
    add_bits(pending_, 64);
    append_(batch_);
  }

 private:
  const Append& append_;
  std::string batch_;
  uint64_t pending_ = 0;
  int pending_bits_ = 0;
};

// For values that cannot be read where they lie. They are copied each time that the tensor is opened.
FileLocation place_of_copy(Reopen source, int64_t bytes, std::function<void(WireReader&, BitWriter&)> copy) {
  return {[source = std::move(source), bytes, copy = std::move(copy)] {
    const std::shared_ptr<const Bytes> file = source();
    return bytes_produced(bytes, [&](const Append& append) {
      WireReader wire(*file);
      BitWriter writer(append);
      copy(wire, writer);
      writer.finish();
    });
  }};
}

void check_stored_size(int64_t present, int64_t needed, const Dims& shape) {
  if (present == needed) return;
  if (present == 0) refuse("it has shape {} but no data; were the weights stripped from the model?", shape);
  refuse("the file is damaged: shape {} needs {} bytes of data, but there are {}", shape, needed, present);
}

FileLocation place_of_list(const Bytes& file, WireReader& wire, const ValueList& list, int64_t needed,
                           const Dims& shape) {
  const bool is_varint = list.item_type == WireType::varint;
  int64_t pieces = 0;
  int64_t bits = 0;
  int64_t last_piece_at = 0;
  list.for_each_piece(wire, [&](const WireField& piece) {
    const ByteRange items = WireReader::items(piece, list.item_type);
    ++pieces;
    last_piece_at = items.begin;
    bits += is_varint ? list.item_bits * wire.count_varints(piece) : 8 * (items.end - items.begin);
  });
  check_stored_size(ceil_div(bits, 8), needed, shape);
  if (!is_varint && pieces == 1) return {file.reopener(), last_piece_at};
  return place_of_copy(file.reopener(), needed, [list, is_varint](WireReader& source, BitWriter& writer) {
    list.for_each_piece(source, [&](const WireField& piece) {
      if (!is_varint) return writer.add_range(source, piece.payload);
      source.for_each_varint(piece, [&](uint64_t item) { writer.add_bits(item, list.item_bits); });
    });
  });
}

FileLocation with_last_block_filled(const FileLocation& place, int64_t bytes) {
  const ByteRange range{place.offset, place.offset + bytes};
  return place_of_copy(place.bytes, bytes,
                       [range](WireReader& wire, BitWriter& writer) { writer.add_range(wire, range); });
}

void read_external_entry(WireReader& wire, ByteRange entry, ExternalData& data) {
  std::string key;
  std::string value;
  wire.for_each_field(entry, [&](const WireField& field) {
    if (field.number == 1) key = wire.name(field);
    if (field.number == 2) value = wire.name(field);
  });
  const auto count = [&] {
    int64_t number = -1;
    const char* end = value.data() + value.size();
    if (std::from_chars(value.data(), end, number).ptr != end || number < 0) {
      refuse("the file is damaged: the {} of external data is {}", key, quote(value));
    }
    return number;
  };
  if (key == "location") data.location = value;
  if (key == "offset") data.offset = count();
  if (key == "length") data.length = count();
}

// Takes the shape and the data type off the front, where every writer puts them.
bool skip_shape_and_type(WireReader& wire, ByteRange& rest) {
  for (int fields = 0; fields <= kMaxRank && rest.begin < rest.end; ++fields) {
    const WireField field = wire.next_field(rest);
    if (field.number == kDims) continue;
    if (field.number != kDataType || field.type != WireType::varint) return false;
    const int64_t type = wire.integer(field);
    return type > 0 && type <= kLargestLikelyType;
  }
  return false;
}

}  // namespace

OnnxTensor read_onnx_tensor(WireReader& wire, ByteRange message) {
  OnnxTensor tensor{.message = message};
  ExternalData external;
  bool is_external = false;
  const auto add_axis = [&](uint64_t size) {
    if (tensor.shape.size() == kMaxRank) refuse("a tensor has more dimensions than the limit of {}", kMaxRank);
    tensor.shape.push_back(static_cast<int64_t>(size));
  };
  wire.for_each_field(message, [&](const WireField& field) {
    if (field.number == kDims) wire.for_each_varint(field, add_axis);
    if (field.number == kDataType) tensor.data_type = wire.integer(field);
    if (field.number == kSegment) tensor.is_segment = true;
    if (field.number == kTensorName) tensor.name = wire.name(field);
    if (field.number == kRawData) tensor.raw_data = WireReader::message(field);
    if (field.number == kExternalData) read_external_entry(wire, WireReader::message(field), external);
    if (field.number == kDataLocation) is_external = wire.integer(field) == 1;
  });
  if (is_external) tensor.external = std::move(external);
  return tensor;
}

bool starts_like_onnx_tensor(WireReader& wire) {
  ByteRange rest = wire.whole();
  if (!skip_shape_and_type(wire, rest)) return false;
  // A SequenceProto has a name and a number too, and then its tensors in the field of the segment.
  if (rest.begin == rest.end) return true;
  return wire.next_varint(rest) >> 3 != kSegment;
}

bool is_whole_onnx_tensor(WireReader& wire) {
  constexpr int kMostFields = 64;  // writers pack their lists
  ByteRange rest = wire.whole();
  if (!skip_shape_and_type(wire, rest)) return false;
  bool has_values = false;
  for (int fields = 0; fields < kMostFields && rest.begin < rest.end; ++fields) {
    const WireField field = wire.next_field(rest);
    if (field.number == kDataLocation && field.type == WireType::varint) continue;
    if (field.number < kFloatData || field.number > kTensorMetadata) return false;
    if (field.type != WireType::length_delimited) return false;
    has_values |= field.number != kTensorName && field.number != kTensorDoc && field.number != kTensorMetadata;
  }
  return has_values && rest.begin == rest.end;
}

OtherValue value_of_strings(std::string name, WireReader& wire, const OnnxTensor& tensor) {
  ListValue list;
  OtherValue last = text_value("", "");
  const ValueList strings{tensor.message, tensor.list_field != 0 ? tensor.list_field : kStringData};
  strings.for_each_piece(wire, [&](const WireField& piece) {
    for (int64_t at = piece.payload.begin; at == piece.payload.begin || at < piece.payload.end;
         at += kNumberBatchBytes) {
      const std::string_view text = wire.peek(at, std::min(kNumberBatchBytes, piece.payload.end - at));
      if (at == piece.payload.begin) last = text_value("", text);
      last.digest = combine_digests(last.digest, digest_of_text(text));
    }
    list.add(last.json, last.digest);
  });
  last.name = name;
  return tensor.shape.empty() ? last : std::move(list).finish(std::move(name));
}

StoredTensor locate_onnx_tensor(const OnnxTensor& tensor, const Bytes& file, WireReader& wire,
                                ExternalFiles& external) {
  const OnnxType& type = onnx_type(tensor.data_type);
  if (tensor.is_segment) refuse("it is one segment of a larger tensor, which is not supported");
  const int64_t count = dense_byte_count(type.dtype, tensor.shape) / size_of(type.dtype);
  const int64_t needed = count / 8 * bits_of(type) + ceil_div(count % 8 * bits_of(type), 8);
  StoredTensor stored{.layout = {type.dtype, tensor.shape}, .codec = type.codec};
  if (tensor.external) {
    stored.place = external.place_of(*tensor.external, needed);
  } else if (tensor.raw_data) {
    check_stored_size(tensor.raw_data->end - tensor.raw_data->begin, needed, tensor.shape);
    stored.place = {file.reopener(), tensor.raw_data->begin};
  } else {
    stored.place = place_of_list(file, wire, value_list(tensor, type), needed, tensor.shape);
    return stored;
  }
  const bool ends_inside_block = type.codec != nullptr && needed % type.codec->block_bytes != 0;
  if (ends_inside_block) stored.place = with_last_block_filled(stored.place, needed);
  return stored;
}

}  // namespace tolera::formats
