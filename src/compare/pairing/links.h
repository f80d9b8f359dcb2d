// The tensors of both sides while they are being paired. Each goes by its number in its set.
#pragma once

#include <array>

#include "compare/pairing/layouts/layout_search.h"
#include "compare/pairing/pairing.h"
#include "compare/pairing/rules/places.h"
#include "compare/pairing/sides.h"

namespace tolera::pairing {

struct Member {
  const TensorSource* source;
  std::string name;  // renamed, as the report gives it
  Place place{};
  bool is_left_out = false;  // by `only` or `skip`; a partner that `only` takes brings it back
  bool is_skipped = false;
  std::optional<size_t> partner{};
};

// Why two tensors are a pair.
enum class Ground { kName, kValues, kRule, kTie, kMap };

struct Link {
  size_t actual = 0;
  size_t expected = 0;
  Ground ground = Ground::kName;
  std::optional<Fit> fit{};  // if the pairing has already had to find it
  Relayout layout{};
  std::string departure{};
  bool is_disputed = false;  // it departs, and no rule says what would be right

  size_t member(int side) const { return side == kActual ? actual : expected; }
  bool is_sure() const { return ground == Ground::kName || ground == Ground::kValues; }
};

// Tensors whose values leave a choice.
struct Tie {
  std::array<std::vector<size_t>, 2> members;
  bool are_twins = true;  // any choice gives the same verdict
};

class Links {
 public:
  // It starts with the pairs that names give.
  Links(const TensorSet& actual, const TensorSet& expected, const Pairing& by_name, const PairingOptions& options);

  const std::vector<Member>& side(int side) const { return members_[side]; }
  const Member& member(const Link& link, int side) const { return members_[side][link.member(side)]; }
  SourcePair sources(const Link& link) const { return {member(link, kActual).source, member(link, kExpected).source}; }
  bool is_free(int side, size_t number) const { return !members_[side][number].partner; }
  // Null for a tensor that has no partner.
  Link* link_of(int side, size_t number);
  // In the order of the actual side.
  std::vector<Link*> all();

  // Earlier partners of the two become free.
  Link& join(size_t actual, size_t expected, Ground ground);

  // Whether a pair, or a tensor that has no partner, belongs in the report.
  bool is_reported(const Link& link) const;
  bool is_reported(int side, size_t number) const;

 private:
  void join_left_out(const std::array<std::vector<std::string>, 2>& keys);

  std::array<std::vector<Member>, 2> members_;
  std::vector<Link> links_;  // by actual; valid where that has a partner
};

}  // namespace tolera::pairing
