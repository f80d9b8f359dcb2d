#include "compare/pairing/links.h"

#include <algorithm>

namespace tolera::pairing {

Links::Links(std::array<std::vector<Member>, 2> members)
    : members_(std::move(members)), links_(members_[kActual].size()) {}

void Links::find_layers() {
  for (const int side : kSides) {
    std::vector<std::string> keys;
    for (const Member& member : members_[side]) keys.push_back(member.name.key);
    for (size_t number = 0; LayerName & layer : layer_names_of(keys)) {
      layers_[side][layer.template_text()].emplace(layer.number.value_or(0), number);
      members_[side][number++].layer = std::move(layer);
    }
  }
}

Templates Links::templates(const Link& link) const {
  const auto is_alone = [&](int side) { return layers(side, layer(link, side).template_text()).size() == 1; };
  const auto text_of = [&](int side) {
    const bool is_any = is_alone(side) && !is_alone(1 - side) && layer(link, 1 - side).is_in_layer();
    return is_any ? "*" : layer(link, side).template_text();
  };
  return {text_of(kActual), text_of(kExpected)};
}

std::optional<int64_t> Links::offset(const Link& link) const {
  const std::optional<int64_t> actual = layer(link, kActual).number;
  const std::optional<int64_t> expected = layer(link, kExpected).number;
  return actual && expected ? std::optional(*expected - *actual) : std::nullopt;
}

bool Links::has_reported(const std::vector<Link*>& links) const {
  return std::ranges::any_of(links, [&](const Link* link) { return is_reported(*link); });
}

bool Links::is_reported(const Link& link) const {
  const Member& actual = member(link, kActual);
  const Member& expected = member(link, kExpected);
  return !actual.is_skipped && !expected.is_skipped && !(actual.is_left_out && expected.is_left_out);
}

Link* Links::link_of(int side, size_t number) {
  const std::optional<size_t> partner = members_[side][number].partner;
  return partner ? &links_[side == kActual ? number : *partner] : nullptr;
}

std::vector<Link*> Links::all() {
  std::vector<Link*> links;
  for (size_t number = 0; number < links_.size(); ++number) {
    if (!is_free(kActual, number)) links.push_back(&links_[number]);
  }
  return links;
}

Link& Links::join(size_t actual, size_t expected, PairedBy paired_by) {
  const Link link{actual, expected, paired_by};
  for (const int side : kSides) {
    if (const auto earlier = member(link, side).partner) members_[1 - side][*earlier].partner.reset();
  }
  for (const int side : kSides) members_[side][link.member(side)].partner = link.member(1 - side);
  return links_[actual] = link;
}

void Links::join_by_name(size_t actual, size_t expected) {
  Member& own = members_[kActual][actual];
  Member& other = members_[kExpected][expected];
  own.is_left_out = other.is_left_out = !is_reported(join(actual, expected, PairedBy::kName));
  own.name = other.name = own.name.key.empty() ? other.name : own.name;
}

void Links::replace(const std::vector<Link>& links) {
  for (std::vector<Member>& side : members_) {
    for (Member& member : side) member.partner.reset();
  }
  for (const Link& link : links) {
    links_[link.actual] = link;
    for (const int side : kSides) members_[side][link.member(side)].partner = link.member(1 - side);
  }
}

}  // namespace tolera::pairing
