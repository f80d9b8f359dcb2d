#include "core/characters.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace tolera {

size_t sequence_length(std::string_view text) {
  const auto ones = [](char byte) { return static_cast<size_t>(std::countl_one(static_cast<unsigned char>(byte))); };
  const size_t length = ones(text[0]);
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  return std::all_of(text.begin() + 1, text.begin() + length, [&](char byte) { return ones(byte) == 1; }) ? length : 0;
}

bool is_printable(std::string_view character) {
  if (character.size() == 1) return character[0] >= ' ' && character[0] <= '~';
  // fmt escapes any other, and adds two quotes.
  return fmt::formatted_size("{:?}", character) == character.size() + 2;
}

}  // namespace tolera
