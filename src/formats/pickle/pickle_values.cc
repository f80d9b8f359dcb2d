#include "formats/pickle/pickle_values.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/limits.h"
#include "formats/pickle/pickle_members.h"
#include "formats/pickle/pickle_trail.h"
#include "formats/pickle/value_digests.h"
#include "formats/settings/values.h"

namespace tolera::formats {
namespace {

using Value = PickleValue;
using Kind = PickleValue::Kind;

constexpr size_t kLargestOpened = 1000;        // a larger container is a table, such as a vocabulary, and is one value
constexpr int64_t kMostItemsRead = 4'000'000;  // however often containers are shared
constexpr std::string_view kClassesOfObjects = "the classes of objects";

class Collector {
 public:
  Collector(const Pickle& pickle, const std::vector<bool>& holders, const PickleScope& scope)
      : pickle_(pickle),
        holders_(holders),
        digests_(pickle),
        trail_(holders.size()),
        room_(std::min(kMaxValues, pickle.size())),
        name_(scope.prefix),
        extra_kind_(scope.kind_of_values),
        keys_(scope.prefix.empty() ? 0 : 1) {}

  std::vector<OtherValue> collect() && {
    walk(pickle_.root(), 0);
    if (rest_digest_)
      values_.push_back({"(further values)", OtherValue::Type::kSetting, R"("many values")", *rest_digest_});
    return std::move(values_);
  }

 private:
  bool holds(Value value) const { return value.is_node() && holders_[value.number]; }

  void walk(Value value, int depth) {
    if (!value.is_node()) return add_whole(value);
    if (depth > kMaxNesting) return;
    if (trail_.is_spent(value)) return add_reference(value);
    trail_.enter(value, [&] { walk_node(value, depth); });
    if (trail_.is_spent(value)) first_names_[value.number] = name_;
  }

  void walk_node(Value value, int depth) {
    const PickleNode& node = pickle_.node(value);
    const std::vector<Value>& items = node.items;
    const bool is_list = value.kind == Kind::kList || value.kind == Kind::kTuple;
    if (is_mapping(pickle_, value)) {
      // A Counter keeps its items in its arguments.
      const bool is_plain = value.kind == Kind::kDict || !items.empty();
      if (!holds(value) && !(is_plain && may_open(items.size() / 2))) return add_whole(value);
      for (size_t i = 0; i + 1 < items.size(); i += 2) walk_entry(items[i], items[i + 1], depth);
    } else if (is_list && (holds(value) || (may_open(items.size()) && !digests_.is_uniform(items)))) {
      if (!holds(value)) add(text_value(name_, fmt::format("a list of {} items", items.size())));
      for (int64_t i = 0; i < std::ssize(items); ++i) walk_entry({Kind::kInteger, 0, i}, items[i], depth);
    } else if (depth < kMaxObjectNesting &&
               (holds(value) ? has_members(pickle_, holders_, value) : may_open_object(node))) {
      add_class(value);
      for (const PickleMember& member : members_of(pickle_, holders_, value)) walk_member(member, depth);
    } else if (!holds(value)) {
      add_whole(value);
    }
  }

  bool may_read(size_t items) { return (items_left_ -= static_cast<int64_t>(items)) >= 0; }
  bool may_open(size_t items) { return room_ > 0 && items <= kLargestOpened && may_read(items); }

  bool may_open_object(const PickleNode& object) {
    if (object.state.kind != Kind::kDict || !may_open(pickle_.node(object.state).items.size() / 2)) return false;
    // Finding its members reads the tables of a module too.
    const auto size_of_part = [&](Value part) { return part.is_node() ? pickle_.node(part).items.size() : 0; };
    size_t items = object.items.size() + size_of_part(object.arguments);
    for (const Value part : pickle_.node(object.state).items) items += size_of_part(part);
    return may_read(items);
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

  void walk_entry(Value key, Value value, int depth) {
    const size_t parent_size = name_.size();
    if (keys_++ > 0) name_ += '.';
    if (!holds(value)) --room_;
    if (room_ >= 0) append_key(key);
    name_.resize(std::min(name_.size(), kMaxSettingNameBytes));
    walk(value, depth + 1);
    --keys_;
    name_.resize(parent_size);
  }

  void append_key(Value key) {
    const bool is_text = key.kind == Kind::kText || key.kind == Kind::kBytes;
    const bool is_small = !key.is_node() || may_read(pickle_.node(key).items.size());
    name_ += is_text ? std::string(pickle_.text(key).substr(0, kMaxSettingNameBytes))
                     : digests_.value_of(key, is_small).json;
  }

  void add_whole(Value value) {
    if (room_ < 0) return add_to_rest(digests_.of(value));
    OtherValue whole = digests_.value_of(value, !value.is_node() || may_read(pickle_.node(value).items.size()));
    // The attributes of a module say what it computes.
    if (whole.type == OtherValue::Type::kRemark && extra_kind_ == kOutsideStateDict)
      whole.type = OtherValue::Type::kSetting;
    add(std::move(whole));
  }

  // What a module without weights, or one of PyTorch's own, computes is told by its class. Others are named by their
  // authors.
  void add_class(Value object) {
    const std::string name = pickle_.callee_name(object);
    if (holds(object) && !name.starts_with("torch.nn.")) return;
    OtherValue value = text_value("", name.substr(name.rfind('.') + 1));
    const bool is_module = attribute_of(pickle_, object, "_modules").has_value();
    if (!is_module) value.type = OtherValue::Type::kRemark;
    value.extra_kind = kClassesOfObjects;
    add(std::move(value));
  }

  // Its tensors are listed under its first name only, so the sides must agree on which object this is.
  void add_reference(Value object) {
    add(text_value("", fmt::format("the same object as '{}'", first_names_[object.number])));
  }

  void add(OtherValue value) {
    if (room_ < 0 || std::ssize(values_) >= kMaxValues) return add_to_rest(value.digest);
    value.name = name_;
    if (value.extra_kind.empty()) value.extra_kind = extra_kind_;
    values_.push_back(std::move(value));
  }

  void add_to_rest(uint64_t digest) { rest_digest_ = combine_digests(rest_digest_.value_or(0), digest); }

  const Pickle& pickle_;
  const std::vector<bool>& holders_;
  ValueDigests digests_;
  PickleTrail trail_;
  int64_t room_;  // shared dicts cannot unfold to more values than the pickle has bytes
  int64_t items_left_ = kMostItemsRead;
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
