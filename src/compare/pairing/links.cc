#include "compare/pairing/links.h"

#include <algorithm>
#include <unordered_map>

#include "core/encoding.h"

namespace tolera::pairing {

Links::Links(std::array<std::vector<Member>, 2> members)
    : members_(std::move(members)), links_(members_[kActual].size()) {}

void Links::find_layers() {
  for (const int side : kSides) {
    std::vector<size_t> numbers;
    std::vector<std::string> keys;
    for (size_t number = 0; number < members_[side].size(); ++number) {
      if (members_[side][number].whole && !members_[side][number].partner) continue;
      numbers.push_back(number);
      keys.push_back(members_[side][number].name.key);
    }
    layers_[side].clear();
    for (size_t i = 0; LayerName & layer : layer_names_of(keys)) {
      layers_[side][layer.template_text()].emplace(layer.number.value_or(0), numbers[i]);
      members_[side][numbers[i++]].layer = std::move(layer);
    }
  }
}

void Links::find_roles() {
  for (std::vector<Member>& members : members_) {
    std::unordered_map<std::string_view, const Dims*> shapes;
    const auto shape_of = [&](const std::string& name) {
      if (shapes.empty()) {
        for (const Member& member : members) shapes.emplace(member.name.key, &member.source->shape);
      }
      const auto found = shapes.find(name);
      return found == shapes.end() ? nullptr : found->second;
    };
    for (Member& member : members) member.role = role_of(member.name.key, shape_of);
  }
}

Member Links::whole_of(int side, const JoinPtr& join, std::string name, Role role, Assembly assembly) const {
  if (join->kind == Join::Kind::kTensor) return members_[side][join->number];
  TensorSource source = joined(join);
  Member whole{.source = nullptr,
               .name = {std::move(name)},
               .is_skipped = true,
               .is_left_out = true,
               .role = std::move(role),
               .join = join,
               .assembly = std::move(assembly)};
  for (const Piece& piece : pieces_of(*join)) {
    const Member& part = members_[side][piece.leaf->number];
    whole.is_skipped = whole.is_skipped && part.is_skipped;
    whole.is_left_out = whole.is_left_out && part.is_left_out;
    // The search needs only the size of the noise. Rows of the report get their encodings from the parts.
    const std::shared_ptr<const Encoding>& encoding = part.source->encoding;
    if (encoding && (!source.encoding || encoding->typical_error > source.encoding->typical_error))
      source.encoding = encoding;
  }
  whole.derived = std::make_shared<const TensorSource>(std::move(source));
  whole.source = whole.derived.get();
  return whole;
}

size_t Links::add(int side, Member whole) {
  const size_t number = members_[side].size();
  for (const Piece& piece : whole.join ? pieces_of(*whole.join) : std::vector<Piece>()) {
    unlink(side, piece.leaf->number);
    members_[side][piece.leaf->number].whole = number;
  }
  members_[side].push_back(std::move(whole));
  links_.resize(members_[kActual].size());
  return number;
}

JoinPtr Links::join_of(int side, size_t number) const {
  const Member& member = members_[side][number];
  return member.join ? member.join : Join::of(*member.source, number);
}

void Links::substitute(int side, size_t number, TensorSource source) {
  Member& member = members_[side][number];
  member.derived = std::make_shared<const TensorSource>(std::move(source));
  member.source = member.derived.get();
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
    if (members_[kActual][number].partner) links.push_back(&links_[number]);
  }
  for (Link& link : further_links_) links.push_back(&link);
  return links;
}

Link& Links::join(size_t actual, size_t expected, PairedBy paired_by) {
  const Link link{actual, expected, paired_by};
  for (const int side : kSides) unlink(side, link.member(side));
  for (const int side : kSides) members_[side][link.member(side)].partner = link.member(1 - side);
  return links_[actual] = link;
}

void Links::join_by_name(size_t actual, size_t expected) {
  Member& own = members_[kActual][actual];
  Member& other = members_[kExpected][expected];
  own.is_left_out = other.is_left_out = !is_reported(join(actual, expected, PairedBy::kName));
  own.name = other.name = own.name.key.empty() ? other.name : own.name;
}

void Links::join_also(const Link& link) {
  (member(link, kActual).partner ? further_links_.emplace_back() : links_[link.actual]) = link;
  for (const int side : kSides) {
    std::optional<size_t>& partner = members_[side][link.member(side)].partner;
    partner = partner.value_or(link.member(1 - side));
  }
}

void Links::unlink(int side, size_t number) {
  if (const auto earlier = std::exchange(members_[side][number].partner, std::nullopt))
    members_[1 - side][*earlier].partner.reset();
}

}  // namespace tolera::pairing
