#include "compare/pairing/rules/pair_templates.h"

namespace tolera::pairing {

PairTemplates::PairTemplates(const Links& links) : links_(links) {
  for (const int side : kSides) {
    for (const Member& member : links.side(side)) ++counts_[side][member.place.template_text()];
  }
}

std::array<std::string, 2> PairTemplates::of(const Link& link) const {
  std::array<std::string, 2> templates;
  std::array<bool, 2> is_alone{};
  for (const int side : kSides) {
    templates[side] = links_.member(link, side).place.template_text();
    is_alone[side] = counts_[side].at(templates[side]) == 1;
  }
  for (const int side : kSides) {
    if (is_alone[side] && !is_alone[1 - side] && links_.member(link, 1 - side).place.is_in_layer())
      templates[side] = std::string(1, '*');
  }
  return templates;
}

}  // namespace tolera::pairing
