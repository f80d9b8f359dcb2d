#include "compare/calibration/module_names.h"

#include <algorithm>

#include "core/words.h"

namespace tolera::calibration {
namespace {

constexpr std::string_view kEndings = "weight bias gamma beta scale kernel";
constexpr std::string_view kQueriesAndKeys = "q k wq wk query key";
// The layers of one family read the same input.
constexpr std::string_view kFamilies[] = {"q k v wq wk wv query key value", "gate up w1 w3"};
// There, keys and values read another input than the queries.
constexpr std::string_view kCrossAttention[] = {"cross", "encoder_attn", "EncDec", "attn2"};

std::string_view last_part_of(std::string_view name) { return name.substr(name.rfind('.') + 1); }

std::string_view without_last_part(std::string_view name) {
  const size_t dot = name.rfind('.');
  return name.substr(0, dot == name.npos ? 0 : dot);
}

bool has_word(std::string_view weight, std::string_view words) {
  for (std::string_view rest = last_part_of(module_of(weight)); !rest.empty();) {
    const size_t end = std::min(rest.find('_'), rest.size());
    if (is_among(rest.substr(0, end), words)) return true;
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return false;
}

}  // namespace

std::string_view module_of(std::string_view name) {
  return is_among(last_part_of(name), kEndings) ? without_last_part(name) : name;
}

std::string_view parent_of(std::string_view name) { return without_last_part(module_of(name)); }

bool is_bias(std::string_view name) { return is_among(last_part_of(name), "bias beta"); }

bool may_read_a_norm(std::string_view weight) {
  return !has_word(weight, "embed embd embedding embeddings wte") || has_word(weight, "out");
}

bool may_pass_on_factors(std::string_view weight) {
  if (has_word(weight, "v value up")) return true;
  return !has_word(weight, kQueriesAndKeys) && !has_word(weight, "gate");
}

bool reads_the_same(std::string_view norm, std::string_view reader, std::string_view other, bool is_square) {
  if (std::ranges::any_of(kCrossAttention, [&](std::string_view word) { return reader.find(word) != reader.npos; })) {
    return false;
  }
  const auto has_both = [&](std::string_view family) { return has_word(reader, family) && has_word(other, family); };
  if (parent_of(reader) == parent_of(other) && std::ranges::any_of(kFamilies, has_both)) return true;
  // The module beside the norm that holds the reader, such as a mixture of experts with its router.
  const std::string_view block = parent_of(norm);
  const size_t end = reader.find('.', block.size() + 1);
  return !is_square && reader.starts_with(block) && end != reader.npos && other.starts_with(reader.substr(0, end + 1));
}

}  // namespace tolera::calibration
