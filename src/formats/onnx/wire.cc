#include "formats/onnx/wire.h"

#include <algorithm>
#include <protozero/varint.hpp>

#include "core/interruption.h"
#include "formats/limits.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

constexpr int64_t kWireWindowBytes = 16 << 10;
constexpr uint64_t kLargestFieldNumber = (1 << 29) - 1;

[[noreturn]] void refuse_wire_type(const WireField& field) {
  refuse("the file is damaged at byte {}: field {} has the wrong type", field.payload.begin, field.number);
}

}  // namespace

std::string_view WireReader::peek(int64_t offset, int64_t count) {
  if (offset < window_at_ || offset + count > window_at_ + std::ssize(window_)) {
    allow_interruption();
    window_ = file_.read(offset, std::max(count, std::min(kWireWindowBytes, file_.size() - offset)));
    window_at_ = offset;
  }
  return std::string_view(window_).substr(offset - window_at_, count);
}

void WireReader::overrun(const ByteRange& rest) const {
  if (rest.end == file_.size()) refuse("the file is truncated: the field at byte {} reaches past its end", rest.begin);
  refuse("the file is damaged at byte {}: a field reaches past the message that holds it", rest.begin);
}

uint64_t WireReader::next_varint(ByteRange& rest) {
  const std::string_view bytes =
      peek(rest.begin, std::min<int64_t>(protozero::max_varint_length, rest.end - rest.begin));
  const char* position = bytes.data();
  try {
    const uint64_t value = protozero::decode_varint(&position, bytes.data() + bytes.size());
    rest.begin += position - bytes.data();
    return value;
  } catch (const protozero::end_of_buffer_exception&) {
    overrun(rest);
  } catch (const protozero::varint_too_long_exception&) {
    refuse("the file is damaged at byte {}: a number does not end", rest.begin);
  }
}

WireField WireReader::next_field(ByteRange& rest) {
  const ByteRange start = rest;
  const uint64_t tag = next_varint(rest);
  const auto type = static_cast<WireType>(tag & 7);
  const uint64_t number = tag >> 3;
  if (number == 0 || number > kLargestFieldNumber)
    refuse("the file is damaged at byte {}: no field starts", start.begin);

  uint64_t size = 0;
  if (type == WireType::varint) {
    ByteRange after = rest;
    next_varint(after);
    size = after.begin - rest.begin;
  } else if (type == WireType::length_delimited) {
    size = next_varint(rest);
  } else if (type == WireType::fixed32 || type == WireType::fixed64) {
    size = type == WireType::fixed32 ? 4 : 8;
  } else {
    refuse("the file is damaged at byte {}: no field starts", start.begin);
  }
  if (size > static_cast<uint64_t>(rest.end - rest.begin)) overrun(start);
  const ByteRange payload{rest.begin, rest.begin + static_cast<int64_t>(size)};
  rest.begin = payload.end;
  return {static_cast<uint32_t>(number), type, payload};
}

int64_t WireReader::count_varints(const WireField& field) {
  int64_t count = 0;
  for_each_varint(field, [&](uint64_t /*value*/) { ++count; });
  return count;
}

int64_t WireReader::integer(const WireField& field) {
  if (field.type != WireType::varint) refuse_wire_type(field);
  ByteRange rest = field.payload;
  return static_cast<int64_t>(next_varint(rest));
}

std::string WireReader::name(const WireField& field) {
  const ByteRange text = message(field);
  const int64_t size = text.end - text.begin;
  if (size > kMaxNameBytes) refuse("a name has {} bytes; the limit is {} (64 KiB)", size, kMaxNameBytes);
  return std::string(peek(text.begin, size));
}

ByteRange WireReader::message(const WireField& field) { return items(field, WireType::length_delimited); }

ByteRange WireReader::items(const WireField& field, WireType item_type) {
  if (field.type != item_type && field.type != WireType::length_delimited) refuse_wire_type(field);
  return field.payload;
}

}  // namespace tolera::formats
