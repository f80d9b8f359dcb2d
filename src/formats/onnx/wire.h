// The fields of protobuf messages that stay in their file. protozero's own reader wants a whole message in memory.
#pragma once

#include <protozero/types.hpp>
#include <string>
#include <string_view>

#include "core/layout.h"
#include "formats/bytes.h"

namespace tolera::formats {

using WireType = protozero::pbf_wire_type;

struct WireField {
  uint32_t number = 0;
  WireType type = WireType::varint;
  ByteRange payload;  // what follows the tag and the length
};

class WireReader {
 public:
  explicit WireReader(const Bytes& file) : file_(file) {}

  ByteRange whole() const { return {0, file_.size()}; }

  // These take their result off the front of `rest`.
  WireField next_field(ByteRange& rest);
  uint64_t next_varint(ByteRange& rest);

  template <class Visit>
  void for_each_field(ByteRange message, const Visit& visit) {
    while (message.begin < message.end) visit(next_field(message));
  }

  // Of one field of a repeated integer, packed or not.
  template <class Visit>
  void for_each_varint(const WireField& field, const Visit& visit) {
    ByteRange rest = items(field, WireType::varint);
    while (rest.begin < rest.end) visit(next_varint(rest));
  }

  int64_t count_varints(const WireField& field);

  // These refuse a field of another type.
  int64_t integer(const WireField& field);
  std::string name(const WireField& field);
  static ByteRange message(const WireField& field);
  static ByteRange items(const WireField& field, WireType item_type);

  // The first `count` bytes of a range that has as many. They last until the next call.
  std::string_view peek(int64_t offset, int64_t count);

 private:
  [[noreturn]] void overrun(const ByteRange& rest) const;

  const Bytes& file_;
  std::string window_;
  int64_t window_at_ = 0;
};

}  // namespace tolera::formats
