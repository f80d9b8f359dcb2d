#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/place.h"
#include "core/advice.h"
#include "core/boxes.h"

namespace tolera::diagnosis {
namespace {

// A few, unless they are the padding of a batch, which has one for each sequence.
constexpr size_t kMostBoxes = 8;
constexpr size_t kMostBoxesOfPadding = 128;
constexpr size_t kShownBoxes = 4;
constexpr int64_t kLeastMismatches = 16;
constexpr double kMostShareOfStrays = 1.0 / 16;
// Several boxes are better than one around them all only if they are nearly full, or leave out a quarter of it.
constexpr double kNearlyFull = 0.9;
// Mismatches that fill so much of a box or a lattice need no finer description.
constexpr double kFull = 0.95;
// One wrong value throughout has already ruled out noise, so a smaller or thinner box is then worth naming.
constexpr double kLeastConstantFill = 0.25;
constexpr double kConstantChanceLimit = 5e-3;

// Whether each box is whole rows at the end of a sequence, or each at its start.
bool looks_like_padding(const std::vector<Box>& boxes, const Dims& shape) {
  for (int tokens = 1; tokens + 1 < shape.size(); ++tokens) {
    for (const bool at_end : {true, false}) {
      const auto is_padding = [&](const Box& box) {
        const bool touches = box.origin[tokens] == (at_end ? shape[tokens] - box.extent[tokens] : 0);
        return touches && box.extent[tokens] < shape[tokens] && box.extent.back() == shape.back();
      };
      if (std::all_of(boxes.begin(), boxes.end(), is_padding)) return true;
    }
  }
  return false;
}

// Of how many boxes would have been as remarkable.
double log_placements(const Box& box, const Dims& shape) {
  double sum = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int64_t room = shape[axis] - box.extent[axis];
    if (room > 0) sum += std::log(box.origin[axis] == 0 || box.origin[axis] == room ? 2 : room + 1);
  }
  return sum;
}

bool is_a_place(const Cover& cover, const SampledFailure& failure, bool is_constant) {
  const TensorReport& report = failure.report;
  if (cover.mismatches < 2) return false;
  // Where there are several boxes, each corner of each could have been any element.
  const double choices = cover.boxes.size() == 1 ? log_placements(cover.boxes[0], failure.shape())
                                                 : 2 * std::log(report.elements) * cover.boxes.size();
  const double limit = is_constant ? kConstantChanceLimit : kChanceLimit;
  if (!is_no_accident(cover.volume, cover.mismatches, choices, report.elements, limit)) return false;
  const auto is_covered = [&](const Dims& index) {
    return std::ranges::any_of(cover.boxes, [&](const Box& box) { return holds(box, index); });
  };
  if (!is_covered(failure.summary.diagnosis.worst.front().index)) return false;
  const bool is_filled = cover.mismatches >= (is_constant ? kLeastConstantFill : kLeastFill) * cover.volume;
  if (is_filled && cover.volume <= kMostShareOfPlace * report.elements)
    return is_constant || stands_out(failure, is_covered);
  return cover.boxes.size() == 1 && is_a_range(failure, cover.boxes[0]);
}

// Takes a pass.
std::optional<Cover> search_boxes(const SampledFailure& failure, bool is_constant, bool allows_strays) {
  const TensorReport& report = failure.report;
  if (report.mismatches < kLeastMismatches || report.mismatches > kMostShareOfPlace * report.elements) return {};
  const auto runs = collect_runs(failure);
  if (!runs) return {};
  const int64_t around_all = element_count(failure.bounding_box().extent);
  // Where the finest boxes are too many, those along the first axis still tell which batches are wrong.
  const Dims& shape = failure.shape();
  for (const int64_t axes : {int64_t{shape.size()}, long_axes(shape).front() + 1}) {
    std::optional<Cover> cover = cover_runs(*runs, shape, axes);
    if (!cover) continue;
    if (cover->boxes.empty()) break;
    if (cover->boxes.size() > (looks_like_padding(cover->boxes, shape) ? kMostBoxesOfPadding : kMostBoxes)) continue;
    if (cover->mismatches < (allows_strays ? 1 - kMostShareOfStrays : 1) * report.mismatches) continue;
    if (cover->mismatches < kNearlyFull * cover->volume && cover->volume > kMostShareOfPlace * around_all) continue;
    if (is_a_place(*cover, failure, is_constant)) return cover;
  }
  return {};
}

// A box for each index that a period leaves, if they are few.
std::optional<Cover> slices_of(const Pattern& periodic, const Cover& all) {
  const int axis = *periodic.axis;
  const int64_t count = ceil_div(all.boxes[0].extent[axis], *periodic.period);
  if (std::cmp_greater(count, kMostBoxes)) return {};
  Cover cover{std::vector(count, all.boxes[0]), all.mismatches};
  for (int64_t i = 0; i < count; ++i) {
    cover.boxes[i].origin[axis] += i * *periodic.period;
    cover.boxes[i].extent[axis] = 1;
  }
  return cover;
}

}  // namespace

Pattern pattern_of(const Cover& cover, const Failure& failure) {
  std::vector<std::string> slices;
  std::vector<Pattern::Ranges> boxes;
  for (const Box& box : cover.boxes) {
    if (slices.size() < kShownBoxes) slices.push_back(slices_text(box, failure.shape()));
    boxes.push_back(ranges_of(box));
  }
  const int64_t strays = failure.report.mismatches - cover.mismatches;
  std::string text = fmt::format("all {}mismatches lie in {}", strays > 0 ? fmt::format("but {} ", strays) : "",
                                 fmt::join(slices, ", "));
  if (boxes.size() == 1) return {.kind = "region", .text = text, .ranges = boxes[0]};
  if (boxes.size() > kShownBoxes) text += fmt::format(" and {} more boxes", boxes.size() - kShownBoxes);
  if (looks_like_padding(cover.boxes, failure.shape())) {
    text += fmt::format(" (padding tokens? leave them out with {})", advice::name("--mask"));
  }
  return {.kind = "boxes", .text = text, .boxes = boxes};
}

Places find_places(const SampledFailure& failure, bool is_constant, bool allows_strays) {
  const TensorReport& report = failure.report;
  std::vector<Pattern> periods = find_periodic(failure);
  const Box box = failure.bounding_box();
  const Cover all{{box}, report.mismatches, element_count(box.extent)};
  Dims slots = box.extent;
  for (const Pattern& own : periods) slots[*own.axis] = ceil_div(slots[*own.axis], *own.period);
  const auto lattice = static_cast<double>(element_count(slots));

  const auto finer =
      report.mismatches < kFull * lattice ? search_boxes(failure, is_constant, allows_strays) : std::nullopt;
  if (finer && finer->boxes.size() > 1 && (periods.empty() || finer->volume <= kNearlyFull * lattice)) {
    return {{pattern_of(*finer, failure)}, finer};
  }
  if (!periods.empty()) {
    Places found{periods, slices_of(periods[0], all)};
    // A box with regular gaps is better described by its period, unless it also confines the fault to a small part.
    if (4 * all.volume <= report.elements && is_a_place(all, failure, is_constant))
      found.patterns.push_back(pattern_of(all, failure));
    return found;
  }
  const bool is_sparse = report.mismatches < kLeastFill * all.volume;
  if (!(finer && is_sparse) && is_a_place(all, failure, is_constant)) return {{pattern_of(all, failure)}, all};
  if (finer) return {{pattern_of(*finer, failure)}, finer};
  // A box that takes most of the tensor says little by itself, but a cause may hold in just that.
  const bool is_large = all.volume > kMostShareOfPlace * report.elements && all.volume < report.elements;
  return {.cover = is_large && !is_sparse ? std::optional(all) : std::nullopt};
}

}  // namespace tolera::diagnosis
