#include "formats/pickle/pickle_values.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/limits.h"
#include "formats/pickle/pickle_members.h"
#include "formats/pickle/pickle_trail.h"
#include "formats/pickle/value_digests.h"

namespace tolera::formats {
namespace {

using Value = PickleValue;
using Kind = PickleValue::Kind;

constexpr int64_t kMostValues = 100'000;   // the rest count as one
constexpr size_t kLargestOpenDict = 1000;  // a larger one is a table, such as a vocabulary, and counts as one value
constexpr size_t kLongestName = 1000;
// Paddle adds this table of generated names to every state dict.
constexpr std::string_view kPaddleNames = "StructuredToParameterName@@";

class Collector {
 public:
  Collector(const Pickle& pickle, const std::vector<bool>& holders, const PickleScope& scope)
      : pickle_(pickle),
        holders_(holders),
        digests_(pickle),
        trail_(holders.size()),
        room_(std::min(kMostValues, pickle.size())),
        name_(scope.prefix),
        extra_kind_(scope.kind_of_values),
        keys_(scope.prefix.empty() ? 0 : 1) {}

  std::vector<OtherValue> collect() && {
    walk(pickle_.root(), 0);
    if (rest_digest_) values_.push_back({"(further values)", "many values", *rest_digest_});
    return std::move(values_);
  }

 private:
  bool holds(Value value) const { return value.is_node() && holders_[value.number]; }

  void walk(Value value, int depth) {
    if (!value.is_node()) return add(value);
    if (depth > kMaxNesting) return;
    if (trail_.is_spent(value)) return add_reference(value);
    trail_.enter(value, [&] { walk_node(value, depth); });
    if (trail_.is_spent(value)) first_names_[value.number] = name_;
  }

  void walk_node(Value value, int depth) {
    const std::vector<Value>& items = pickle_.node(value).items;
    if (is_mapping(pickle_, value) && (holds(value) || is_worth_opening(pickle_.node(value)))) {
      for (size_t i = 0; i + 1 < items.size(); i += 2) walk_entry(items[i], items[i + 1], depth);
    } else if (!holds(value)) {
      add(value);
    } else if (value.kind == Kind::kList || value.kind == Kind::kTuple) {
      for (int64_t i = 0; i < std::ssize(items); ++i) walk_entry({Kind::kInteger, 0, i}, items[i], depth);
    } else if (has_members(pickle_, holders_, value) && depth < kMaxObjectNesting) {
      for (const PickleMember& member : members_of(pickle_, holders_, value)) walk_member(member, depth);
    }
  }

  void walk_member(const PickleMember& member, int depth) {
    const std::string_view outer_kind = extra_kind_;
    if (member.is_outside_state_dict && outer_kind.empty()) extra_kind_ = kOutsideStateDict;
    if (member.key) {
      walk_entry(*member.key, member.value, depth);
    } else {
      walk(member.value, depth + 1);
    }
    extra_kind_ = outer_kind;
  }

  // A Counter keeps its items in its arguments.
  bool is_worth_opening(const PickleNode& mapping) const {
    return room_ > 0 && !mapping.items.empty() && mapping.items.size() <= 2 * kLargestOpenDict;
  }

  void walk_entry(Value key, Value value, int depth) {
    const size_t parent_size = name_.size();
    if (keys_++ > 0) name_ += '.';
    if (!holds(value)) --room_;
    if (room_ >= 0) append_key(key);
    name_.resize(std::min(name_.size(), kLongestName));
    walk(value, depth + 1);
    --keys_;
    name_.resize(parent_size);
  }

  void append_key(Value key) {
    const bool is_text = key.kind == Kind::kText || key.kind == Kind::kBytes;
    name_ += is_text ? std::string(pickle_.text(key).substr(0, kLongestName)) : digests_.shown(key);
  }

  void add(Value value) { add(room_ >= 0 ? digests_.shown(value) : "", digests_.of(value)); }

  // Its tensors are listed under its first name only, so the sides must agree on which object this is.
  void add_reference(Value object) {
    const std::string& first_name = first_names_[object.number];
    add(fmt::format("the same object as '{}'", first_name), std::hash<std::string>()(first_name));
  }

  void add(std::string shown, uint64_t digest) {
    const bool is_paddle_name = name_.starts_with(kPaddleNames);
    if (room_ >= 0) {
      values_.push_back({name_, std::move(shown), digest, is_paddle_name ? kPaddleNames : extra_kind_});
    } else {
      rest_digest_ = combine_digests(rest_digest_.value_or(0), digest);
    }
  }

  const Pickle& pickle_;
  const std::vector<bool>& holders_;
  ValueDigests digests_;
  PickleTrail trail_;
  int64_t room_;  // shared dicts cannot unfold to more values than the pickle has bytes
  std::string name_;
  std::string_view extra_kind_;
  int keys_;
  std::unordered_map<int64_t, std::string> first_names_;
  std::vector<OtherValue> values_;
  std::optional<uint64_t> rest_digest_;
};

}  // namespace

std::vector<OtherValue> other_values_of(const Pickle& pickle, const std::vector<bool>& holders,
                                        const PickleScope& scope) {
  return Collector(pickle, holders, scope).collect();
}

}  // namespace tolera::formats
