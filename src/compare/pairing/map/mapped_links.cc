#include "compare/pairing/map/mapped_links.h"

#include <unordered_map>

#include "compare/pairing/map/layout_text.h"
#include "compare/pairing/map/map_file.h"
#include "core/fail.h"

namespace tolera::pairing {
namespace {

class MapLinker {
 public:
  MapLinker(const Links& members, const PairingOptions& options) : members_(members), filter_(options) {
    for (const int side : kSides) {
      const std::vector<Member>& own = members.side(side);
      for (size_t i = 0; i < own.size(); ++i) numbers_[side].emplace(own[i].source->name, i);
      for (size_t i = 0; i < own.size(); ++i) numbers_[side].emplace(name_of(*own[i].source).key, i);
    }
  }

  std::optional<Link> link_of(const MapRow& row) {
    if (!row.actual || !row.expected) return std::nullopt;
    const std::optional<size_t> actual = find(kActual, row);
    const std::optional<size_t> expected = find(kExpected, row);
    if (!actual || !expected) return std::nullopt;
    const auto [earlier, is_new] = lines_.try_emplace(*actual, row.line);
    if (!is_new) fail(ErrorKind::kValue, "'{}' already has a partner, on line {}", *row.actual, earlier->second);

    Link link{*actual, *expected, PairedBy::kMap};
    if (row.layout.empty() || !members_.is_reported(link)) return link;
    try {
      link.layout = parse_layout(row.layout, members_.sources(link).expected->shape);
    } catch (const Error& error) {
      fail(ErrorKind::kValue, "the layout of '{}' cannot be used: {}", *row.expected, error.what());
    }
    return link;
  }

 private:
  // What is left out need not be readable, and so need not be there.
  std::optional<size_t> find(int side, const MapRow& row) const {
    const Name names[] = {{row.actual.value()}, {row.expected.value()}};
    const auto found = numbers_[side].find(names[side].key);
    if (found != numbers_[side].end()) return found->second;
    const bool is_skipped = filter_.skips(names[kActual]) || filter_.skips(names[kExpected]);
    if (is_skipped || (!filter_.wants(names[kActual]) && !filter_.wants(names[kExpected]))) return std::nullopt;
    fail(ErrorKind::kValue, "{} has no tensor '{}'", side == kActual ? "actual" : "expected", names[side].key);
  }

  const Links& members_;
  NameFilter filter_;
  std::array<std::unordered_map<std::string, size_t>, 2> numbers_;
  std::unordered_map<size_t, int64_t> lines_;  // by actual
};

}  // namespace

std::vector<Link> links_of_map(const Links& members, const PairingOptions& options) {
  MapLinker linker(members, options);
  std::vector<Link> links;
  for (const MapRow& row : read_map(options.map)) {
    try {
      if (std::optional<Link> link = linker.link_of(row)) links.push_back(std::move(*link));
    } catch (const Error& error) {
      fail(ErrorKind::kFile, "{}, line {}: {}", options.map.native(), row.line, error.what());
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
