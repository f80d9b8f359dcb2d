#include <algorithm>
#include <unordered_map>

#include "compare/pairing/joins/join_text.h"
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

// Finds the members that the cells of a map name, and adds those that are joins.
class CellReader {
 public:
  CellReader(Links& links, const PairingOptions& options)
      : links_(links),
        filter_(options),
        numbers_{numbers_by_name(links.side(kActual)), numbers_by_name(links.side(kExpected))} {}

  // None if the row is left out, and names a tensor that is not there.
  std::optional<Link> link_of(const MapRow& row) {
    const std::array<Name, 2> cells{Name{*row.actual}, Name{*row.expected}};
    std::vector<Name> names(cells.begin(), cells.end());
    try {
      const size_t actual = number_of(kActual, cells[kActual].key);
      return Link{actual, number_of(kExpected, cells[kExpected].key), PairedBy::kMap};
    } catch (const Error&) {
      // What is left out need not be readable, and so need not be there.
      const auto skips = [&](const Name& name) { return filter_.skips(name); };
      const auto wants = [&](const Name& name) { return filter_.wants(name); };
      names.push_back({last_name_});
      if (std::ranges::any_of(names, skips) || std::ranges::none_of(names, wants)) return std::nullopt;
      throw;
    }
  }

 private:
  size_t stored_number_of(int side, const std::string& name) {
    const auto found = numbers_[side].find(last_name_ = name);
    if (found != numbers_[side].end()) return found->second;
    fail(ErrorKind::kFile, "{} has no tensor '{}'", side == kActual ? "actual" : "expected", name);
  }

  size_t number_of(int side, const std::string& cell) {
    if (numbers_[side].contains(cell)) return numbers_[side].at(cell);
    if (wholes_[side].contains(cell)) return wholes_[side].at(cell);
    const JoinPtr join =
        parse_join(cell, [&](const std::string& name) { return links_.join_of(side, stored_number_of(side, name)); });
    if (!join) return stored_number_of(side, cell);
    const std::string name = first_part_of(*join).name + " + ...";
    return wholes_[side][cell] = links_.add(side, links_.whole_of(side, join, name));
  }

  Links& links_;
  NameFilter filter_;
  std::array<std::unordered_map<std::string, size_t>, 2> numbers_;
  std::array<std::unordered_map<std::string, size_t>, 2> wholes_;
  std::string last_name_;
};

}  // namespace

void link_by_map(Links& links, const std::vector<MapRow>& rows, const PairingOptions& options) {
  for (const Link* link : links.all()) links.unlink(kActual, link->actual);
  CellReader cells(links, options);
  std::map<std::pair<size_t, size_t>, int64_t> lines;
  std::vector<Link> found;
  for (const MapRow& row : rows) {
    if (!row.actual || !row.expected) continue;
    std::string context;
    try {
      std::optional<Link> link = cells.link_of(row);
      if (!link) continue;
      const auto [earlier, is_new] = lines.try_emplace({link->actual, link->expected}, row.line);
      if (!is_new) fail(ErrorKind::kFile, "'{}' already has this partner, on line {}", *row.actual, earlier->second);
      context = fmt::format("the layout of '{}' cannot be used: ", links.name(*link, kExpected));
      if (links.is_reported(*link)) link->layout = parse_layout(row.layout, links.sources(*link).expected->shape);
      found.push_back(std::move(*link));
    } catch (const Error& error) {
      fail(ErrorKind::kFile, "{}, line {}: {}{}", options.map.native(), row.line, context, error.what());
    }
  }
  if (found.empty()) fail(ErrorKind::kFile, "{}: the map has no pair", options.map.native());
  for (const Link& link : found) links.join_also(link);
}

std::vector<MapRow> map_rows_of(Links& links, const Pairing& pairing) {
  std::vector<MapRow> rows;
  for (const Link* link : links.all()) {
    if (!links.is_reported(*link)) continue;
    const auto cell = [&](int side) { return cell_of_join(*links.join_of(side, link->member(side))); };
    // A map must not turn a failure into a pass.
    rows.push_back({cell(kActual), cell(kExpected), link->layout.text(), link->is_disputed ? link->departure : ""});
  }
  const auto name = [](const TensorSource* tensor) { return tensor ? std::optional(tensor->name) : std::nullopt; };
  for (const Pair& pair : pairing.pairs) {
    if (!pair.has_both_sides()) rows.push_back({name(pair.actual), name(pair.expected)});
  }
  return rows;
}

}  // namespace tolera::pairing
