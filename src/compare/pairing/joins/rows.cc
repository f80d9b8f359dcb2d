#include "compare/pairing/joins/rows.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "compare/pairing/joins/join_text.h"
#include "core/encoding.h"

namespace tolera::pairing {
namespace {

constexpr size_t kMostPartsNamed = 8;

std::string dotted(std::vector<std::string> steps) {
  std::erase(steps, "");
  return fmt::to_string(fmt::join(steps, "."));
}

// As in NumPy: "[3, 0:24]". Empty for the whole.
std::string index_text(const Piece& piece, const Dims& shape) {
  std::vector<std::string> items;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int64_t begin = piece.place.origin[axis], size = piece.place.extent[axis];
    const bool is_dropped = axis < shape.size() - piece.leaf->shape.size();
    items.push_back(is_dropped            ? fmt::to_string(begin)
                    : size == shape[axis] ? ":"
                                          : fmt::format("{}:{}", begin, begin + size));
  }
  while (!items.empty() && items.back() == ":") items.pop_back();
  return items.empty() ? "" : fmt::format("[{}]", fmt::join(items, ", "));
}

// What the encoding of a tensor's coarsest part adds.
double encoding_error_of(const std::vector<Piece>& pieces) {
  double error = 0;
  for (const Piece& piece : pieces) {
    if (const auto& encoding = piece.leaf->tensor->encoding) error = std::max(error, encoding->typical_error);
  }
  return error;
}

Pair pair_named(const Link& link, std::string actual, std::string expected, size_t place_in_expected) {
  return {.name = actual.empty() ? expected : std::move(actual),
          .partner = link.paired_by == PairedBy::kName ? std::nullopt : std::optional(std::move(expected)),
          .departure = link.departure,
          .is_disputed = link.is_disputed,
          .explanation = link.explanation,
          .breaks_gguf_rule = link.breaks_gguf_rule,
          .place_in_expected = place_in_expected};
}

// `stored` is the link itself, or two of the copies that it links.
void add_plain_row(const Links& links, const Link& link, const Link& stored, std::vector<Row>& rows, Pairing& pairing) {
  if (!links.is_reported(stored)) {
    ++pairing.skipped;
    return;
  }
  Pair pair = pair_named(link, links.name(stored, kActual), links.name(stored, kExpected), stored.expected);
  pair.actual = links.sources(stored).actual;
  pair.expected = links.sources(stored).expected;
  pair.layout = link.layout;
  rows.push_back({stored.actual, std::move(pair)});
}

class RowMaker {
 public:
  RowMaker(const Links& links, const Link& link, std::array<JoinPtr, 2> joins, Pairing& pairing)
      : links_(links), link_(link), joins_(std::move(joins)), pairing_(pairing) {
    for (const int side : kSides) pieces_[side] = pieces_of(*joins_[side]);
  }

  void add_to(std::vector<Row>& rows) {
    int side = kActual;
    std::vector<TensorSource> slices = slices_for(kActual);
    // Where no one encoding or dtype describes a slice of expected, each of its stored tensors is judged by its own.
    if (fits() && has_lost_precision(slices)) slices = slices_for(side = kExpected);
    const std::string others = names_of(pieces_[1 - side], 1 - side);
    const std::string steps = dotted({steps_of(*joins_[kExpected]), link_.layout.text()});
    for (size_t i = 0; i < slices.size(); ++i) {
      const Piece& piece = pieces_[side][i];
      const std::string own = names_of({piece}, side);
      Pair pair = pair_named(link_, side == kActual ? own : others, side == kActual ? others : own,
                             pieces_[kExpected][0].leaf->number);
      pair.actual = pair.expected = piece.leaf->tensor;
      (side == kActual ? pair.expected : pair.actual) =
          pairing_.derived.emplace_back(std::make_shared<const TensorSource>(std::move(slices[i]))).get();
      pair.derivation = side == kActual ? steps + index_text(piece, joins_[kActual]->shape) : steps;
      add(std::move(pair), side, piece, rows);
    }
  }

 private:
  bool fits() const { return link_.layout.shape_after(joins_[kExpected]->shape) == joins_[kActual]->shape; }
  const Member& member_of(const Piece& piece, int side) const { return links_.side(side)[piece.leaf->number]; }

  std::string names_of(const std::vector<Piece>& pieces, int side) const {
    const auto name = [&](size_t i) { return member_of(pieces[i], side).name.text(); };
    if (pieces.size() > kMostPartsNamed) {
      return fmt::format("{} + {} + ... + {}", name(0), name(1), name(pieces.size() - 1));
    }
    std::string text = name(0);
    for (size_t i = 1; i < pieces.size(); ++i) text += " + " + name(i);
    return text;
  }

  // For each piece of a side, what the other side has in its place.
  std::vector<TensorSource> slices_for(int side) const {
    const TensorSource other = joined(joins_[1 - side]);
    if (!fits()) return std::vector(pieces_[side].size(), other);
    const Relayout layout = side == kActual ? link_.layout : link_.layout.undoing(joins_[kExpected]->shape);
    TensorSource moved = relaid(other, layout);
    moved.encoding = encoding_after(other, layout);
    moved.notes = other.notes;
    std::vector<TensorSource> slices;
    for (const Piece& piece : pieces_[side]) slices.push_back(sliced(moved, piece.place, piece.leaf->shape));
    return slices;
  }

  bool has_lost_precision(const std::vector<TensorSource>& slices) const {
    const double of_actual = encoding_error_of(pieces_[kActual]), of_expected = encoding_error_of(pieces_[kExpected]);
    const auto is_plain = [](const TensorSource& slice) { return !slice.encoding; };
    if (of_expected > of_actual && std::ranges::any_of(slices, is_plain)) return true;
    return of_actual == 0 && slices.front().dtype != first_part_of(*joins_[kExpected]).dtype;
  }

  void add(Pair pair, int side, const Piece& piece, std::vector<Row>& rows) {
    const Member& own = member_of(piece, side);
    const Member& other = links_.member(link_, 1 - side);
    const auto is_skipped = [&](const Piece& each) { return member_of(each, 1 - side).is_skipped; };
    if (own.is_skipped || std::ranges::any_of(pieces_[1 - side], is_skipped) ||
        (own.is_left_out && other.is_left_out)) {
      ++pairing_.skipped;
    } else {
      rows.push_back({(side == kActual ? piece : pieces_[kActual][0]).leaf->number, std::move(pair)});
    }
  }

  const Links& links_;
  const Link& link_;
  std::array<JoinPtr, 2> joins_;
  std::array<std::vector<Piece>, 2> pieces_;
  Pairing& pairing_;
};

}  // namespace

std::string steps_of(const Links& links, const Link& link) {
  const JoinPtr& actual = links.member(link, kActual).join;
  const JoinPtr& expected = links.member(link, kExpected).join;
  std::vector<std::string> steps{expected ? steps_of(*expected) : "", link.layout.text()};
  for (const Join* own = actual.get(); own != nullptr && !steps_of(*own).empty(); own = own->parts.front().get()) {
    steps.push_back(own->kind == Join::Kind::kStack ? "unstack()" : fmt::format("split({})", own->axis));
  }
  return dotted(std::move(steps));
}

void add_rows(const Links& links, const Link& link, std::vector<Row>& rows, Pairing& pairing) {
  if (!links.member(link, kActual).join && !links.member(link, kExpected).join)
    return add_plain_row(links, link, link, rows, pairing);
  std::array<std::vector<JoinPtr>, 2> copies;
  for (const int side : kSides) {
    const JoinPtr join = links.join_of(side, link.member(side));
    copies[side] = join->kind == Join::Kind::kCopies ? join->parts : std::vector{join};
  }
  const auto& [actual, expected] = copies;
  for (size_t i = 0; i < std::max(actual.size(), expected.size()); ++i) {
    const JoinPtr &own = actual[i % actual.size()], &other = expected[i % expected.size()];
    if (own->tensor != nullptr && other->tensor != nullptr) {
      add_plain_row(links, link, {own->number, other->number}, rows, pairing);
    } else {
      RowMaker(links, link, {own, other}, pairing).add_to(rows);
    }
  }
}

}  // namespace tolera::pairing
