#include "formats/pickle/pickle_members.h"

#include <algorithm>
#include <unordered_set>

#include "formats/pickle/pickled_array.h"

namespace tolera::formats {
namespace {

using Value = PickleValue;
using Kind = PickleValue::Kind;
using Members = std::vector<PickleMember>;

// Protocols before 3 use the module names of Python 2.
bool is_builtin(std::string_view global_name, std::string_view name) {
  const size_t dot = global_name.find('.');
  const std::string_view module = global_name.substr(0, dot);
  return (module == "builtins" || module == "__builtin__") && global_name.substr(dot + 1) == name;
}

std::string_view name_of(const Pickle& pickle, std::optional<Value> key) {
  return key && (key->kind == Kind::kText || key->kind == Kind::kBytes) ? pickle.text(*key) : "";
}

Members entries_of(const PickleNode& node) {
  Members entries;
  const size_t step = node.has_keys ? 2 : 1;
  for (size_t i = 0; i + step <= node.items.size(); i += step) {
    const Value key = node.has_keys ? node.items[i] : Value{Kind::kInteger, 0, static_cast<int64_t>(i)};
    entries.push_back({key, node.items[i + step - 1]});
  }
  return entries;
}

std::optional<Value> wrapped_value(const Pickle& pickle, const PickleNode& object) {
  if (is_array_without_numbers(pickle, object)) return objects_in_array(pickle, object);
  const std::string callee = pickle.global_name(object.callee);
  const bool is_tuple = is_builtin(callee, "tuple");
  if (!is_tuple && !is_builtin(callee, "list") && !callee.starts_with("torch.jit._pickle.")) return std::nullopt;
  if (!object.items.empty() || object.state.kind != Kind::kNone) return std::nullopt;
  const Value first = pickle.items(object.arguments, 1)[0];
  // Paddle saves a tensor as the tuple of its generated name and its array.
  const bool is_pair = is_tuple && first.kind == Kind::kTuple && pickle.items(first).size() == 2;
  return is_pair && pickle.items(first)[0].kind == Kind::kText ? pickle.items(first)[1] : first;
}

class MemberList {
 public:
  MemberList(const Pickle& pickle, const std::vector<bool>& holders) : pickle_(pickle), holders_(holders) {}

  Members of_object(Value object) && {
    const PickleNode& node = pickle_.node(object);
    add_group(entries_of(node));
    if (attribute_of(pickle_, object, "_parameters") && attribute_of(pickle_, object, "_modules")) {
      add_module(object);
    } else if (pickle_.callee_name(object).starts_with("__torch__.") && node.state.kind == Kind::kDict) {
      add_script_module(node.state);
    } else {
      add_state(node.state);
    }
    add_arguments(node);
    if (holds(node.callee)) members_.push_back({std::nullopt, node.callee});
    return std::move(members_);
  }

 private:
  bool holds(Value value) const { return value.is_node() && holders_[value.number]; }

  // A member of an earlier group is not repeated. Within a group, a shared value keeps all its names.
  void add_group(const Members& group) {
    for (const PickleMember& member : group) {
      if (member.value.kind == Kind::kNone && !member.key) continue;
      if (!member.value.is_node() || !listed_.contains(member.value.number)) members_.push_back(member);
    }
    for (const PickleMember& member : group) {
      if (member.value.is_node()) listed_.insert(member.value.number);
    }
  }

  void add_module(Value module) {
    const std::unordered_set<std::string_view> transient = names_in(attribute_of(pickle_, module, kTransient));
    Members members;
    for (const std::string_view table : kTables) {
      const std::optional<Value> entries = attribute_of(pickle_, module, table);
      if (!entries) continue;
      for (PickleMember entry : entries_of_table(*entries)) {
        entry.is_outside_state_dict = transient.contains(name_of(pickle_, entry.key));
        members.push_back(entry);
      }
    }
    for (PickleMember attribute : entries_of(pickle_.node(pickle_.node(module).state))) {
      const std::string_view name = name_of(pickle_, attribute.key);
      if (std::find(std::begin(kTables), std::end(kTables), name) != std::end(kTables)) continue;
      // PyTorch's private tables of hooks change with its version.
      if (name.starts_with('_') && !holds(attribute.value)) continue;
      attribute.is_outside_state_dict = true;
      members.push_back(attribute);
    }
    add_group(members);
  }

  Members entries_of_table(Value table) const {
    if (!table.is_node()) return {};
    const PickleNode& node = pickle_.node(table);
    // In Python 2, an OrderedDict gets its entries as an argument.
    if (holds(node.arguments) || holds(node.state)) return {{std::nullopt, table}};
    return entries_of(node);
  }

  std::unordered_set<std::string_view> names_in(std::optional<Value> set) const {
    if (!set || !is_set(pickle_, *set)) return {};
    const PickleNode& node = pickle_.node(*set);
    const Value items = set->kind == Kind::kSet ? *set : pickle_.items(node.arguments, 1)[0];
    std::unordered_set<std::string_view> names;
    for (const Value item : pickle_.node(items).items) names.insert(name_of(pickle_, item));
    return names;
  }

  // Parameters, buffers and submodules are all plain attributes. Lists are not among them.
  void add_script_module(Value state) {
    Members members = entries_of(pickle_.node(state));
    for (PickleMember& member : members) {
      const bool is_tagged_container = pickle_.callee_name(member.value).starts_with("torch.jit._pickle.");
      member.is_outside_state_dict = member.value.kind != Kind::kObject || is_tagged_container;
    }
    add_group(members);
  }

  void add_state(Value state) {
    const auto is_dict_or_none = [](Value part) { return part.kind == Kind::kDict || part.kind == Kind::kNone; };
    if (state.kind == Kind::kDict) return add_group(entries_of(pickle_.node(state)));
    const std::span<const Value> parts = state.kind == Kind::kTuple ? pickle_.items(state) : std::span<const Value>();
    const bool has_slots = parts.size() == 2 && is_dict_or_none(parts[0]) && parts[1].kind == Kind::kDict;
    if (!has_slots) return add_group({{std::nullopt, state}});
    Members members = entries_of(pickle_.node(parts[1]));
    if (parts[0].kind == Kind::kDict) {
      const Members attributes = entries_of(pickle_.node(parts[0]));
      members.insert(members.begin(), attributes.begin(), attributes.end());
    }
    add_group(members);
  }

  void add_arguments(const PickleNode& object) {
    if (object.arguments.kind != Kind::kTuple) return add_group({{std::nullopt, object.arguments}});
    const std::string callee = pickle_.global_name(object.callee);
    // Protocol 1 makes every object by this function, from its class, a built-in base and the value of that.
    if (callee == "copy_reg._reconstructor" || callee == "copyreg._reconstructor") {
      return add_group({{std::nullopt, pickle_.items(object.arguments, 3)[2]}});
    }
    add_group(entries_of(pickle_.node(object.arguments)));
  }

  static constexpr std::string_view kTables[] = {"_parameters", "_buffers", "_modules"};  // in a state_dict's order
  static constexpr std::string_view kTransient = "_non_persistent_buffers_set";

  const Pickle& pickle_;
  const std::vector<bool>& holders_;
  Members members_;
  std::unordered_set<int64_t> listed_;
};

}  // namespace

std::vector<PickleMember> members_of(const Pickle& pickle, const std::vector<bool>& holders, PickleValue object) {
  if (const auto wrapped = wrapped_value(pickle, pickle.node(object))) return {{std::nullopt, *wrapped}};
  return MemberList(pickle, holders).of_object(object);
}

std::optional<PickleValue> attribute_of(const Pickle& pickle, PickleValue object, std::string_view name) {
  const Value state = pickle.node(object).state;
  if (state.kind != Kind::kDict) return std::nullopt;
  const std::vector<Value>& items = pickle.node(state).items;
  for (size_t i = 0; i + 1 < items.size(); i += 2) {
    if (items[i].size == name.size() && name_of(pickle, items[i]) == name) return items[i + 1];
  }
  return std::nullopt;
}

bool is_set(const Pickle& pickle, PickleValue value) {
  const std::string callee = pickle.callee_name(value);
  return value.kind == Kind::kSet || is_builtin(callee, "set") || is_builtin(callee, "frozenset");
}

}  // namespace tolera::formats
