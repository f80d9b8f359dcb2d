#include "formats/safetensors/safetensors.h"

#include <algorithm>
#include <deque>
#include <map>

#include "formats/encodings/sub_byte.h"
#include "formats/json_values.h"
#include "formats/limits.h"
#include "formats/natural_order.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

using JsonKind = JsonValue::Kind;

constexpr int64_t kLengthBytes = 8;

constexpr std::pair<std::string_view, DType> kDTypeNames[] = {
    {"F32", DType::kF32},
    {"BF16", DType::kBF16},
    {"F16", DType::kF16},
    {"F64", DType::kF64},
    {"C64", DType::kC64},
    {"BOOL", DType::kBool},
    {"I8", DType::kI8},
    {"I16", DType::kI16},
    {"I32", DType::kI32},
    {"I64", DType::kI64},
    {"U8", DType::kU8},
    {"U16", DType::kU16},
    {"U32", DType::kU32},
    {"U64", DType::kU64},
    {"F8_E4M3", DType::kF8E4M3FN},
    {"F8_E4M3FNUZ", DType::kF8E4M3FNUZ},
    {"F8_E5M2", DType::kF8E5M2},
    {"F8_E5M2FNUZ", DType::kF8E5M2FNUZ},
    {"F8_E8M0", DType::kF8E8M0},
};

DType dtype_named(std::string_view name) {
  for (const auto& [known, dtype] : kDTypeNames) {
    if (name == known) return dtype;
  }
  refuse("its dtype {} is not supported", quote(name));
}

struct HeaderRecord {
  std::string name;
  std::optional<std::string> dtype;
  std::optional<std::vector<int64_t>> shape;
  std::optional<std::vector<int64_t>> offsets;

  int64_t begin() const { return offsets->front(); }
  int64_t end() const { return offsets->back(); }
};

class HeaderParser {
 public:
  std::deque<HeaderRecord> parse(std::string_view json) {
    for_each_json_value(json, "the safetensors header", [&](const JsonValue& value) { take(value); });
    close_record();
    return std::move(records_);
  }

  // What the metadata says of how a tensor is quantised.
  std::string description_of(const HeaderRecord& record) const {
    // torchao describes "M.weight", whose codes are "M._weight_qdata".
    constexpr std::string_view kCodes = "_weight_qdata";
    if (record.name.ends_with(kCodes)) {
      const auto found = descriptions_.find(record.name.substr(0, record.name.size() - kCodes.size()) + "weight");
      if (found != descriptions_.end()) return found->second;
    }
    return is_of_comfy_ && record.dtype == "U8" ? R"({"_type": "ComfyUI"})" : "";
  }

 private:
  void take(const JsonValue& value) {
    if (value.depth == 0 && value.kind != JsonKind::kObject) refuse("the safetensors header is not a JSON object");
    if (value.depth == 1) open_record(value);
    if (record_ == nullptr) return take_metadata(value);
    if (value.depth == 2) take_field(value);
    if (value.depth > 2 && numbers_ != nullptr) {
      if (value.kind != JsonKind::kCount) damaged("a size or an offset is not a whole number from 0 to 2^63 - 1");
      if (numbers_->size() == kMaxRank) {
        refuse("tensor {}: it has more dimensions than the limit of {}", quote(record_->name), kMaxRank);
      }
      numbers_->push_back(value.count);
    }
  }

  void take_metadata(const JsonValue& value) {
    if (value.depth != 2 || value.kind != JsonKind::kString) return;
    is_of_comfy_ |= value.key == "_quantization_metadata";
    if (value.key.ends_with("weight") && value.text.starts_with('{')) descriptions_.emplace(value.key, value.text);
  }

  void open_record(const JsonValue& value) {
    close_record();
    if (value.key == "__metadata__") {
      if (std::exchange(has_metadata_, true)) refuse("the name '__metadata__' occurs twice");
      return;
    }
    check_name_length(value.key);
    record_ = &records_.emplace_back();
    record_->name = value.key;
    if (value.kind != JsonKind::kObject) damaged("it is not an object");
  }

  void take_field(const JsonValue& value) {
    numbers_ = nullptr;
    if (value.key == "dtype") {
      if (record_->dtype || value.kind != JsonKind::kString) damaged("'dtype' must be one string");
      record_->dtype = value.text;
    } else if (value.key == "shape" || value.key == "data_offsets") {
      auto& field = value.key == "shape" ? record_->shape : record_->offsets;
      if (field || value.kind != JsonKind::kArray) damaged(quote(value.key) + " must be one list");
      numbers_ = &field.emplace();
    }
  }

  void close_record() {
    if (record_ == nullptr) return;
    if (!record_->dtype || !record_->shape || !record_->offsets) damaged("it lacks 'dtype', 'shape' or 'data_offsets'");
    if (record_->offsets->size() != 2 || record_->begin() > record_->end()) {
      damaged("'data_offsets' is not [begin, end]");
    }
    record_ = nullptr;
  }

  [[noreturn]] void damaged(std::string_view cause) const {
    refuse("tensor {}: its entry in the header is damaged: {}", quote(record_->name), cause);
  }

  std::deque<HeaderRecord> records_;
  HeaderRecord* record_ = nullptr;
  std::vector<int64_t>* numbers_ = nullptr;
  bool has_metadata_ = false;
  bool is_of_comfy_ = false;
  std::map<std::string, std::string> descriptions_;
};

void check_coverage(std::vector<const HeaderRecord*> records, int64_t data_bytes) {
  std::sort(records.begin(), records.end(),
            [](const HeaderRecord* a, const HeaderRecord* b) { return *a->offsets < *b->offsets; });
  int64_t covered = 0;
  for (const HeaderRecord* record : records) {
    if (record->end() > data_bytes) {
      refuse("tensor {}: the file is truncated: the tensor ends at byte {} of the data, but there are {}",
             quote(record->name), record->end(), data_bytes);
    }
    if (record->begin() != covered) {
      refuse("tensor {}: the header is damaged: its data {}", quote(record->name),
             record->begin() < covered ? "overlaps another tensor's" : "follows a gap that belongs to no tensor");
    }
    covered = record->end();
  }
  if (covered < data_bytes) refuse("{} bytes of extra data follow the last tensor", data_bytes - covered);
}

StoredTensor locate(const HeaderRecord& record, const FileLocation& place) {
  const Dims shape = *record.shape;
  const Codec* const codec = record.dtype->starts_with('F') ? sub_byte_codec(*record.dtype) : nullptr;
  const DType dtype = codec != nullptr ? codec->dtype : dtype_named(*record.dtype);
  const int64_t needed = codec != nullptr ? encoded_byte_count(*codec, shape) : dense_byte_count(dtype, shape);
  if (needed != record.end() - record.begin()) {
    refuse("the header is damaged: {} {} needs {} bytes, but its offsets span {}",
           codec != nullptr ? codec->encoding.name : name_of(dtype), shape, needed, record.end() - record.begin());
  }
  return {.layout = {dtype, shape}, .place = place, .codec = codec};
}

std::string read_header(const Bytes& file) {
  const uint64_t length = little_endian(file.read(0, kLengthBytes));
  if (length > kMaxSafetensorsHeaderBytes) {
    refuse("the safetensors header claims {} bytes; the limit is {}", length, kMaxSafetensorsHeaderBytes);
  }
  return file.read(kLengthBytes, static_cast<int64_t>(length));
}

// A length and that much JSON, which raw data does not start with by chance.
bool has_header(const Bytes& file) {
  const uint64_t length = little_endian(file.head(kLengthBytes));
  return length <= kMaxSafetensorsHeaderBytes && kLengthBytes + static_cast<int64_t>(length) <= file.size() &&
         is_json(read_header(file));
}

}  // namespace

bool is_safetensors(const InputFile& file) {
  const std::string_view head = file.head;
  if (head.size() <= kLengthBytes || !starts_like_json_object(head.substr(kLengthBytes))) return false;
  if (lower_case(file.path.extension().native()) == ".safetensors") return true;
  // Text can have a brace in that place too, but no length has so many digits.
  if (little_endian(head.substr(0, kLengthBytes)) >> 40 != 0) return false;
  return has_header(*file.bytes) || (!file.dtype && head.substr(kLengthBytes).starts_with("{\""));
}

void list_safetensors(const InputFile& input, Listing& listing) {
  const Bytes& file = *input.bytes;
  HeaderParser parser;
  const std::deque<HeaderRecord> records = parser.parse(read_header(file));
  const int64_t data_at = kLengthBytes + static_cast<int64_t>(little_endian(file.head(kLengthBytes)));

  std::vector<const HeaderRecord*> order;
  order.reserve(records.size());
  for (const HeaderRecord& record : records) order.push_back(&record);
  std::sort(order.begin(), order.end(),
            [](const HeaderRecord* a, const HeaderRecord* b) { return natural_less(a->name, b->name); });
  // A repeated name explains an overlap, so it is the better message.
  const auto twice = std::adjacent_find(
      order.begin(), order.end(), [](const HeaderRecord* a, const HeaderRecord* b) { return a->name == b->name; });
  if (twice != order.end()) refuse("the name {} occurs twice", quote((*twice)->name));
  check_coverage(order, file.size() - data_at);

  const Reopen reopen = file.reopener();
  listing.reserve(order.size());
  for (const HeaderRecord* record : order) {
    ListedTensor& listed = listing.add_dense(record->name, [&] {
      return locate(*record, {reopen, data_at + record->begin()});
    });
    if (std::string description = parser.description_of(*record); !description.empty()) {
      listed.source.notes = std::make_shared<const WeightNotes>(WeightNotes{.description = std::move(description)});
    }
  }
}

}  // namespace tolera::formats
