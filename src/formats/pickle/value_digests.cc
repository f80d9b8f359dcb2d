#include "formats/pickle/value_digests.h"

#include <bit>
#include <cmath>

#include "core/number.h"
#include "core/text.h"
#include "formats/limits.h"
#include "formats/npy/npy.h"
#include "formats/pickle/pickle_names.h"
#include "formats/pickle/pickled_array.h"
#include "tolera/error.h"

namespace tolera::formats {
namespace {

using Value = PickleValue;
using Kind = PickleValue::Kind;

constexpr size_t kShownBytes = 40;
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

std::optional<Number> numpy_scalar(const Pickle& pickle, Value value) {
  const std::optional<Value> type = argument_of(pickle, value, "scalar", Kind::kObject);
  if (!type) return std::nullopt;
  try {
    const DType dtype = numpy_dtype(pickle.text(pickle.items(pickle.node(*type).arguments, 1)[0]), std::nullopt);
    const Value data = pickle.items(pickle.node(value).arguments, 2)[1];
    const std::optional<Value> encoded = encoded_text(pickle, data);
    const std::string_view text = pickle.text(encoded.value_or(data));
    if (std::ssize(text) > 2 * size_of(dtype)) return std::nullopt;
    const std::string bytes = encoded ? bytes_of_characters(text) : std::string(text);
    if (std::ssize(bytes) == size_of(dtype)) return load_number(dtype, bytes.data());
  } catch (const Error&) {
    // A string or a date, which is digested as any other object is.
  }
  return std::nullopt;
}

std::optional<Number> number_of(const Pickle& pickle, Value value) {
  if (value.kind == Kind::kBool || value.kind == Kind::kInteger) return Number(value.number);
  if (value.kind == Kind::kFloat) return Number(std::bit_cast<double>(value.number));
  return numpy_scalar(pickle, value);
}

uint64_t digest_real(double value) {
  const bool is_whole = std::abs(value) < 0x1p63 && value == std::trunc(value);
  if (is_whole) return tagged(Kind::kInteger, static_cast<int64_t>(value));
  return tagged(Kind::kFloat, std::isnan(value) ? 0 : std::bit_cast<uint64_t>(value));
}

uint64_t digest_number(const Number& number) {
  if (const auto* value = std::get_if<int64_t>(&number)) return tagged(Kind::kInteger, *value);
  if (const auto* value = std::get_if<uint64_t>(&number)) {
    return tagged(*value > INT64_MAX ? Kind::kHugeInteger : Kind::kInteger, *value);
  }
  if (const auto* value = std::get_if<std::complex<double>>(&number)) {
    return combine_digests(digest_real(value->real()), digest_real(value->imag()));
  }
  return digest_real(to_double(number));
}

}  // namespace

uint64_t combine_digests(uint64_t first, uint64_t second) {
  const uint64_t both[] = {first, second};
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(both), sizeof both});
}

uint64_t ValueDigests::digest(Value value, int depth) {
  if (value.kind == Kind::kNone) return tagged(Kind::kNone, 0);
  if (value.kind == Kind::kText || value.kind == Kind::kBytes || value.kind == Kind::kHugeInteger) {
    return tagged(value.kind, digest_text(value, false));
  }
  if (!value.is_node()) return digest_number(*number_of(pickle_, value));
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
  if (const auto number = numpy_scalar(pickle_, value)) return digest_number(*number);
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

std::string ValueDigests::shown(Value value) const {
  if (value.kind != Kind::kList && value.kind != Kind::kTuple) return shown_alone(value);
  std::string text;
  for (const Value item : pickle_.items(value)) {
    if (text.size() > kShownBytes) return fmt::format("[{}, ...] ({} items)", text, pickle_.items(value).size());
    text += (text.empty() ? "" : ", ") + shown_alone(item);
  }
  return fmt::format("[{}]", text);
}

std::string ValueDigests::shown_alone(Value value) const {
  if (value.kind == Kind::kNone) return "None";
  if (value.kind == Kind::kBool) return value.number != 0 ? "True" : "False";
  if (const auto number = number_of(pickle_, value)) return to_string(*number);
  if (value.kind == Kind::kText) {
    const std::string_view text = pickle_.text(value);
    if (text.size() > kShownBytes) return fmt::format("a text of {} bytes", text.size());
    return fmt::format("'{}'", text);
  }
  if (value.kind == Kind::kBytes || encoded_text(pickle_, value)) return "bytes";
  if (value.kind == Kind::kHugeInteger) return "a large integer";
  if (value.kind == Kind::kList || value.kind == Kind::kTuple) return "[...]";
  if (is_mapping(pickle_, value)) return "a dict";
  if (value.kind == Kind::kSet) return "a set";
  if (value.kind == Kind::kGlobal) return pickle_.global_name(value);
  const std::string type = pickle_.callee_name(value);
  return type.empty() ? "an object" : fmt::format("an object ({})", type);
}

}  // namespace tolera::formats
