// Short lists of words, written as one string.
#pragma once

#include <algorithm>
#include <string_view>

namespace tolera {

// `words` are separated by spaces.
constexpr bool is_among(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    const size_t length = std::min(words.find(' '), words.size());
    if (words.substr(0, length) == word) return true;
    words.remove_prefix(std::min(length + 1, words.size()));
  }
  return false;
}

}  // namespace tolera
