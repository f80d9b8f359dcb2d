#include <algorithm>
#include <bitset>

#include "compare/pairing/rules/rules.h"
#include "core/text.h"

namespace tolera::pairing {
namespace {

constexpr size_t kMostWords = 32;
constexpr size_t kShortestStem = 3;

enum class Sort { kLetter, kDigit, kSeparator };

Sort sort_of(char c) {
  if (c >= '0' && c <= '9') return Sort::kDigit;
  return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80 ? Sort::kLetter : Sort::kSeparator;
}

bool is_same_word(std::string_view a, std::string_view b) {
  const bool may_be_stem = std::min(a.size(), b.size()) >= kShortestStem && sort_of(a.front()) == Sort::kLetter;
  return a == b || (may_be_stem && (a.starts_with(b) || b.starts_with(a)));
}

}  // namespace

std::vector<std::string> words_of(std::string_view name) {
  const std::string text = lower_case(name);
  std::vector<std::string> words;
  for (size_t begin = 0, end = 0; begin < text.size() && words.size() < kMostWords; begin = end) {
    const Sort sort = sort_of(text[begin]);
    while (end < text.size() && sort_of(text[end]) == sort) ++end;
    if (sort != Sort::kSeparator) words.push_back(text.substr(begin, end - begin));
  }
  return words;
}

int shared_words(const std::vector<std::string>& first, const std::vector<std::string>& second) {
  std::bitset<kMostWords> is_used;
  for (const std::string& word : first) {
    for (size_t i = 0; i < second.size(); ++i) {
      if (is_used[i] || !is_same_word(word, second[i])) continue;
      is_used[i] = true;
      break;
    }
  }
  return static_cast<int>(is_used.count());
}

}  // namespace tolera::pairing
