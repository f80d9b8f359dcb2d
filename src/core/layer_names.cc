#include "core/layer_names.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <unordered_map>

namespace tolera {

std::vector<Numeral> numerals_in(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789";
  // These bound the cost of a strange name, and keep differences of numbers from overflowing.
  constexpr size_t kMostNumerals = 16;
  constexpr size_t kMostDigits = 18;
  std::vector<Numeral> numerals;
  for (size_t begin = name.find_first_of(kDigits); begin != name.npos && numerals.size() < kMostNumerals;) {
    const size_t end = std::min(name.find_first_not_of(kDigits, begin), name.size());
    if (end - begin <= kMostDigits) {
      numerals.push_back({name.substr(0, begin), name.substr(begin, end - begin), name.substr(end)});
      std::from_chars(name.data() + begin, name.data() + end, numerals.back().value);
    }
    begin = name.find_first_of(kDigits, end);
  }
  return numerals;
}

bool LayerName::is_in_layer() const {
  return number && !rest.empty() && std::isalpha(static_cast<unsigned char>(rest.front())) == 0;
}

std::vector<LayerName> layer_names_of(std::span<const std::string> names) {
  struct Seen {
    int64_t first;
    bool varies = false;
  };
  std::unordered_map<std::string_view, Seen> seen_after;
  for (const std::string& name : names) {
    for (const Numeral& numeral : numerals_in(name)) {
      Seen& seen = seen_after.try_emplace(numeral.before, Seen{numeral.value}).first->second;
      seen.varies = seen.varies || seen.first != numeral.value;
    }
  }
  std::vector<LayerName> layer_names;
  for (const std::string& name : names) {
    LayerName& own = layer_names.emplace_back(LayerName{name});
    for (const Numeral& numeral : numerals_in(name)) {
      if (!seen_after.at(numeral.before).varies) continue;
      own = {std::string(numeral.before), numeral.value, std::string(numeral.after)};
      break;
    }
  }
  return layer_names;
}

}  // namespace tolera
