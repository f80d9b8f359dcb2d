// The tensors of both sides while they are being paired. Each goes by its number in its set.
#pragma once

#include <array>
#include <deque>
#include <map>

#include "compare/derive/joined.h"
#include "compare/match/layout_search.h"
#include "compare/pairing/names.h"
#include "compare/pairing/roles.h"
#include "core/layer_names.h"

namespace tolera::pairing {

// Arrays of two are indexed by side.
inline constexpr int kActual = 0;
inline constexpr int kExpected = 1;
inline constexpr int kSides[] = {kActual, kExpected};

// How a whole was put together. Axes count from the end, so they are negative.
struct Assembly {
  std::vector<int64_t> fused_sizes{};  // of Q, K and V, or of gate and up
  int fused_axis = 0;
  int64_t ranks = 1;
  int rank_axis = 0;
  bool is_series = false;  // of experts, say
};

// A stored tensor, or a whole that is joined of such.
struct Member {
  const TensorSource* source;
  Name name;  // renamed, as the report gives it
  bool is_skipped;
  bool is_left_out;  // by `only` or `skip`; a partner that `only` takes brings it back
  LayerName layer{};
  std::optional<size_t> partner{};
  Role role{};
  std::string_view extra_kind{};  // as a tensor's
  std::optional<size_t> whole{};  // of a part, which pairs only through that
  JoinPtr join{};                 // of a whole
  Assembly assembly{};
  std::shared_ptr<const TensorSource> derived{};  // its source, if no set has that
};

// Why two tensors are a pair.
enum class PairedBy { kName, kValues, kRule, kTie, kCopy, kMap };

struct Link {
  size_t actual = 0;
  size_t expected = 0;
  PairedBy paired_by = PairedBy::kName;
  std::optional<FoundLayout> found{};  // if the pairing has already had to find it
  Relayout layout{};
  std::string departure{};
  bool is_disputed = false;   // it departs, and no rule says what would be right
  std::string explanation{};  // the departure, if its values then differ
  bool breaks_gguf_rule = false;

  size_t member(int side) const { return side == kActual ? actual : expected; }
  void dispute(std::string reason) {
    departure = std::move(reason);
    is_disputed = true;
  }
};

using Templates = std::array<std::string, 2>;
using Layers = std::map<int64_t, size_t>;  // the tensors of a template, by their layer numbers

class Links {
 public:
  explicit Links(std::array<std::vector<Member>, 2> members);
  // These give each member what pairing by name does not need. Layers must be found again after members are added.
  void find_layers();
  void find_roles();

  // A member for a join of stored tensors. It is not added yet.
  Member whole_of(int side, const JoinPtr& join, std::string name, Role role = {}, Assembly assembly = {}) const;
  // If it has parts, they lose their partners. Returns its number.
  size_t add(int side, Member whole);
  // Of a whole, or of a stored tensor alone.
  JoinPtr join_of(int side, size_t number) const;
  void substitute(int side, size_t number, TensorSource source);
  void mark_extra(int side, size_t number, std::string_view kind) { members_[side][number].extra_kind = kind; }

  const std::vector<Member>& side(int side) const { return members_[side]; }
  const Member& member(const Link& link, int side) const { return members_[side][link.member(side)]; }
  const LayerName& layer(const Link& link, int side) const { return member(link, side).layer; }
  std::string name(const Link& link, int side) const { return member(link, side).name.text(); }
  SourcePair sources(const Link& link) const { return {member(link, kActual).source, member(link, kExpected).source}; }
  const Layers& layers(int side, const std::string& template_text) const { return layers_[side].at(template_text); }
  // A name that is like no other, facing one that is in a layer, counts as "*".
  Templates templates(const Link& link) const;
  // Expected's layer number less actual's, if both have one.
  std::optional<int64_t> offset(const Link& link) const;
  bool is_free(int side, size_t number) const {
    return !members_[side][number].partner && !members_[side][number].whole;
  }
  bool is_reported(const Link& link) const;
  bool has_reported(const std::vector<Link*>& links) const;
  // Null for a tensor that has no partner.
  Link* link_of(int side, size_t number);
  // In the order of the actual side, and then the further links of its tensors.
  std::vector<Link*> all();

  // Earlier partners of the two become free.
  Link& join(size_t actual, size_t expected, PairedBy paired_by);
  // From then on the two have one name, and are left out together.
  void join_by_name(size_t actual, size_t expected);
  // Earlier partners stay, as a tied tensor's do. After this, no link may be changed by `join` or `unlink`.
  void join_also(const Link& link);
  void unlink(int side, size_t number);

 private:
  std::array<std::vector<Member>, 2> members_;
  std::vector<Link> links_;  // by actual; valid where that has a partner
  std::deque<Link> further_links_;
  std::array<std::map<std::string, Layers>, 2> layers_;
};

}  // namespace tolera::pairing
