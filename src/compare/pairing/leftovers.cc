// Tensors that neither values nor rules have paired: wrong ones, and copies.
#include <fmt/format.h>

#include <algorithm>

#include "compare/match/arrangements.h"
#include "compare/pairing/steps.h"
#include "core/dtypes.h"
#include "core/layout.h"
#include "core/text.h"

namespace tolera::pairing {
namespace {

using Numbers = std::array<std::vector<size_t>, 2>;

bool is_left_over(const Links& links, int side, size_t number) {
  const Member& member = links.side(side)[number];
  return links.is_free(side, number) && !member.is_skipped && member.extra_kind.empty() && !member.source->shapeless;
}

// The left-over tensors that are the only ones of their side with some key, and have a counterpart with that key.
template <class KeyOf>
std::vector<std::array<size_t, 2>> sole_counterparts(const Links& links, const KeyOf& key_of) {
  std::map<std::string, Numbers> by_key;
  for (const int side : kSides) {
    for (size_t number = 0; number < links.side(side).size(); ++number) {
      if (!is_left_over(links, side, number)) continue;
      if (const std::string key = key_of(links.side(side)[number]); !key.empty()) by_key[key][side].push_back(number);
    }
  }
  std::vector<std::array<size_t, 2>> found;
  for (const auto& [key, own] : by_key) {
    if (own[kActual].size() == 1 && own[kExpected].size() == 1) found.push_back({own[kActual][0], own[kExpected][0]});
  }
  return found;
}

std::string place_and_sizes(const Member& member) {
  const int64_t layer = member.layer.is_in_layer() ? *member.layer.number : -1;
  return fmt::format("{} {}", layer, Dims(sorted_sizes_of(member.source->shape)));
}

// A vocabulary may have been padded, so an embedding's shape says little.
std::string place_and_role(const Member& member) {
  const std::string& letters = member.role.letters;
  if (letters.empty()) return "";
  const bool has_vocabulary = letters.back() == 'e' || (letters.back() == 'h' && !is_inside_layer(member.name.key));
  if (has_vocabulary) return fmt::format("{} {}", letters.back(), member.source->shape.size());
  return fmt::format("{} {}", letters == "oh" ? "o" : letters, place_and_sizes(member));
}

bool may_be_tied(const Member& member) {
  return long_axes(member.source->shape).size() == 2 && !is_inside_layer(member.name.key) &&
         !is_integral(member.source->dtype);
}

void pair_copies_of_side(Links& links, int side, const Model& model) {
  // An ONNX exporter stores equal weights once, and may store a weight again in another layout.
  const auto may_copy_any = [&](const Member& member) {
    return model.is_only(1 - side, Model::Format::kOnnx) ||
           (model.is_only(side, Model::Format::kOnnx) && member.name.key.starts_with("onnx::"));
  };
  for (const bool copies_any : {true, false}) {
    Numbers numbers;
    std::array<std::vector<Member>, 2> members;
    for (const int own : {side, 1 - side}) {
      for (size_t number = 0; number < links.side(own).size() && (own == side || !numbers[side].empty()); ++number) {
        Member member = links.side(own)[number];
        const bool is_wanted = own == side ? is_left_over(links, own, number) && may_copy_any(member) == copies_any
                                           : member.partner && !member.is_skipped && !member.source->shapeless;
        if (!is_wanted || !(copies_any || may_be_tied(member))) continue;
        member.partner.reset();
        numbers[own].push_back(number);
        members[own].push_back(std::move(member));
      }
    }
    Links trial(std::move(members));
    std::vector<MatchedGroup> groups = pair_by_values(trial);
    for (const Link* link : trial.all()) groups.push_back({{std::vector{link->actual}, std::vector{link->expected}}});
    for (const MatchedGroup& group : groups) {
      if (!group.are_twins) continue;
      const size_t original = numbers[1 - side][group.numbers[1 - side].front()];
      for (const size_t i : group.numbers[side]) {
        const size_t copy = numbers[side][i];
        links.join_also({side == kActual ? copy : original, side == kActual ? original : copy, PairedBy::kCopy});
      }
    }
  }
}

}  // namespace

void pair_by_place(Links& links) {
  if (links.all().empty()) return;
  for (const auto& [actual, expected] : sole_counterparts(links, place_and_role)) {
    links.join(actual, expected, PairedBy::kRule);
  }
}

void pair_copies(Links& links, const Model& model) {
  for (const int side : kSides) pair_copies_of_side(links, side, model);
}

std::optional<Caveat> caveat_of_lookalikes(const Links& links) {
  for (const auto& [actual, expected] : sole_counterparts(links, place_and_sizes)) {
    const Member& own = links.side(kActual)[actual];
    const Member& other = links.side(kExpected)[expected];
    if (own.is_left_out && other.is_left_out) continue;
    return Caveat{"unpaired", fmt::format("'{}' and '{}' have no partner and were not compared, though they have the "
                                          "same size and may be one tensor",
                                          own.name.text(), other.name.text())};
  }
  return std::nullopt;
}

std::vector<Link> unlink_generated_names(Links& links) {
  std::array<std::vector<std::string_view>, 2> names;
  for (const int side : kSides) {
    for (const Member& member : links.side(side)) {
      if (is_generated(member.name.key)) names[side].push_back(member.name.key);
    }
    std::ranges::sort(names[side]);
  }
  std::vector<Link> undone;
  if (names[kActual] == names[kExpected]) return undone;
  for (const Link* link : links.all()) {
    if (!is_generated(links.member(*link, kActual).name.key)) continue;
    undone.push_back(*link);
    links.unlink(kActual, link->actual);
  }
  return undone;
}

}  // namespace tolera::pairing
