#include "formats/pickle/pickled_bytes.h"

#include <algorithm>

#include "core/interruption.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

using Kind = PickleValue::Kind;

void decode_characters(const Bytes& utf8, const Append& append) {
  constexpr int64_t kPieceBytes = 256 << 10;
  for (int64_t offset = 0; offset < utf8.size();) {
    allow_interruption();
    std::string piece = utf8.read(offset, std::min(kPieceBytes, utf8.size() - offset));
    const bool ends_inside_character = std::ssize(piece) == kPieceBytes && (piece.back() & 0xc0) == 0xc0;
    if (ends_inside_character) piece.pop_back();
    append(bytes_of_characters(piece));
    offset += std::ssize(piece);
  }
}

PickledBytes::Content decoded_on_opening(const Reopen& utf8) {
  int64_t size = 0;
  decode_characters(*utf8(), [&](std::string_view piece) { size += std::ssize(piece); });
  const auto decode = [utf8, size] {
    return bytes_produced(size, [&](const Append& append) { decode_characters(*utf8(), append); });
  };
  return {decode, size};
}

}  // namespace

std::string bytes_of_characters(std::string_view utf8) {
  std::string bytes;
  bytes.reserve(utf8.size());
  for (size_t i = 0; i < utf8.size(); ++i) {
    const auto lead = static_cast<uint8_t>(utf8[i]);
    if (lead < 0x80) {
      bytes += utf8[i];
    } else if ((lead & 0xfe) == 0xc2 && ++i < utf8.size()) {
      bytes += static_cast<char>(lead << 6 | (utf8[i] & 0x3f));
    } else {
      refuse("the pickle is damaged: an array's data is not Latin-1");
    }
  }
  return bytes;
}

const PickledBytes::Content& PickledBytes::of(PickleValue data) {
  if (data.kind == Kind::kObject) {
    static const Content empty{bytes_in_memory({})->reopener(), 0};
    const std::string maker = pickle_.callee_name(data);
    const auto arguments = pickle_.items(pickle_.node(data).arguments);
    if (maker.ends_with(".bytes") && arguments.empty()) return empty;
    if (maker == "_codecs.encode" && arguments.size() == 2 && pickle_.text(arguments[1]) == "latin1") {
      data = arguments[0];
    }
  }
  if (data.kind != Kind::kText && data.kind != Kind::kBytes) refuse("the pickle is damaged: expected a string");
  Content& content = contents_[data.number];
  if (!content.bytes) content = load(data);
  return content;
}

PickledBytes::Content PickledBytes::load(PickleValue string) const {
  const bool is_characters = string.kind == Kind::kText;
  if (const std::optional<Pickle::Extent> extent = pickle_.extent_in_file(string)) {
    const Reopen stored = reopen_slice(pickle_.file(), extent->offset, extent->size);
    return is_characters ? decoded_on_opening(stored) : Content{stored, extent->size};
  }
  const std::string_view text = pickle_.text(string);
  const auto bytes = bytes_in_memory(is_characters ? bytes_of_characters(text) : std::string(text));
  return {bytes->reopener(), bytes->size()};
}

}  // namespace tolera::formats
