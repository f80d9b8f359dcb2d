#include "compare/pairing/extras.h"

#include <fmt/ranges.h>

#include <set>

namespace tolera {
namespace {

void leave_out_of_side(std::string_view side, const TensorSource* Pair::*own, const TensorSet& other,
                       Pairing& pairing) {
  std::set<std::string_view> kinds_of_other;
  for (const TensorSource& tensor : other.tensors) kinds_of_other.insert(tensor.extra_kind);

  constexpr size_t kMostNamed = 3;
  std::vector<std::string> names;
  std::set<std::string_view> kinds;
  const size_t count = std::erase_if(pairing.pairs, [&](const Pair& pair) {
    const TensorSource* tensor = pair.*own;
    if (tensor == nullptr || pair.has_both_sides()) return false;
    if (tensor->extra_kind.empty() || kinds_of_other.contains(tensor->extra_kind)) return false;
    if (names.size() < kMostNamed) names.push_back(fmt::format("'{}'", tensor->name));
    kinds.insert(tensor->extra_kind);
    return true;
  });
  if (count == 0) return;
  const std::string rest = count > names.size() ? fmt::format(" and {} more", count - names.size()) : "";
  pairing.hints.push_back(fmt::format("not compared, as only {} has {}: {}{}", side, fmt::join(kinds, " and "),
                                      fmt::join(names, ", "), rest));
}

}  // namespace

void leave_out_extras(const TensorSet& actual, const TensorSet& expected, Pairing& pairing) {
  leave_out_of_side("actual", &Pair::actual, expected, pairing);
  leave_out_of_side("expected", &Pair::expected, actual, pairing);
}

}  // namespace tolera
