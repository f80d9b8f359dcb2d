#include "compare/verdict/logits.h"

#include <algorithm>

#include "core/layout.h"
#include "cpu/comparison/logit_kernels.h"
#include "cpu/threads.h"

namespace tolera {
namespace {

using cpu::LogitSums;

constexpr int64_t kLogitsPerChunk = 65536;
constexpr int64_t kMostLogitChunks = 1024;

// The same sums, measured from tops that are at least as high.
LogitSums rebased(LogitSums sums, double actual_top, double expected_top) {
  const auto drop = [](double top, double new_top) { return top == new_top ? 0 : top - new_top; };
  const double actual_drop = drop(sums.actual.top, actual_top);
  const double expected_drop = drop(sums.expected.top, expected_top);
  const double weight = std::exp(expected_drop);
  const bool has_weight = weight * sums.expected.powers > 0;
  sums.gaps = has_weight ? weight * (sums.gaps + (expected_drop - actual_drop) * sums.expected.powers) : 0;
  sums.actual.powers *= std::exp(actual_drop);
  sums.expected.powers *= weight;
  return sums;
}

LogitSums::Side joined(LogitSums::Side first, const LogitSums::Side& second, int64_t offset) {
  if (second.top > first.top) first.top_index = offset + second.top_index;
  first.top = std::max(first.top, second.top);
  first.powers += second.powers;
  first.is_valid &= second.is_valid;
  return first;
}

// `offset` is where the second piece starts in the row.
LogitSums joined(LogitSums first, LogitSums second, int64_t offset) {
  const double actual_top = std::max(first.actual.top, second.actual.top);
  const double expected_top = std::max(first.expected.top, second.expected.top);
  first = rebased(first, actual_top, expected_top);
  second = rebased(second, actual_top, expected_top);
  return {first.kept + second.kept, first.is_identical && second.is_identical,
          joined(first.actual, second.actual, offset), joined(first.expected, second.expected, offset),
          first.gaps + second.gaps};
}

bool is_distribution(const LogitSums::Side& side) { return side.is_valid && side.powers > 0; }

struct Totals {
  int64_t rows = 0;
  int64_t same_top = 0;
  double kl = 0;
  double max_kl = 0;

  void add(const LogitSums& row, bool equal_nan) {
    if (row.kept == 0) return;
    if (!is_distribution(row.actual) || !is_distribution(row.expected)) {
      const bool is_excused = row.is_identical && (equal_nan || row.expected.is_valid);
      if (!is_excused) merge({.rows = 1, .kl = NAN});
      return;
    }
    const double raw_kl = row.gaps / row.expected.powers + std::log(row.actual.powers / row.expected.powers);
    const double row_kl = std::max(raw_kl, 0.0);
    merge({1, row.actual.top_index == row.expected.top_index ? 1 : 0, row_kl, row_kl});
  }

  void merge(const Totals& other) {
    rows += other.rows;
    same_top += other.same_top;
    kl += other.kl;
    max_kl = std::max(max_kl, other.max_kl);
  }
};

}  // namespace

std::optional<LogitFigures> measure_logits(const PairReaders& readers, bool equal_nan) {
  const int64_t elements = element_count(readers.shape());
  if (elements == 0) return std::nullopt;
  const RowGrid grid = RowGrid::along_last_axis(readers.shape());
  const int64_t pieces = grid.pieces_per_row();
  const int64_t rows = grid.count() / pieces;
  std::vector<Totals> chunks(std::min({rows, ceil_div(elements, kLogitsPerChunk), kMostLogitChunks}));
  const auto first_row_of = [&](int64_t chunk) { return rows * chunk / std::ssize(chunks); };

  cpu::parallel_for(std::ssize(chunks), [&](int64_t begin, int64_t end) {
    RowReader reader(readers, elements / rows * first_row_of(end));
    for (int64_t chunk = begin; chunk < end; ++chunk) {
      for (int64_t row = first_row_of(chunk); row < first_row_of(chunk + 1); ++row) {
        LogitSums sums = cpu::sum_logits(reader.read(grid.at(row * pieces)));
        for (int64_t piece = 1; piece < pieces; ++piece) {
          sums = joined(sums, cpu::sum_logits(reader.read(grid.at(row * pieces + piece))), piece * grid.width());
        }
        chunks[chunk].add(sums, equal_nan);
      }
    }
  });

  Totals total;
  for (const Totals& chunk : chunks) total.merge(chunk);
  if (total.rows == 0) return std::nullopt;
  const auto count = static_cast<double>(total.rows);
  return LogitFigures{total.kl / count, std::isnan(total.kl) ? total.kl : total.max_kl, total.same_top / count};
}

}  // namespace tolera
