#include "formats/folder/number_share.h"

#include <algorithm>
#include <charconv>
#include <string>

#include "core/text.h"

namespace tolera::formats {
namespace {

constexpr std::string_view kSeparators = " \t\r\n,;|=()[]{}<>\"'";
constexpr std::string_view kDigits = "0123456789";

// Words of 2 to 16 such digits are how simulators dump memory.
bool is_hexadecimal(std::string_view word) {
  if (word.starts_with("0x")) return true;
  const bool is_word_sized = word.size() == 2 || word.size() == 4 || word.size() == 8 || word.size() == 16;
  return is_word_sized && word.find_first_not_of("0123456789abcdef") == word.npos &&
         word.find_first_of(kDigits) != word.npos;
}

bool is_number(std::string_view word) {
  if (word.starts_with('+') || word.starts_with('-')) word.remove_prefix(1);
  if (is_hexadecimal(word)) return true;
  double value = 0;
  const char* end = std::from_chars(word.data(), word.data() + word.size(), value).ptr;
  const std::string_view rest = word.substr(end - word.data());
  if (rest.size() == word.size()) return false;
  const bool has_suffix = rest == "f" || rest == "%" || rest == "j" || rest == "i";
  const bool has_fortran_exponent = rest.starts_with("d+") || rest.starts_with("d-");
  const bool is_complex = rest.find_first_of("+-") == 0 && (rest.ends_with('j') || rest.ends_with('i'));
  return rest.empty() || has_suffix || has_fortran_exponent || is_complex;
}

// Of "loss:0.5" and of what JSON leaves between its quotes, the value. A time of day has two colons, and stays whole.
std::string_view without_label(std::string_view word) {
  while (word.ends_with(':')) word.remove_suffix(1);
  const size_t colon = word.find(':');
  return colon != word.npos && colon == word.rfind(':') ? word.substr(colon + 1) : word;
}

}  // namespace

double share_of_numbers(std::string_view text) {
  // Without its zeros and its byte order mark, UTF-16 has the digits of ASCII.
  std::string plain = lower_case(text);
  std::erase_if(plain, [](char c) { return c == '\0' || c == '\xff' || c == '\xfe'; });
  std::string_view rest = plain;
  if (rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);

  int words = 0;
  int numbers = 0;
  int truths = 0;
  while (!rest.empty()) {
    const size_t length = std::min(rest.find_first_of(kSeparators), rest.size());
    const std::string_view word = without_label(rest.substr(0, length));
    rest.remove_prefix(std::min(length + 1, rest.size()));
    if (word.empty()) continue;
    ++words;
    numbers += is_number(word) ? 1 : 0;
    truths += word == "true" || word == "false" ? 1 : 0;
  }
  // A mask is mostly such words. Settings have a name for each.
  if (2 * truths > words) numbers += truths;
  return words == 0 ? 0 : static_cast<double>(numbers) / words;
}

}  // namespace tolera::formats
