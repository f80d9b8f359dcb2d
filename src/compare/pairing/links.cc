#include "compare/pairing/links.h"

#include <unordered_map>

#include "compare/pairing/names.h"

namespace tolera::pairing {

Links::Links(const TensorSet& actual, const TensorSet& expected, const Pairing& by_name, const PairingOptions& options)
    : links_(actual.tensors.size()) {
  const NameFilter filter(options);
  const TensorSet* const sets[] = {&actual, &expected};
  std::array<std::vector<std::string>, 2> keys;
  for (const int side : kSides) {
    for (const TensorSource& tensor : sets[side]->tensors) {
      const Name name = tensor.name.empty() ? Name() : filter.renamed(name_of(tensor));
      keys[side].push_back(name.key);
      members_[side].push_back({&tensor, name.text(), {}, true, filter.skips(name_of(tensor))});
    }
    std::vector<Place> places = places_of(keys[side]);
    for (size_t i = 0; i < places.size(); ++i) members_[side][i].place = std::move(places[i]);
  }

  for (const Pair& pair : by_name.pairs) {
    const TensorSource* const sources[] = {pair.actual, pair.expected};
    for (const int side : kSides) {
      if (sources[side] == nullptr) continue;
      Member& member = members_[side][sources[side] - sets[side]->tensors.data()];
      member.is_left_out = false;
      member.name = pair.name;
    }
    if (!pair.has_both_sides()) continue;
    join(pair.actual - actual.tensors.data(), pair.expected - expected.tensors.data(), Ground::kName);
  }
  join_left_out(keys);
}

// They are no rivals then, and they show the rules of their templates.
void Links::join_left_out(const std::array<std::vector<std::string>, 2>& keys) {
  std::unordered_map<std::string_view, size_t> expected;
  for (size_t number = 0; number < keys[kExpected].size(); ++number) {
    if (is_free(kExpected, number)) expected.emplace(keys[kExpected][number], number);
  }
  for (size_t number = 0; number < keys[kActual].size(); ++number) {
    const auto found = expected.find(keys[kActual][number]);
    if (found == expected.end() || !is_free(kActual, number)) continue;
    join(number, found->second, Ground::kName);
    expected.erase(found);
  }
}

Link* Links::link_of(int side, size_t number) {
  const std::optional<size_t> partner = members_[side][number].partner;
  if (!partner) return nullptr;
  return &links_[side == kActual ? number : *partner];
}

std::vector<Link*> Links::all() {
  std::vector<Link*> links;
  for (size_t number = 0; number < links_.size(); ++number) {
    if (!is_free(kActual, number)) links.push_back(&links_[number]);
  }
  return links;
}

Link& Links::join(size_t actual, size_t expected, Ground ground) {
  const Link link{actual, expected, ground};
  for (const int side : kSides) {
    if (const auto earlier = members_[side][link.member(side)].partner) members_[1 - side][*earlier].partner.reset();
  }
  for (const int side : kSides) members_[side][link.member(side)].partner = link.member(1 - side);
  links_[actual] = link;
  return links_[actual];
}

bool Links::is_reported(const Link& link) const {
  const Member& actual = member(link, kActual);
  const Member& expected = member(link, kExpected);
  return !actual.is_skipped && !expected.is_skipped && !(actual.is_left_out && expected.is_left_out);
}

bool Links::is_reported(int side, size_t number) const { return !members_[side][number].is_left_out; }

}  // namespace tolera::pairing
