#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "compare/diagnosis/box_search.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/place.h"
#include "core/advice.h"

namespace tolera::diagnosis {
namespace {

// A few, unless they are the padding of a batch, which has one for each sequence.
constexpr size_t kMostBoxes = 8;
constexpr size_t kMostBoxesOfPadding = 128;
constexpr size_t kShownBoxes = 4;
constexpr int64_t kLeastMismatches = 16;
// Boxes that take more of the tensor say little.
constexpr double kMostShareOfTensor = 0.75;
constexpr double kMostShareOfStrays = 1.0 / 16;
// Several boxes are better than one around them all only if they are nearly full, or leave out half of it.
constexpr double kNearlyFull = 0.9;

bool holds(const Box& box, const Dims& index) {
  for (int axis = 0; axis < index.size(); ++axis) {
    if (index[axis] < box.origin[axis] || index[axis] >= box.origin[axis] + box.extent[axis]) return false;
  }
  return true;
}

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

bool is_worth_naming(const Cover& cover, const SampledFailure& failure, bool allows_strays) {
  const TensorReport& report = failure.report;
  const Dims& shape = failure.shape();
  if (cover.boxes.size() > (looks_like_padding(cover.boxes, shape) ? kMostBoxesOfPadding : kMostBoxes)) return false;
  const auto mismatches = static_cast<double>(cover.mismatches);
  const auto volume = static_cast<double>(cover.volume);
  const auto elements = static_cast<double>(report.elements);
  if (mismatches < (allows_strays ? 1 - kMostShareOfStrays : 1) * static_cast<double>(report.mismatches)) return false;
  if (volume > kMostShareOfTensor * elements) return false;
  if (mismatches < kNearlyFull * volume && 2 * cover.volume > element_count(bounding_box(failure).extent)) return false;
  // Each corner of each box could have been any element.
  const double placements = 2 * static_cast<double>(cover.boxes.size()) * std::log(elements);
  return mismatches * std::log(volume / elements) + placements <= std::log(kChanceLimit);
}

std::string boxes_text(const Cover& cover, const Failure& failure) {
  std::vector<std::string> slices;
  for (const Box& box : std::span(cover.boxes).first(std::min(cover.boxes.size(), kShownBoxes))) {
    slices.push_back(slices_text(box, failure.shape()));
  }
  const int64_t strays = failure.report.mismatches - cover.mismatches;
  std::string text = fmt::format("all {}mismatches lie in {}", strays > 0 ? fmt::format("but {} ", strays) : "",
                                 fmt::join(slices, ", "));
  if (cover.boxes.size() > kShownBoxes) text += fmt::format(" and {} more boxes", cover.boxes.size() - kShownBoxes);
  if (cover.boxes.size() == 1) return text;
  if (!looks_like_padding(cover.boxes, failure.shape())) return text + " (a race, or the tiles at the edges?)";
  return text + fmt::format(" (padding tokens? leave them out with {})", advice::name("--mask"));
}

}  // namespace

std::optional<Pattern> find_boxes(const SampledFailure& failure, bool is_constant, bool allows_strays) {
  const auto mismatches = static_cast<double>(failure.report.mismatches);
  if (mismatches < kLeastMismatches || mismatches > kMostShareOfTensor * static_cast<double>(failure.report.elements))
    return {};
  const auto runs = collect_runs(failure);
  if (!runs) return {};
  std::optional<Cover> best;
  for (const bool outermost_first : {true, false}) {
    if (best && looks_like_padding(best->boxes, failure.shape())) break;
    std::optional<Cover> cover = cover_runs(*runs, failure.shape(), outermost_first);
    if (cover && cover->boxes.empty()) break;
    if (!cover || !is_worth_naming(*cover, failure, allows_strays)) continue;
    if (!best || cover->boxes.size() < best->boxes.size()) best = std::move(cover);
  }
  if (!best) return {};
  const auto is_covered = [&](const Dims& index) {
    return std::any_of(best->boxes.begin(), best->boxes.end(), [&](const Box& box) { return holds(box, index); });
  };
  if (!is_covered(failure.summary.diagnosis.worst.front().index)) return {};
  if (!is_constant && !stands_out(failure, is_covered)) return {};
  Pattern pattern{.kind = "boxes", .text = boxes_text(*best, failure)};
  for (const Box& box : best->boxes) pattern.boxes.push_back(ranges_of(box));
  return pattern;
}

}  // namespace tolera::diagnosis
