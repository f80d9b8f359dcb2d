#include "compare/pairing/rules/places.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <unordered_map>

namespace tolera::pairing {
namespace {

// These bound the cost of a strange name, and keep differences of numbers from overflowing.
constexpr size_t kMostNumerals = 16;
constexpr size_t kMostDigits = 18;

std::vector<std::string_view> numerals_of(std::string_view name) {
  constexpr std::string_view kDecimal = "0123456789";
  std::vector<std::string_view> numerals;
  for (size_t begin = name.find_first_of(kDecimal); begin != name.npos && numerals.size() < kMostNumerals;) {
    const size_t end = std::min(name.find_first_not_of(kDecimal, begin), name.size());
    if (end - begin <= kMostDigits) numerals.push_back(name.substr(begin, end - begin));
    begin = name.find_first_of(kDecimal, end);
  }
  return numerals;
}

std::string_view text_before(std::string_view numeral, std::string_view name) { return {name.data(), numeral.data()}; }

}  // namespace

bool Place::is_in_layer() const {
  return number && !rest.empty() && std::isalpha(static_cast<unsigned char>(rest.front())) == 0;
}

std::vector<Place> places_of(std::span<const std::string> names) {
  struct Numerals {
    std::string_view first;
    bool vary = false;
  };
  std::unordered_map<std::string_view, Numerals> after;
  for (const std::string& name : names) {
    for (const std::string_view numeral : numerals_of(name)) {
      Numerals& seen = after.try_emplace(text_before(numeral, name), Numerals{numeral}).first->second;
      seen.vary = seen.vary || seen.first != numeral;
    }
  }
  std::vector<Place> places;
  for (const std::string& name : names) {
    Place& place = places.emplace_back(Place{name});
    for (const std::string_view numeral : numerals_of(name)) {
      const std::string_view stack = text_before(numeral, name);
      if (!after[stack].vary) continue;
      int64_t number = 0;
      std::from_chars(numeral.data(), numeral.data() + numeral.size(), number);
      place = {std::string(stack), number, name.substr(stack.size() + numeral.size())};
      break;
    }
  }
  return places;
}

}  // namespace tolera::pairing
