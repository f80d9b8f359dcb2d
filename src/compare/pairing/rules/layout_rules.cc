#include "compare/pairing/rules/rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "compare/pairing/joins/join_text.h"
#include "compare/pairing/rules/conventions.h"
#include "core/layout.h"

namespace tolera::pairing {
namespace {

// The layouts that most tensors of a template were found in are tried on all of them.
constexpr size_t kMostLayoutsTried = 3;
constexpr size_t kShownLayoutBytes = 72;

std::string described(const Relayout& layout) {
  if (layout.empty()) return "as it is stored";
  const std::string text = layout.text();
  return "after " + (text.size() > kShownLayoutBytes ? text.substr(0, kShownLayoutBytes) + "..." : text);
}

std::vector<Relayout> commonest_layouts(const std::vector<Link*>& voters) {
  std::map<std::string, std::pair<int64_t, const Relayout*>> tally;
  for (const Link* link : voters) {
    auto& [votes, layout] = tally[link->found->layout.text()];
    ++votes;
    layout = &link->found->layout;
  }
  std::vector<Relayout> layouts;
  while (!tally.empty() && layouts.size() < kMostLayoutsTried) {
    const auto winner = std::ranges::max_element(tally, {}, [](const auto& entry) { return entry.second.first; });
    layouts.push_back(*winner->second.second);
    tally.erase(winner);
  }
  return layouts;
}

void choose_layout(const Links& links, const std::vector<Link*>& family) {
  std::vector<Link*> voters = family;  // in some layout they are alike
  std::erase_if(voters, [](const Link* link) { return !link->found; });
  if (voters.empty()) return;
  for (const Relayout& layout : commonest_layouts(voters)) {
    std::vector<Link*> against = voters;
    std::erase_if(against, [&](const Link* link) { return fits_as_well(links.sources(*link), layout, *link->found); });
    if (2 * against.size() >= voters.size()) continue;
    for (Link* link : family) {
      const SourcePair pair = links.sources(*link);
      if (layout.shape_after(pair.expected->shape) == pair.actual->shape) link->layout = layout;
    }
    for (Link* link : against) {
      if (!link->departure.empty()) continue;
      link->departure = fmt::format("it agrees {}, but in the other layers this tensor agrees {}",
                                    described(link->found->layout), described(layout));
    }
    return;
  }
  for (Link* link : voters) {
    link->layout = link->found->layout;
    link->dispute(
        fmt::format("it agrees {}, but no layout of this tensor is shared by most layers", described(link->layout)));
  }
}

// The links of one template, with the same two shapes.
struct Family {
  std::vector<Link*> links;
  Conventions conventions;
  bool joins_vote;  // of the family before it, from which it differs only in the shape of actual

  bool allows(const Relayout& layout) const {
    return std::ranges::count(conventions.layouts, layout.text(), &Relayout::text) > 0;
  }
};

Model with_width(Model model, Links& links) {
  for (const Link* link : links.all()) {
    const Dims& shape = links.sources(*link).actual->shape;
    const auto is_qkv = [&](int side) { return links.member(*link, side).role.letters == "qkv"; };
    if (shape.size() == 2 && std::ranges::any_of(kSides, is_qkv)) model.width = std::ranges::min(shape);
  }
  return model;
}

std::vector<Family> families_of(Links& links, const Model& model) {
  using Shape = std::vector<int64_t>;
  std::map<std::pair<std::pair<Templates, Shape>, Shape>, std::vector<Link*>> groups;
  for (Link* link : links.all()) {
    // Raw data has no layout but its partner's, and what is skipped need not be readable.
    const auto is_unknown = [&](int side) {
      const Member& member = links.member(*link, side);
      return member.is_skipped || member.source->shapeless || member.source->is_faulty();
    };
    if (std::ranges::any_of(kSides, is_unknown)) continue;
    const Dims &from = links.sources(*link).expected->shape, &to = links.sources(*link).actual->shape;
    groups[{{links.templates(*link), {from.begin(), from.end()}}, {to.begin(), to.end()}}].push_back(link);
  }
  std::vector<Family> families;
  for (auto begin = groups.begin(), end = begin; begin != groups.end(); begin = end) {
    bool is_reported = false;
    for (; end != groups.end() && end->first.first == begin->first.first; ++end) {
      is_reported = is_reported || links.has_reported(end->second);
    }
    for (auto own = begin; is_reported && own != end; ++own) {
      families.push_back({own->second, conventions_of(links, *own->second.front(), model), own != begin});
    }
  }
  return families;
}

void search_layouts(const Links& links, const std::vector<Family>& families) {
  std::vector<Link*> unknown;
  std::vector<SourcePair> pairs;
  for (const Family& family : families) {
    for (Link* link : family.links) {
      // A convention may fit as well as what was found, under another text.
      const bool has_orders = std::ranges::any_of(family.conventions.layouts, &Relayout::reorders);
      const bool may_tie = link->found && (has_orders || link->found->layout.empty());
      if (link->found && (!may_tie || family.allows(link->found->layout))) continue;
      unknown.push_back(link);
      pairs.push_back(links.sources(*link));
      pairs.back().likely = family.conventions.layouts;
    }
  }
  for (size_t i = 0; std::optional<FoundLayout> & found : find_layouts(pairs)) unknown[i++]->found = std::move(found);
}

// Shapes do not tell whether such a matrix, or one that is joined of such, is meant to be transposed.
bool is_square(const Member& member) {
  const auto has_equal_ends = [](const Dims& shape) { return shape.size() > 1 && shape.back() == shape.end()[-2]; };
  return has_equal_ends(member.source->shape) || (member.join && has_equal_ends(first_part_of(*member.join).shape));
}

// Which of "as it is stored" and "transposed" some matrices show.
using Sightings = std::array<bool, 2>;

// Where the other matrices of the layers are all transposed, or none is, the square ones must be so too; but an ONNX
// graph has operators of both kinds. One that has kept its name is transposed only if some other matrix is.
void hold_squares_to_others(const Links& links, const Model& model, std::vector<Family>& families) {
  const bool has_graph = std::ranges::count(model.formats, Model::Format::kOnnx) > 0;
  std::map<size_t, Sightings> in_layers;  // by the number of axes
  bool has_any_transposed = false;
  const auto axes_in_layer = [&](const Link& link) -> size_t {
    const auto has_layer = [&](int side) { return is_inside_layer(links.member(link, side).name.key); };
    return has_graph || !std::ranges::all_of(kSides, has_layer) ? 0
                                                                : long_axes(links.sources(link).actual->shape).size();
  };
  std::vector<Family*> squares;
  for (Family& family : families) {
    const Link& first = *family.links.front();
    if (std::ranges::any_of(kSides, [&](int side) { return is_square(links.member(first, side)); })) {
      squares.push_back(&family);
      continue;
    }
    const size_t axes = axes_in_layer(first);
    for (const Link* link : family.links) {
      if (!link->found || !family.allows(link->found->layout)) continue;
      const bool is_transposed = transposes(link->found->layout);
      has_any_transposed = has_any_transposed || is_transposed;
      if (axes >= 2) in_layers[axes][is_transposed ? 1 : 0] = true;
    }
  }
  for (Family* family : squares) {
    const Link& first = *family->links.front();
    Sightings seen = in_layers[axes_in_layer(first)];
    const bool is_alone = first.paired_by == PairedBy::kName && !has_any_transposed;
    if (is_alone) seen[0] = true;
    const auto departs = [&](const Relayout& own) { return transposes(own) != seen[1]; };
    const auto is_misplaced = [&](const Link* link) { return link->found && departs(link->found->layout); };
    if (seen[0] == seen[1] || std::ranges::none_of(family->links, is_misplaced)) continue;
    family->conventions.rule =
        seen[0] ? "no matrix of another shape is transposed" : "the matrices that are not square are transposed";
    std::erase_if(family->conventions.layouts, departs);
  }
}

std::string why_no_convention(const Links& links, const Link& link, const Relayout& layout, const Family& family) {
  std::string parts = order_of_parts(links, link, layout);
  if (!parts.empty()) return parts;
  const std::string& rule = family.conventions.rule;
  const std::string seen = layout.empty() ? "its values were not reordered" : "it agrees only " + described(layout);
  return fmt::format("{}, {}", seen, rule.empty() ? "which is not a known convention" : "but " + rule);
}

// What agrees only in another layout is compared in the nearest convention, so that the diagnosis can show the order.
void choose_convention(const Links& links, const Family& family) {
  const std::vector<Relayout>& usual = family.conventions.layouts;
  for (Link* link : family.links) {
    const bool is_transposed = link->found && transposes(link->found->layout);
    const auto nearest = std::ranges::find(usual, is_transposed, transposes);
    if (!usual.empty()) link->layout = nearest != usual.end() ? *nearest : usual.front();
    if (!link->found || family.allows(link->found->layout)) continue;
    link->breaks_gguf_rule = family.conventions.is_of_gguf;
    // Between namesakes, the diagnosis says it all.
    if (link->paired_by != PairedBy::kName || !link->layout.empty())
      link->explanation = why_no_convention(links, *link, link->found->layout, family);
    link->found.reset();
  }
}

void vote(const Links& links, const std::vector<Family>& families) {
  std::vector<std::vector<Link*>> votes;
  for (const Family& family : families) {
    if (!family.joins_vote) votes.emplace_back();
    votes.back().insert(votes.back().end(), family.links.begin(), family.links.end());
  }
  for (const std::vector<Link*>& own : votes) choose_layout(links, own);
}

std::optional<Caveat> check_any_layouts(const Links& links, const std::vector<Family>& families) {
  std::optional<Caveat> caveat;
  int64_t count = 0;
  for (const Family& family : families) {
    for (Link* link : family.links) {
      if (link->layout.is_arbitrary() && link->departure.empty())
        link->dispute("it agrees only with an axis in an order that follows no rule");
      if (!link->found || !link->departure.empty() || !links.is_reported(*link) || family.allows(link->layout))
        continue;
      if (count++ > 0) continue;
      const std::string name = links.name(*link, kActual);
      caveat = {"layout", fmt::format("it was not checked that the layout{} is meant: {}",
                                      name.empty() ? "" : fmt::format(" of '{}'", name),
                                      why_no_convention(links, *link, link->layout, family))};
    }
  }
  if (count > 1) caveat->text += fmt::format("; {} more follow no known convention", count - 1);
  return caveat;
}

}  // namespace

std::optional<Caveat> choose_layouts(Links& links, const Model& model, bool any_layout) {
  std::vector<Family> families = families_of(links, with_width(model, links));
  search_layouts(links, families);
  hold_squares_to_others(links, model, families);
  if (!any_layout) {
    for (const Family& family : families) choose_convention(links, family);
  }
  vote(links, families);
  return any_layout ? check_any_layouts(links, families) : std::nullopt;
}

}  // namespace tolera::pairing
