#include <unordered_map>

#include "compare/pairing/steps.h"
#include "core/fail.h"
#include "core/relayout.h"

namespace tolera::pairing {
namespace {

std::unordered_map<std::string, size_t> numbers_by_name(const std::vector<Member>& members) {
  std::unordered_map<std::string, size_t> numbers;
  for (size_t i = 0; i < members.size(); ++i) numbers.emplace(members[i].source->name, i);
  for (size_t i = 0; i < members.size(); ++i) numbers.emplace(name_of(*members[i].source).key, i);
  return numbers;
}

}  // namespace

std::vector<Link> links_of_map(const Links& members, const std::vector<MapRow>& rows, const PairingOptions& options) {
  const NameFilter filter(options);
  const std::array numbers{numbers_by_name(members.side(kActual)), numbers_by_name(members.side(kExpected))};
  std::unordered_map<size_t, int64_t> lines;  // by actual
  std::vector<Link> links;
  for (const MapRow& row : rows) {
    if (!row.actual || !row.expected) continue;
    const auto refuse = [&](const std::string& why) {
      fail(ErrorKind::kFile, "{}, line {}: {}", options.map.native(), row.line, why);
    };
    const Name actual{*row.actual}, expected{*row.expected};
    const bool has_actual = numbers[kActual].contains(actual.key);
    if (!has_actual || !numbers[kExpected].contains(expected.key)) {
      // What is left out need not be readable, and so need not be there.
      if (filter.skips(actual) || filter.skips(expected) || !(filter.wants(actual) || filter.wants(expected))) continue;
      refuse(fmt::format("{} has no tensor '{}'", has_actual ? "expected" : "actual",
                         (has_actual ? expected : actual).key));
    }
    const Link link{numbers[kActual].at(actual.key), numbers[kExpected].at(expected.key), PairedBy::kMap};
    const auto [earlier, is_new] = lines.try_emplace(link.actual, row.line);
    if (!is_new) refuse(fmt::format("'{}' already has a partner, on line {}", actual.key, earlier->second));
    links.push_back(link);
    try {
      if (members.is_reported(link))
        links.back().layout = parse_layout(row.layout, members.sources(link).expected->shape);
    } catch (const Error& error) {
      refuse(fmt::format("the layout of '{}' cannot be used: {}", expected.key, error.what()));
    }
  }
  if (links.empty()) fail(ErrorKind::kFile, "{}: the map has no pair", options.map.native());
  return links;
}

std::vector<MapRow> map_rows_of(const Pairing& pairing) {
  const auto name = [](const TensorSource* tensor) { return tensor ? std::optional(tensor->name) : std::nullopt; };
  std::vector<MapRow> rows;
  rows.reserve(pairing.pairs.size());
  for (const Pair& pair : pairing.pairs) {
    // A map must not turn a failure into a pass.
    rows.push_back(
        {name(pair.actual), name(pair.expected), pair.layout.text(), pair.is_disputed ? pair.departure : ""});
  }
  return rows;
}

}  // namespace tolera::pairing
