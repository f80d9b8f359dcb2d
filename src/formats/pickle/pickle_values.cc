#include "formats/pickle/pickle_values.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/limits.h"
#include "formats/pickle/pickle_names.h"
#include "formats/pickle/value_digests.h"

namespace tolera::formats {
namespace {

using Value = PickleValue;
using Kind = PickleValue::Kind;

constexpr int64_t kMostValues = 100'000;   // the rest count as one
constexpr size_t kLargestOpenDict = 1000;  // a larger one is a table, such as a vocabulary, and counts as one value
constexpr size_t kLongestName = 1000;

class Collector {
 public:
  Collector(const Pickle& pickle, const std::vector<bool>& holders)
      : pickle_(pickle),
        holders_(holders),
        digests_(pickle),
        open_(holders.size()),
        room_(std::min(kMostValues, pickle.size())) {}

  std::vector<OtherValue> collect() && {
    walk(pickle_.root(), 0);
    if (rest_digest_) values_.push_back({"(further values)", "many values", *rest_digest_});
    return std::move(values_);
  }

 private:
  bool holds(Value value) const { return value.is_node() && holders_[value.number]; }

  void walk(Value value, int depth) {
    if (!value.is_node()) return add(value);
    if (open_[value.number] || depth > kMaxNesting) return;
    open_[value.number] = true;
    const std::vector<Value>& items = pickle_.node(value).items;
    if (is_mapping(pickle_, value) && (holds(value) || is_worth_opening(pickle_.node(value)))) {
      for (size_t i = 0; i + 1 < items.size(); i += 2) walk_entry(items[i], items[i + 1], depth);
    } else if (!holds(value)) {
      add(value);
    } else if (value.kind == Kind::kList || value.kind == Kind::kTuple) {
      for (int64_t i = 0; i < std::ssize(items); ++i) walk_entry({Kind::kInteger, 0, i}, items[i], depth);
    }
    open_[value.number] = false;
  }

  // A Counter keeps its items in its arguments.
  bool is_worth_opening(const PickleNode& mapping) const {
    return room_ > 0 && !mapping.items.empty() && mapping.items.size() <= 2 * kLargestOpenDict;
  }

  void walk_entry(Value key, Value value, int depth) {
    const size_t parent_size = name_.size();
    if (depth > 0) name_ += '.';
    if (!holds(value)) --room_;
    if (room_ >= 0) append_key(key);
    name_.resize(std::min(name_.size(), kLongestName));
    walk(value, depth + 1);
    name_.resize(parent_size);
  }

  void append_key(Value key) {
    const bool is_text = key.kind == Kind::kText || key.kind == Kind::kBytes;
    name_ += is_text ? std::string(pickle_.text(key).substr(0, kLongestName)) : digests_.shown(key);
  }

  void add(Value value) {
    if (room_ >= 0) {
      values_.push_back({name_, digests_.shown(value), digests_.of(value)});
    } else {
      rest_digest_ = combine_digests(rest_digest_.value_or(0), digests_.of(value));
    }
  }

  const Pickle& pickle_;
  const std::vector<bool>& holders_;
  ValueDigests digests_;
  std::vector<bool> open_;  // the nodes that lead to this one
  int64_t room_;            // shared dicts cannot unfold to more values than the pickle has bytes
  std::string name_;
  std::vector<OtherValue> values_;
  std::optional<uint64_t> rest_digest_;
};

}  // namespace

std::vector<OtherValue> other_values_of(const Pickle& pickle, const std::vector<bool>& holders) {
  return Collector(pickle, holders).collect();
}

}  // namespace tolera::formats
