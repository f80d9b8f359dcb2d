#include "render/tables.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "render/wording.h"

namespace tolera::render {
namespace {

constexpr auto kRight = Table::Align::kRight;

// An outlier's error is so many times its family's median.
constexpr double kOutlierToMedian = 4;
constexpr size_t kShownOutliers = 3;

Table::Cell status_cell(bool ok, bool is_paired) {
  if (!ok) return {"FAIL", Ink::kBad};
  return {is_paired ? "ok" : "-", Ink::kGood};
}

bool is_paired(const TensorReport* tensor) { return tensor->actual && tensor->expected; }

// "0.018 to 0.075", and "1.2 in layer 20" for the few that lie far above. The members are sorted, the worst first.
std::pair<std::string, std::string> range_and_outliers(const Family& family) {
  TensorList measured;
  std::copy_if(family.members.begin(), family.members.end(), std::back_inserter(measured),
               [](const TensorReport* tensor) { return tensor->figures.rel_l2.has_value(); });
  if (measured.empty()) return {mismatch_text(*family.members.front()), ""};
  std::stable_sort(measured.begin(), measured.end(),
                   [](auto* a, auto* b) { return a->figures.rel_l2 > b->figures.rel_l2; });
  const double median = *measured[measured.size() / 2]->figures.rel_l2;
  std::vector<std::string> outliers;
  size_t first = 0;
  for (; first<kShownOutliers&& * measured[first]->figures.rel_l2> kOutlierToMedian * median; ++first) {
    const TensorReport& outlier = *measured[first];
    outliers.push_back(
        fmt::format("{} in layer {}", figure_text(outlier.figures.rel_l2), template_of(outlier.name).number));
  }
  const std::string low = figure_text(measured.back()->figures.rel_l2);
  const std::string high = figure_text(measured[first]->figures.rel_l2);
  return {low == high ? low : low + " to " + high, fmt::format("{}", fmt::join(outliers, ", "))};
}

std::vector<Table::Cell> row_of(const Family& family) {
  const TensorList& members = family.members;
  const auto failing = std::count_if(members.begin(), members.end(), [](auto* tensor) { return !tensor->ok; });
  const auto [range, outliers] = range_and_outliers(family);
  return {status_cell(failing == 0, std::any_of(members.begin(), members.end(), is_paired)),
          {name_text(members.size() == 1 ? members.front()->name : family.text)},
          {count_text(std::ssize(members), "tensor")},
          {count_text(failing)},
          {range},
          {outliers, Ink::kBold}};
}

}  // namespace

TensorTable::TensorTable(const Report& report, bool shows_criteria)
    : shows_noise_(std::ranges::any_of(report.tensors, is_scored)),
      shows_criteria_(shows_criteria),
      table_(columns()) {}

std::vector<Table::Column> TensorTable::columns() const {
  std::vector<Table::Column> columns{{},
                                     {"tensor"},
                                     {"dtype"},
                                     {"shape"},
                                     {"mismatches", kRight},
                                     {"max abs", kRight},
                                     {"max rel", kRight},
                                     {"rel L2", kRight}};
  if (shows_noise_) columns.push_back({"x noise", kRight});
  if (shows_criteria_) columns.push_back({"criterion"});
  return columns;
}

void TensorTable::add(const TensorList& tensors, size_t limit, std::string_view rest) {
  const size_t count = std::min(tensors.size(), limit);
  for (const TensorReport* tensor : std::span(tensors).first(count)) {
    std::vector<Table::Cell> row{status_cell(tensor->ok, is_paired(tensor)),
                                 {name_text(tensor->name), tensor->ok ? Ink::kPlain : Ink::kBold},
                                 {dtype_text(*tensor)},
                                 {shape_text(*tensor)},
                                 {mismatch_text(*tensor)}};
    if (was_compared(*tensor)) {
      row.push_back({figure_text(tensor->figures.max_abs)});
      row.push_back({figure_text(tensor->figures.max_rel)});
      row.push_back({figure_text(tensor->figures.rel_l2)});
      if (shows_noise_) row.push_back({is_scored(*tensor) ? figure_text(Number(tensor->noise->whole)) : "-"});
      if (shows_criteria_) row.push_back({criterion_text(*tensor), Ink::kDim});
    }
    table_.add(std::move(row));
  }
  if (count == tensors.size() || rest.empty()) return;
  table_.add({{}, {fmt::format("... and {} more {}", count_text(tensors.size() - count), rest), Ink::kDim}});
}

std::vector<std::string> family_table(const TensorList& tensors, size_t most_lines, Painter paint) {
  const auto fails_worse = [](const TensorReport* a, const TensorReport* b) {
    return a->ok == b->ok ? is_worse(a, b) : b->ok;
  };
  std::vector<Family> families = families_of(tensors);
  for (Family& family : families) std::stable_sort(family.members.begin(), family.members.end(), fails_worse);
  std::stable_sort(families.begin(), families.end(),
                   [&](const Family& a, const Family& b) { return fails_worse(a.members.front(), b.members.front()); });

  // A very long name takes two lines, so the rows that fit are found by trying.
  for (size_t shown = std::min(families.size(), most_lines);; --shown) {
    Table table({{}, {"name pattern"}, {"count", kRight}, {"failing", kRight}, {"rel L2"}, {"outliers"}});
    int64_t rest = std::ssize(tensors);
    for (const Family& family : std::span(families).first(shown)) {
      table.add(row_of(family));
      rest -= std::ssize(family.members);
    }
    if (rest > 0) table.add({{}, {fmt::format("... and {}, none worse", count_text(rest, "more tensor")), Ink::kDim}});
    std::vector<std::string> lines = table.lines(paint);
    if (lines.size() <= most_lines || shown == 0) return lines;
  }
}

}  // namespace tolera::render
