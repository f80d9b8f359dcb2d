#include <algorithm>
#include <cmath>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/move_trial.h"
#include "compare/views/adapted_readers.h"
#include "core/boxes.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// A warp, or a vector of bytes. Even a short axis is tried up to the second limit.
constexpr int64_t kLargestShift = 32;
constexpr int64_t kLargestShiftOfShortAxis = 3;
// Fewer elements than this may repeat by luck in data of a few values, and too few are seen to tell that.
constexpr int64_t kLeastOverlap = 4;
// Probes are few, so misfits within this factor count as equal, and the shorter shift goes first.
constexpr double kEqualMisfits = 2;

struct Shift {
  int axis;
  int64_t by;
  double misfit = 0;  // the mean gap of the probes
};

class ShiftSearch {
 public:
  ShiftSearch(const SampledFailure& failure, bool is_far)
      : failure_(failure),
        shape_(failure.shape()),
        is_far_(is_far),
        probes_(with_random_probes(indices_of(failure.listed), shape_)),
        trial_(failure) {}

  std::optional<Cause> run() {
    for (const Shift& shift : likely_shifts()) {
      if (!trial_.has_tries_left()) break;
      const auto outcome = confirm(shift);
      if (!outcome) continue;
      const std::string text = fmt::format("shifted along axis {}: actual[i {} {}] agrees with expected[i]{}",
                                           shift.axis, shift.by > 0 ? '+' : '-', std::abs(shift.by), outcome->proviso);
      return Cause{{.kind = "shifted", .text = text, .axis = shift.axis, .by = shift.by}, outcome->share_left};
    }
    return {};
  }

 private:
  // Best first: on smooth data, the neighbours of the right shift also pass a loose tolerance.
  std::vector<Shift> likely_shifts() {
    std::vector<Shift> shifts;
    double least_misfit = INFINITY;
    for (int64_t distance = 1; distance <= kLargestShift; ++distance) {
      for (int axis = shape_.size() - 1; axis >= 0; --axis) {
        if (distance > std::max(shape_[axis] / 2, std::min(shape_[axis] - 1, kLargestShiftOfShortAxis))) continue;
        if (failure_.report.elements / shape_[axis] * (shape_[axis] - distance) < kLeastOverlap) continue;
        guesses_ += 2;
        if ((2 * distance >= shape_[axis]) != is_far_) continue;
        // A shift that only pushes the mismatches over the edge explains nothing.
        const Spread::Axis& spread = failure_.summary.axes[axis];
        if (spread.last < distance || spread.first >= shape_[axis] - distance) continue;
        for (const int64_t by : {distance, -distance}) {
          const std::optional<double> misfit = misfit_of(axis, by);
          if (!misfit) continue;
          shifts.push_back({axis, by, *misfit});
          least_misfit = std::min(least_misfit, *misfit);
        }
      }
    }
    const auto rank = [&](const Shift& shift) { return std::max(shift.misfit, kEqualMisfits * least_misfit); };
    std::stable_sort(shifts.begin(), shifts.end(), [&](const Shift& a, const Shift& b) { return rank(a) < rank(b); });
    return shifts;
  }

  // Of the guess that expected[i] is actual[i + by] along the axis. None if a probe refutes it.
  std::optional<double> misfit_of(int axis, int64_t by) {
    double sum = 0;
    int count = 0;
    const auto agrees_at = [&](const Dims& index) {
      Dims moved = index;
      moved[axis] += by;
      if (std::min(index[axis], moved[axis]) < 0 || std::max(index[axis], moved[axis]) >= shape_[axis]) return true;
      const std::optional<double> gap = trial_.probe(moved, index);
      sum += gap.value_or(0);
      ++count;
      return gap.has_value();
    };
    // A mismatch must be put right both as an element of expected and as one of actual.
    for (const Dims& index : probes_) {
      Dims source = index;
      source[axis] -= by;
      if (!agrees_at(index) || !agrees_at(source)) return {};
    }
    return sum / std::max(count, 1);
  }

  // The first or the last `length` indices of an axis.
  Box end_of(int axis, int64_t length, bool last) const {
    Box box = whole_box(shape_);
    box.origin[axis] = last ? shape_[axis] - length : 0;
    box.extent[axis] = length;
    return box;
  }

  std::optional<MoveTrial::Outcome> confirm(const Shift& shift) {
    const int64_t overlap = shape_[shift.axis] - std::abs(shift.by);
    const Box in_expected = end_of(shift.axis, overlap, shift.by < 0);
    const SlicedReader undone(failure_.actual, end_of(shift.axis, overlap, shift.by > 0));
    const SlicedReader expected(failure_.expected, in_expected);
    const SlicedReader unmoved(failure_.actual, in_expected);
    std::vector<Dims> near = indices_of(failure_.listed);
    for (Dims& index : near) index[shift.axis] -= in_expected.origin[shift.axis];
    return trial_.confirm({undone, expected, &unmoved}, near, {.rival_guesses = guesses_});
  }

  const SampledFailure& failure_;
  const Dims& shape_;
  bool is_far_;
  std::vector<Dims> probes_;
  MoveTrial trial_;
  double guesses_ = 0;
};

}  // namespace

std::optional<Cause> find_shifted(const SampledFailure& failure) { return ShiftSearch(failure, false).run(); }

std::optional<Pattern> find_shifted_far(const SampledFailure& failure) {
  return pattern_of(ShiftSearch(failure, true).run());
}

}  // namespace tolera::diagnosis
