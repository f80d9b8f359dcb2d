// What names say, held against what the values have shown.
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "compare/pairing/rules/rules.h"

namespace tolera::pairing {
namespace {

// Twins and copies may be paired in any way, and a pair that has departed has its reason.
bool is_open_to_dispute(const Link& link) {
  return (link.paired_by == PairedBy::kValues || link.paired_by == PairedBy::kRule) && link.departure.empty();
}

std::string words_for_roles(const Role& role) {
  if (role.letters == "oh") return "output";
  std::vector<std::string_view> words;
  for (const char letter : role.letters) words.push_back(word_for_role(letter));
  return fmt::to_string(fmt::join(words, " and "));
}

class RoleCheck {
 public:
  explicit RoleCheck(const Links& links) : links_(links) {
    for (const int side : kSides) {
      for (const Member& member : links.side(side)) {
        for (const char letter : member.role.letters) {
          if (!member.whole) places_[side].insert(place_of(member, letter));
        }
      }
    }
  }

  bool are_opposed(const Link& link) const {
    const std::string& actual = links_.member(link, kActual).role.letters;
    const std::string& expected = links_.member(link, kExpected).role.letters;
    if (actual.empty() || expected.empty()) return false;
    const auto has_better = [&](int side) { return has_better_partner(link, side); };
    // A tied embedding may be stored under either name, and GGUF calls a fused gate and up just "up".
    const bool may_be_tied = actual.find_first_of("eh") != actual.npos && expected.find_first_of("eh") != expected.npos;
    if (actual.find_first_of(expected) == actual.npos) return !may_be_tied || std::ranges::all_of(kSides, has_better);
    return std::ranges::any_of(kSides, has_better) &&
           links_.member(link, kActual).role.is_fused() != links_.member(link, kExpected).role.is_fused();
  }

 private:
  static std::string place_of(const Member& member, char letter) {
    const bool is_unique = letter == 'e' || (letter == 'h' && !is_inside_layer(member.name.key));
    return is_unique ? std::string(1, letter) : member.role.replaced_in(member.name.key, std::string{'{', letter, '}'});
  }

  // Whether the partner has a sibling with a role that only this tensor's name has.
  bool has_better_partner(const Link& link, int side) const {
    const Member& other = links_.member(link, 1 - side);
    return std::ranges::any_of(links_.member(link, side).role.letters, [&](char letter) {
      return other.role.letters.find(letter) == std::string::npos &&
             places_[1 - side].contains(place_of(other, letter));
    });
  }

  const Links& links_;
  std::array<std::set<std::string>, 2> places_;
};

struct Counted {
  std::array<int64_t, 2> numbers;
  Link* link;
};

// The names of these links differ in just one number on each side.
void check_order(const Links& links, std::vector<Counted> series) {
  const auto by = [](int side) { return [side](const Counted& own) { return own.numbers[side]; }; };
  std::ranges::sort(series, {}, by(kActual));
  std::vector<Counted> wanted = series;
  std::ranges::sort(wanted, {}, by(kExpected));
  for (size_t i = 0; i < series.size(); ++i) {
    if (series[i].link == wanted[i].link || !series[i].link->departure.empty()) continue;
    series[i].link->dispute(fmt::format(
        "it has the values of '{}', but by the order of the numbers in the names it should have those of '{}'",
        links.name(*series[i].link, kExpected), links.name(*wanted[i].link, kExpected)));
  }
}

// Those that count something. The 1 of "w1" says what the tensor is, and an exporter's counter has rules of its own.
std::vector<Numeral> counting_numerals(const Member& member) {
  std::vector<Numeral> numerals = numerals_in(member.name.key);
  std::erase_if(numerals, [&](const Numeral& own) {
    const size_t after = own.after.size();
    const bool is_role = after >= member.role.tail && after < member.role.tail + member.role.size;
    return is_role || (after == 0 && !is_inside_layer(member.name.key));
  });
  return numerals;
}

// One alone may be a convention: GGUF calls some biases of RWKV weights.
void check_weights_and_biases(Links& links) {
  std::map<std::array<std::string_view, 2>, Link*> by_modules;
  for (Link* link : links.all()) {
    const std::string_view actual = links.member(*link, kActual).name.key;
    const std::string_view expected = links.member(*link, kExpected).name.key;
    const bool is_crossed = (actual.ends_with(".weight") && expected.ends_with(".bias")) ||
                            (actual.ends_with(".bias") && expected.ends_with(".weight"));
    if (!is_crossed || !is_open_to_dispute(*link)) continue;
    const auto [other, is_new] =
        by_modules.try_emplace({actual.substr(0, actual.rfind('.')), expected.substr(0, expected.rfind('.'))}, link);
    if (is_new) continue;
    for (Link* own : {link, other->second}) {
      own->dispute(fmt::format("it has the values of '{}', so weight and bias have changed places",
                               links.name(*own, kExpected)));
    }
  }
}

}  // namespace

void check_roles(Links& links) {
  check_weights_and_biases(links);
  std::vector<Link*> suspects = links.all();
  std::erase_if(suspects, [&](const Link* link) {
    return !is_open_to_dispute(*link) ||
           links.member(*link, kActual).role.letters == links.member(*link, kExpected).role.letters;
  });
  if (suspects.empty()) return;
  const RoleCheck check(links);
  for (Link* link : suspects) {
    if (!check.are_opposed(*link)) continue;
    link->dispute(fmt::format("its name says {}, but it has the values of '{}', which is {}",
                              words_for_roles(links.member(*link, kActual).role), links.name(*link, kExpected),
                              words_for_roles(links.member(*link, kExpected).role)));
  }
}

void check_order_of_numbers(Links& links) {
  std::unordered_map<std::string, std::vector<Counted>> all;
  for (Link* link : links.all()) {
    if (!is_open_to_dispute(*link)) continue;
    const std::vector<Numeral> of_expected = counting_numerals(links.member(*link, kExpected));
    for (const Numeral& a : counting_numerals(links.member(*link, kActual))) {
      for (const Numeral& e : of_expected) {
        all[fmt::format("{}*{}={}*{}", a.before, a.after, e.before, e.after)].push_back({{a.value, e.value}, link});
      }
    }
  }
  std::map<std::string_view, std::vector<Counted>*> sorted;
  for (auto& [key, series] : all) {
    if (series.size() > 1) sorted.emplace(key, &series);
  }
  for (const auto& [key, series] : sorted) check_order(links, std::move(*series));
}

}  // namespace tolera::pairing
