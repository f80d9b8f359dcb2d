#include "formats/pickle/value_digests.h"

#include <algorithm>
#include <bit>

#include "core/dtypes.h"
#include "core/number.h"
#include "core/text.h"
#include "core/words.h"
#include "formats/limits.h"
#include "formats/npy/npy.h"
#include "formats/pickle/pickle_members.h"
#include "formats/pickle/pickle_names.h"
#include "formats/pickle/pickled_array.h"
#include "formats/settings/values.h"
#include "tolera/error.h"

namespace tolera::formats {
namespace {

using Value = PickleValue;
using Kind = PickleValue::Kind;

constexpr size_t kLongText = 64;  // a shorter one is hashed faster than it is looked up

uint64_t tagged(Kind kind, uint64_t digest) { return combine_digests(static_cast<uint64_t>(kind), digest); }

// Python 2 and NumPy 1 keep the same things in modules of other names.
std::string_view last_part(std::string_view global_name) { return global_name.substr(global_name.rfind('.') + 1); }

// The first argument of a call to this function, if it is of that kind.
std::optional<Value> argument_of(const Pickle& pickle, Value value, std::string_view function, Kind kind) {
  if (value.kind != Kind::kObject || last_part(pickle.callee_name(value)) != function) return std::nullopt;
  const Value arguments = pickle.node(value).arguments;
  if (arguments.kind != Kind::kTuple || pickle.items(arguments).empty()) return std::nullopt;
  const Value first = pickle.items(arguments)[0];
  return first.kind == kind ? std::optional(first) : std::nullopt;
}

// Protocol 2 spells bytes as a call that encodes a text.
std::optional<Value> encoded_text(const Pickle& pickle, Value value) {
  return argument_of(pickle, value, "encode", Kind::kText);
}

std::optional<Scalar> numpy_scalar(const Pickle& pickle, Value value) {
  const std::optional<Value> type = argument_of(pickle, value, "scalar", Kind::kObject);
  if (!type) return std::nullopt;
  try {
    const DType dtype = numpy_dtype(pickle.text(pickle.items(pickle.node(*type).arguments, 1)[0]), std::nullopt);
    const Value data = pickle.items(pickle.node(value).arguments, 2)[1];
    const std::optional<Value> encoded = encoded_text(pickle, data);
    const std::string_view text = pickle.text(encoded.value_or(data));
    if (std::ssize(text) > 2 * size_of(dtype)) return std::nullopt;
    const std::string bytes = encoded ? bytes_of_characters(text) : std::string(text);
    if (std::ssize(bytes) == size_of(dtype)) return Scalar(load_number(dtype, bytes.data()), dtype);
  } catch (const Error&) {
    // A string or a date, which is digested as any other object is.
  }
  return std::nullopt;
}

std::optional<Scalar> number_of(const Pickle& pickle, Value value) {
  if (value.kind == Kind::kBool) return Scalar(value.number != 0);
  if (value.kind == Kind::kInteger) return Scalar(value.number);
  if (value.kind == Kind::kFloat) return Scalar(std::bit_cast<double>(value.number));
  if (const std::optional<Value> real = argument_of(pickle, value, "complex", Kind::kFloat)) {
    const Value imaginary = pickle.items(pickle.node(value).arguments).back();
    return Scalar(std::complex(std::bit_cast<double>(real->number), std::bit_cast<double>(imaginary.number)));
  }
  return numpy_scalar(pickle, value);
}

// They say where, when or in which dtype something was made.
bool is_provenance_object(const Pickle& pickle, Value value) {
  const std::string name = value.kind == Kind::kGlobal ? pickle.global_name(value) : pickle.callee_name(value);
  const bool is_dtype = value.kind == Kind::kGlobal && name.starts_with("torch.") && dtype_named(last_part(name));
  return is_dtype || is_among(name, "torch.device numpy.dtype") ||
         is_among(name.substr(0, name.find('.')), "datetime pathlib uuid");
}

}  // namespace

uint64_t ValueDigests::digest(Value value, int depth) {
  if (value.kind == Kind::kNone) return tagged(Kind::kNone, 0);
  if (value.kind == Kind::kText || value.kind == Kind::kBytes || value.kind == Kind::kHugeInteger) {
    return tagged(value.kind, digest_text(value, false));
  }
  if (!value.is_node()) return digest_of_number(number_of(pickle_, value)->value);
  // A node that leads back to itself meets the 0 that stands in for it meanwhile.
  const auto [known, is_new] = nodes_.try_emplace(value.number, 0);
  if (!is_new || depth > kMaxNesting) return known->second;
  const uint64_t result = digest_node(value, depth + 1);
  nodes_[value.number] = result;
  return result;
}

uint64_t ValueDigests::digest_text(Value value, bool is_latin1) {
  const std::string_view text = pickle_.text({Kind::kBytes, value.size, value.number});
  const auto hash = [&] { return std::hash<std::string_view>()(is_latin1 ? bytes_of_characters(text) : text); };
  if (text.size() < kLongText) return hash();
  const auto [known, is_new] = texts_.try_emplace(2 * value.number + (is_latin1 ? 1 : 0), 0);
  if (is_new) known->second = hash();
  return known->second;
}

uint64_t ValueDigests::digest_node(Value value, int depth) {
  if (const auto number = number_of(pickle_, value)) return digest_of_number(number->value);
  if (value.kind == Kind::kGlobal) {
    return tagged(Kind::kGlobal, std::hash<std::string_view>()(last_part(pickle_.global_name(value))));
  }
  if (const auto text = encoded_text(pickle_, value)) {
    try {
      return tagged(Kind::kBytes, digest_text(*text, true));
    } catch (const Error&) {
      // Another encoding than that of bytes.
    }
  }
  // Protocols before 4 spell a set as a call with a list.
  for (const std::string_view maker : {"set", "frozenset"}) {
    const std::optional<Value> list = argument_of(pickle_, value, maker, Kind::kList);
    if (list && nodes_.try_emplace(list->number, 0).second) {
      return nodes_[list->number] = tagged(Kind::kSet, digest_unordered(pickle_.items(*list), 1, depth));
    }
  }

  const PickleNode& node = pickle_.node(value);
  if (value.kind == Kind::kSet) return tagged(Kind::kSet, digest_unordered(node.items, 1, depth));
  if (is_mapping(pickle_, value)) {
    const auto counts = argument_of(pickle_, value, "Counter", Kind::kDict);
    const auto pairs = argument_of(pickle_, value, "OrderedDict", Kind::kList);
    if (counts || pairs) return digest(counts ? *counts : *pairs, depth);
    return tagged(Kind::kDict, digest_unordered(node.items, 2, depth));
  }
  // A list and a tuple of the same items hold the same values.
  uint64_t result = tagged(Kind::kList, node.items.size());
  for (const Value item : node.items) result = combine_digests(result, digest(item, depth));
  for (const Value part : {node.callee, node.arguments, node.state}) {
    result = combine_digests(result, digest(part, depth));
  }
  return result;
}

// Each `group` of items is one member.
uint64_t ValueDigests::digest_unordered(std::span<const Value> items, size_t group, int depth) {
  uint64_t sum = 0;
  for (size_t i = 0; i + group <= items.size(); i += group) {
    const uint64_t first = digest(items[i], depth);
    sum += combine_digests(first, digest(items[i + group - 1], depth));
  }
  return sum;
}

bool ValueDigests::is_uniform(std::span<const Value> items) const {
  return std::ranges::all_of(items, [](Value item) { return item.kind == Kind::kText; }) ||
         std::ranges::all_of(items, [&](Value item) { return number_of(pickle_, item).has_value(); });
}

OtherValue ValueDigests::value_of(Value value, bool may_read_items) {
  const Value sequence = argument_of(pickle_, value, "Size", Kind::kTuple).value_or(value);
  if (!may_read_items || (sequence.kind != Kind::kList && sequence.kind != Kind::kTuple)) return value_of_item(value);
  ListValue list;
  bool has_settings = false;
  for (const Value item : pickle_.items(sequence)) {
    if (const std::optional<Scalar> number = number_of(pickle_, item)) {
      list.add(*number);
      has_settings = true;
    } else {
      const OtherValue own = value_of_item(item);
      list.add(own.json, own.digest);
      has_settings |= own.type == OtherValue::Type::kSetting;
    }
  }
  OtherValue whole = std::move(list).finish("");
  whole.digest = of(sequence);
  if (!has_settings) whole.type = OtherValue::Type::kRemark;
  return whole;
}

OtherValue ValueDigests::value_of_item(Value value) {
  using Type = OtherValue::Type;
  if (value.kind == Kind::kNone || is_provenance_object(pickle_, value)) return {"", Type::kNull, "null"};
  if (const auto number = number_of(pickle_, value)) return number_value("", *number);
  if (value.kind == Kind::kText) return {"", Type::kRemark, json_of_text(pickle_.text(value)), of(value)};
  const bool may_hold_numbers = value.kind == Kind::kHugeInteger || value.kind == Kind::kList ||
                                value.kind == Kind::kTuple || is_set(pickle_, value) || is_mapping(pickle_, value);
  return {"", may_hold_numbers ? Type::kSetting : Type::kRemark, json_of_text(description_of(value)), of(value)};
}

std::string ValueDigests::description_of(Value value) const {
  if (value.kind == Kind::kBytes || encoded_text(pickle_, value)) return "bytes";
  if (value.kind == Kind::kHugeInteger) return "a large integer";
  if (value.kind == Kind::kList || value.kind == Kind::kTuple) return "a list";
  if (is_mapping(pickle_, value)) return "a dict";
  if (is_set(pickle_, value)) return "a set";
  if (value.kind == Kind::kGlobal) return pickle_.global_name(value);
  const std::string type = pickle_.callee_name(value);
  return type.empty() ? "an object" : fmt::format("an object ({})", type);
}

}  // namespace tolera::formats
