// The factors that the rows of one weight undo for the columns of the next.
#include <algorithm>
#include <cmath>
#include <utility>

#include "compare/calibration/block.h"
#include "compare/calibration/module_names.h"
#include "core/dtypes.h"
#include "core/layout.h"
#include "cpu/schedule.h"

namespace tolera::calibration {
namespace {

// It keeps the factors of a stack to some megabytes.
constexpr int64_t kMostRows = 1 << 21;
// With more weights side by side, the names show no modules.
constexpr size_t kMostSiblings = 16;
// A row that fits so many times worse than the usual one has a fault, which spoils its factor.
constexpr double kMostErrorOfFactor = 2.5;
constexpr double kLeastCommonFactor = 0.15;
// A layer's bias shows how far clipping has shrunk the fitted factors of its rows.
constexpr double kNoiseOfFittedBias = 0.02;
constexpr int64_t kLeastHead = 8;

std::span<const float> span_of(const Factors& factors) { return factors ? *factors : std::span<const float>(); }

// For each column of a layer, the row of the layer before it that feeds it: the last rows of a fused weight, or under
// grouped attention those of each head several times.
struct Feed {
  int64_t rows, columns, head;

  int64_t row_of(int64_t column) const {
    return rows >= columns ? rows - columns + column : column / (head * (columns / rows)) * head + column % head;
  }
};

std::vector<Feed> feeds_between(const Dims& source, const Dims& sink) {
  const int64_t rows = source.end()[-2], columns = sink.back();
  if (source.size() != sink.size() || (source.size() == 3 && source[0] != sink[0])) return {};
  if (rows % columns == 0 && rows <= 3 * columns) return {{rows, columns, 0}};
  std::vector<Feed> feeds;
  for (int64_t head = kLeastHead; columns % rows == 0 && head <= rows; ++head) {
    if (rows % head == 0) feeds.push_back({rows, columns, head});
  }
  return feeds;
}

std::vector<float> columns_from(std::span<const float> rows, const Feed& feed, int64_t matrices) {
  std::vector<float> columns(matrices * feed.columns);
  for (int64_t i = 0; i < std::ssize(columns); ++i) {
    const float factor = rows[i / feed.columns * feed.rows + feed.row_of(i % feed.columns)];
    columns[i] = is_usable(factor) ? 1 / factor : 1;
  }
  return columns;
}

// The factor of a faulty row may be near 0, and its inverse would outweigh all the others.
std::vector<float> columns_to_try(const Fitted& rows, const Feed& feed, const Weight& sink) {
  std::vector<float> columns = columns_from(rows.factors, feed, 1), errors(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) errors[i] = std::fabs(rows.errors[feed.row_of(i)] * columns[i]);
  const double most = kMostErrorOfFactor * median_of(errors);
  for (size_t i = 0; i < columns.size(); ++i) {
    if (errors[i] > most) columns[i] = sink.free_columns.factors[i] * static_cast<float>(sink.usual_row);
  }
  return columns;
}

// One of the two may be wrong by a common factor. AWQ's largest factor is the inverse of its least, which tells
// which.
void share_common_factor(Fitted& columns, const Feed& feed, bool is_source_wrong, Fitted& rows) {
  std::vector<float> products, sizes;
  for (int64_t i = 0; i < feed.columns; ++i) {
    const float factor = rows.factors[feed.row_of(i)];
    if (!is_usable(factor * columns.factors[i])) continue;
    products.push_back(factor * columns.factors[i]);
    sizes.push_back(std::fabs(factor));
  }
  const double common = median_of(products);
  if (!(common > 0) || (!is_source_wrong && std::fabs(common - 1) < kLeastCommonFactor)) return;
  const auto [least, largest] = std::ranges::minmax(sizes);
  const double middle = std::log(double{least} * largest) / 2;
  Fitted& wrong = is_source_wrong || std::fabs(middle) > std::fabs(middle - std::log(common)) ? rows : columns;
  multiply(wrong, 1 / common);
}

void link(Block& block, Weight& source, Weight& sink, const Feed& feed, const Fitted& fitted, bool is_source_at_fault) {
  const int64_t matrices = std::ssize(fitted.factors) / feed.rows;
  std::vector<float> rows(fitted.factors.size(), 1), errors;
  for (int64_t i = 0; i < matrices * feed.columns; ++i) {
    const int64_t row = i / feed.columns * feed.rows + feed.row_of(i % feed.columns);
    rows[row] = is_usable(fitted.factors[row]) ? fitted.factors[row] : 1;
    if (std::isfinite(fitted.errors[row])) errors.push_back(fitted.errors[row] / std::fabs(rows[row]));
  }
  // Where the two contradict each other, the one with the less usual factor is wrong.
  const Fitted& columns = sink.free_columns;
  const double usual_error = median_of(errors);
  for (int64_t i = 0; i < feed.columns && !sink.is_broken; ++i) {
    const int64_t row = feed.row_of(i);
    const float own = columns.factors[i];
    if (!is_usable(own)) continue;
    // Relative variances.
    const double of_row = is_usable(fitted.factors[row]) ? std::pow(fitted.errors[row] / rows[row], 2) : INFINITY;
    const double of_column = std::pow(columns.errors[i] / own, 2);
    const bool is_spoilt = of_row > std::max(std::pow(kMostErrorOfFactor * usual_error, 2), of_column);
    const bool is_unusual = rows[row] < 0 || std::fabs(std::log(rows[row])) > std::fabs(std::log(std::fabs(own)));
    const bool is_wrong =
        is_unusual && contradicts(1 / rows[row], own, columns.errors[i]) && contradicts(own, 0, columns.errors[i]);
    if (is_source_at_fault || is_wrong || is_spoilt) {
      rows[row] = 1 / own;
      continue;
    }
    // Where they agree, each counts by its precision. That of a column with a large factor is high.
    const double gap = 1 / (double{own} * rows[row]) - 1;
    if (std::isfinite(of_row) &&
        4 * gap * gap < kStandardErrorsOfFactor * kStandardErrorsOfFactor * (of_row + of_column)) {
      rows[row] *= static_cast<float>(1 + gap * of_row / (of_row + of_column));
    }
  }
  if (is_source_at_fault) {
    errors.resize(feed.columns);
    std::ranges::transform(columns.errors, columns.factors, errors.begin(), [](float error, float factor) {
      return factor != 0 ? std::fabs(error / factor) : INFINITY;
    });
  }
  const double rounding = std::max(epsilon_of(block.members[sink.member].original.dtype), epsilon_of(DType::kF16)) / 2;
  sink.noise = std::hypot(std::min(median_of(errors), kLeastFactor), rounding);
  sink.columns = shared(columns_from(rows, feed, matrices));
  sink.source = source.member;
  sink.norm.reset();
  source.noise = std::hypot(source.noise, rounding);
  source.rows = shared(std::move(rows));
  source.sink = sink.member;
  block.rescale_bias(source.member, source.rows, std::hypot(sink.noise, kNoiseOfFittedBias));
}

// `fits` keeps the factors of each sibling's rows, which take a whole read.
void link_to_source(Block& block, Weight& sink, std::span<Weight* const> siblings, std::map<size_t, Fitted>& fits) {
  // Large activations have the same channels everywhere, so the factors of a norm may resemble those of a layer.
  if (sink.is_sure || sink.sink || (sink.norm && sink.is_broken)) return;
  struct Link {
    Weight* source;
    Feed feed;
    Fitted rows;
    RowSample::Trial trial;
    bool is_loose;
  };
  std::optional<RowSample> sample;
  std::optional<Link> best;
  for (Weight* source : siblings) {
    const Member& member = block.members[source->member];
    const Dims& shape = block.shape_of(*source);
    if (source == &sink || source->sink || source->source) continue;
    if (!may_pass_on_factors(member.calibrated.name) || element_count(shape) / shape.back() > kMostRows) continue;
    const std::vector<Feed> feeds = feeds_between(shape, block.shape_of(sink));
    if (feeds.empty()) continue;
    if (!sample) sample = block.sample_of(sink);
    // If nothing undoes the source's own columns, it fails. That must not hide the factors of its rows.
    const bool is_loose = !source->columns && !source->is_broken && has_factors(source->free_columns);
    Fitted& rows = fits[source->member];
    if (rows.factors.empty())
      rows = fit_rows(member.calibrated, member.original,
                      is_loose ? source->free_columns.factors : span_of(source->columns), block.progress);
    for (const Feed& feed : feeds) {
      RowSample::Trial trial = sample->trial_of(columns_to_try(rows, feed, sink));
      if (!best || trial.misfit < best->trial.misfit) best = {source, feed, rows, std::move(trial), is_loose};
    }
  }
  if (!best || (sink.norm && !(best->trial.misfit < sink.misfit))) return;
  // The rows of the later layer have no factors, so what they share belongs to its columns.
  multiply(sink.free_columns, std::exchange(sink.usual_row, 1));
  // Beside a broken partner a weight keeps its own factors, so that only the partner fails.
  const bool is_source_at_fault = best->source->is_broken && has_factors(sink.free_columns) && !sink.is_broken;
  const bool is_sink_at_fault = sink.is_broken && has_factors(best->rows) && !best->source->is_broken;
  if (!is_source_at_fault && !is_sink_at_fault &&
      !sample->is_explained_by(columns_to_try(best->rows, best->feed, sink)))
    return;
  if (!sink.is_broken && !is_source_at_fault)
    share_common_factor(sink.free_columns, best->feed, best->is_loose, best->rows);
  link(block, *best->source, sink, best->feed, best->rows, is_source_at_fault);
}

}  // namespace

void find_factors_of_layers(Block& block) {
  std::map<std::string_view, std::vector<Weight*>> by_parent;
  for (Weight& weight : block.weights) by_parent[parent_of(block.name_of(weight.member))].push_back(&weight);
  std::vector<std::span<Weight* const>> modules;
  std::vector<int64_t> elements;
  for (const auto& [parent, siblings] : by_parent) {
    if (siblings.size() > kMostSiblings) continue;
    modules.emplace_back(siblings);
    elements.push_back(element_count(block.shape_of(*siblings.front())));
  }
  cpu::for_each_tensor(elements, [&](size_t i) {
    std::map<size_t, Fitted> fits;
    for (Weight* sink : modules[i]) link_to_source(block, *sink, modules[i], fits);
  });
}

}  // namespace tolera::calibration
