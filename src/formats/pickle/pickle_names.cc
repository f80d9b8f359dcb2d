#include "formats/pickle/pickle_names.h"

#include <bit>

#include "formats/limits.h"
#include "formats/listing.h"
#include "formats/pickle/pickle_members.h"
#include "formats/pickle/pickle_trail.h"
#include "formats/pickle/pickled_array.h"
#include "formats/refuse.h"
#include "formats/torch/torch_tensor.h"

namespace tolera::formats {
namespace {

using Value = PickleValue;
using Kind = PickleValue::Kind;

bool makes_tensors(std::string_view global_name) {
  return makes_torch_tensors(global_name) || makes_arrays(global_name);
}

bool makes_mappings(std::string_view global_name) {
  return global_name == "collections.OrderedDict" || global_name == "collections.defaultdict" ||
         global_name == "collections.Counter";
}

class Walker {
 public:
  Walker(const Pickle& pickle, const std::vector<bool>& holders, const PickleScope& scope,
         const std::function<void(const PickledTensor&)>& visit)
      : pickle_(pickle),
        holders_(holders),
        visit_(visit),
        trail_(holders.size()),
        checked_(holders.size()),
        name_(scope.prefix),
        extra_kind_(scope.kind_of_tensors),
        keys_(scope.prefix.empty() ? 0 : 1) {}

  void walk(Value value) {
    spend(1);
    if (!value.is_node()) return;
    if (holds(value)) return trail_.enter(value, [&] { walk_node(value); });
    // What holds no tensor is only checked for its depth, once.
    if (checked_[value.number] || object_name_size_) return;
    checked_[value.number] = true;
    walk_node(value);
  }

 private:
  bool holds(Value value) const { return value.is_node() && holders_[value.number]; }

  void walk_node(Value value) {
    const PickleNode& node = pickle_.node(value);
    if (value.kind == Kind::kObject) spend(16);
    const std::string callee = pickle_.callee_name(value);
    if (value.kind == Kind::kList || value.kind == Kind::kTuple) {
      descend([&] {
        for (int64_t i = 0; i < std::ssize(node.items); ++i) walk_entry({Kind::kInteger, 0, i}, node.items[i]);
      });
    } else if (value.kind == Kind::kDict || makes_mappings(callee)) {
      descend([&] { walk_mapping(node); });
    } else if (!holds(value)) {
      return;
    } else if (value.kind == Kind::kPersistentId) {
      found(value, "it is a bare storage, which has no shape; save a tensor instead");
    } else if (makes_tensors(callee) && !is_array_without_numbers(pickle_, node)) {
      found(value, "");
      for (const Value attributes : unwrap(pickle_, value).attributes) {
        if (holds(attributes)) descend([&] { walk(attributes); });
      }
    } else if (has_members(pickle_, holders_, value)) {
      walk_object(value);
    } else {
      found(value, is_set(pickle_, value) ? "it hides tensors inside a set, which gives them no names"
                                          : "it is a function that makes tensors");
    }
  }

  void walk_object(Value object) {
    if (depth_ >= kMaxObjectNesting) {
      return found(object, fmt::format("objects are nested deeper than the limit of {} levels", kMaxObjectNesting));
    }
    const std::optional<size_t> outer_name_size = object_name_size_;
    const std::string_view outer_kind = extra_kind_;
    object_name_size_ = outer_name_size.value_or(name_.size());
    spend_on_parts(pickle_.node(object));
    for (const PickleMember& member : members_of(pickle_, holders_, object)) {
      extra_kind_ = member.is_outside_state_dict && outer_kind.empty() ? kOutsideStateDict : outer_kind;
      descend([&] { walk_member(member); });
    }
    extra_kind_ = outer_kind;
    object_name_size_ = outer_name_size;
  }

  // Finding the members reads the items of these, and of the tables among them.
  void spend_on_parts(const PickleNode& object) {
    spend(object.items.size());
    for (const Value part : {object.state, object.arguments}) {
      if (!part.is_node()) continue;
      for (const Value item : pickle_.node(part).items) spend(item.is_node() ? 4 + pickle_.node(item).items.size() : 4);
    }
  }

  void walk_member(const PickleMember& member) {
    if (!member.key) return walk(member.value);
    walk_entry(*member.key, member.value);
  }

  template <class Action>
  void descend(const Action& action) {
    if (++depth_ > kMaxNesting) refuse("the pickle is nested deeper than the limit of {} levels", kMaxNesting);
    action();
    --depth_;
  }

  void walk_mapping(const PickleNode& node) {
    // Counter gets a dict, and in Python 2 OrderedDict gets a list of pairs.
    if (holds(node.arguments)) {
      for (const Value argument : pickle_.items(node.arguments)) {
        if (argument.kind != Kind::kList) {
          walk(argument);
          continue;
        }
        for (const Value pair : pickle_.items(argument)) walk_entry(pickle_.items(pair, 2)[0], pickle_.items(pair)[1]);
      }
    }
    if (node.items.size() % 2 != 0) refuse("the pickle is damaged: a key lacks its value");
    for (size_t i = 0; i < node.items.size(); i += 2) {
      if (holds(node.items[i])) {
        walk_entry_keyed_by_tensor(i / 2, node.items[i], node.items[i + 1]);
      } else {
        walk_entry(node.items[i], node.items[i + 1]);
      }
    }
    if (holds(node.state)) walk(node.state);
  }

  // As in an optimizer's state. The key is compared too, so that another order cannot pass.
  void walk_entry_keyed_by_tensor(size_t position, Value key, Value value) {
    const auto walk_as = [&](std::string_view ending, Value part) {
      const size_t parent_size = name_.size();
      name_ += fmt::format("{}#{}{}", keys_++ > 0 ? "." : "", position, ending);
      walk(part);
      --keys_;
      name_.resize(parent_size);
    };
    walk_as(".key", key);
    walk_as("", value);
  }

  void walk_entry(Value key, Value value) {
    if (!holds(value) && !holds(key)) return walk(value);
    const size_t parent_size = name_.size();
    if (keys_++ > 0) name_ += '.';
    if (append_key(key, 0)) {
      walk(value);
    } else {
      // A made-up name would not be the same in two files, but it tells such entries apart and lets them be skipped.
      name_ += fmt::format("#{}", names_);
      found(value, holds(key) ? "a tensor is used as a dict key; save a state_dict() instead"
                              : "its dict key is an object, which gives no name; use strings or integers as keys");
    }
    --keys_;
    name_.resize(parent_size);
  }

  bool append_key(Value key, int depth) {
    const size_t before = name_.size();
    if (key.kind == Kind::kText || key.kind == Kind::kBytes) {
      name_ += pickle_.text(key).substr(0, kMaxNameBytes + 1);
    } else if (key.kind == Kind::kInteger) {
      name_ += std::to_string(key.number);
    } else if (key.kind == Kind::kFloat) {
      name_ += fmt::format("{}", std::bit_cast<double>(key.number));
      if (name_.find_first_of(".en", before) == std::string::npos) name_ += ".0";
    } else if (key.kind == Kind::kBool || key.kind == Kind::kNone) {
      name_ += key.kind == Kind::kNone ? "None" : key.number != 0 ? "True" : "False";
    } else if (key.kind == Kind::kTuple && depth < kMaxNesting) {
      name_ += '(';
      for (const Value item : pickle_.items(key)) {
        if (name_.size() > before + 1) name_ += ", ";
        if (!append_key(item, depth + 1)) return false;
      }
      name_ += ')';
    } else {
      return false;
    }
    check_name_length(name_);
    spend(4 + (name_.size() - before) / 16);
    return true;
  }

  void found(Value value, std::string_view obstacle) {
    check_tensor_count(++names_);
    if (names_ > max_pickle_names(pickle_.size())) {
      refuse("shared containers multiply to more than {} tensors, the limit for a pickle of this size ({} for any)",
             max_pickle_names(pickle_.size()), kMaxTensors);
    }
    spend(name_.size());
    visit_({name_, value, obstacle, extra_kind_, name_.size() - object_name_size_.value_or(name_.size())});
  }

  void spend(size_t steps) {
    steps_ += static_cast<int64_t>(steps);
    if (steps_ > max_pickle_steps(pickle_.size())) {
      refuse(
          "shared containers multiply: naming the tensors takes more than {} steps, the limit for a pickle of this "
          "size",
          max_pickle_steps(pickle_.size()));
    }
  }

  const Pickle& pickle_;
  const std::vector<bool>& holders_;
  const std::function<void(const PickledTensor&)>& visit_;
  PickleTrail trail_;
  std::vector<bool> checked_;
  std::string name_;
  std::string_view extra_kind_;
  std::optional<size_t> object_name_size_;  // of the outermost object that is being walked
  int keys_;
  int depth_ = 0;
  int64_t names_ = 0;
  int64_t steps_ = 0;
};

}  // namespace

// Spreading the answer from child to parent takes one pass, whatever cycles and sharing there are.
std::vector<bool> find_holders(const Pickle& pickle) {
  struct Link {
    int32_t parent;
    int32_t next;
  };
  const auto count = static_cast<int32_t>(pickle.nodes().size());
  std::vector<int32_t> first_link(count, -1);
  std::vector<Link> links;
  std::vector<bool> holds(count);
  std::vector<bool> inspected(count);
  std::vector<int32_t> pending;
  const auto mark = [&](int64_t node) {
    if (!holds[node]) pending.push_back(static_cast<int32_t>(node));
    holds[node] = true;
  };

  for (int32_t parent = 0; parent < count; ++parent) {
    const auto link = [&](Value child) {
      if (!child.is_node()) return;
      links.push_back({parent, std::exchange(first_link[child.number], static_cast<int32_t>(links.size()))});
      if (!inspected[child.number] && makes_tensors(pickle.global_name(child))) mark(child.number);
      inspected[child.number] = true;
    };
    const PickleNode& node = pickle.nodes()[parent];
    if (!is_array_without_numbers(pickle, node)) link(node.callee);
    link(node.arguments);
    link(node.state);
    for (const Value item : node.items) link(item);
  }
  for (const Value id : pickle.persistent_ids()) {
    if (!is_class_id(pickle, id)) mark(id.number);
  }
  while (!pending.empty()) {
    const int32_t child = pending.back();
    pending.pop_back();
    for (int32_t link = first_link[child]; link >= 0; link = links[link].next) mark(links[link].parent);
  }
  return holds;
}

bool is_mapping(const Pickle& pickle, PickleValue value) {
  return value.kind == Kind::kDict || makes_mappings(pickle.callee_name(value));
}

bool has_members(const Pickle& pickle, const std::vector<bool>& holders, PickleValue value) {
  if (value.kind != Kind::kObject || !holders[value.number]) return false;
  if (is_mapping(pickle, value) || is_set(pickle, value)) return false;
  return !makes_tensors(pickle.callee_name(value)) || is_array_without_numbers(pickle, pickle.node(value));
}

bool holds_tensors(const Pickle& pickle) {
  return pickle.root().is_node() && find_holders(pickle)[pickle.root().number];
}

void for_each_pickled_tensor(const Pickle& pickle, const std::vector<bool>& holders, const PickleScope& scope,
                             const std::function<void(const PickledTensor&)>& visit) {
  const std::function<void(const PickledTensor&)> ignore = [](const PickledTensor&) {};
  Walker(pickle, holders, scope, ignore).walk(pickle.root());
  Walker(pickle, holders, scope, visit).walk(pickle.root());
}

}  // namespace tolera::formats
