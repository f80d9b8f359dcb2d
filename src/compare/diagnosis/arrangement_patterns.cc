#include <algorithm>
#include <cstdlib>
#include <random>

#include "compare/diagnosis/adapted_readers.h"
#include "compare/diagnosis/patterns.h"
#include "core/text.h"
#include "cpu/comparison/pair_block.h"

namespace tolera::diagnosis {
namespace {

constexpr int64_t kLargestShift = 32;
constexpr int kMostPermutations = 40320;  // all orders of eight axes
// Full passes that a search may spend on guesses that then fail.
constexpr int kMostFullChecks = 6;
constexpr int kScatteredProbes = 24;

// Tries a guess on a few single elements, which nearly always refute a wrong one, before it tries all of them.
class Trial {
 public:
  explicit Trial(const Suspect& suspect)
      : suspect_(suspect),
        pair_(suspect.actual.layout().dtype, suspect.expected.layout().dtype, suspect.report.criterion) {}

  bool has_checks_left() const { return full_checks_ < kMostFullChecks; }

  // Probes outside the readers' shape are passed over.
  bool holds(const TensorReader& actual, const TensorReader& expected, const std::vector<Dims>& probes) {
    const Dims& shape = expected.layout().shape;
    for (const Dims& index : probes) {
      const auto inside = [](int64_t i, int64_t size) { return i >= 0 && i < size; };
      if (std::equal(index.begin(), index.end(), shape.begin(), inside) && !agrees_at(actual, expected, index))
        return false;
    }
    std::minstd_rand random;
    for (int i = 0; i < kScatteredProbes; ++i) {
      Dims index = shape;
      for (int64_t& size : index) size = static_cast<int64_t>(random()) % size;
      if (!agrees_at(actual, expected, index)) return false;
    }
    ++full_checks_;
    return agree_everywhere(actual, expected, suspect_.report.criterion, suspect_.progress);
  }

 private:
  bool agrees_at(const TensorReader& actual, const TensorReader& expected, const Dims& index) {
    const Box element{index, Dims::filled(index.size(), 1)};
    pair_.reset(actual.read(element, actual_scratch_).data, expected.read(element, expected_scratch_).data, 1);
    return *pair_.mark_close() != 0;
  }

  const Suspect& suspect_;
  cpu::PairBlock pair_;
  Scratch actual_scratch_;
  Scratch expected_scratch_;
  int full_checks_ = 0;
};

// Goes through the orders of actual's axes that give expected's shape.
class PermutationSearch {
 public:
  explicit PermutationSearch(const Suspect& suspect)
      : suspect_(suspect), own_shape_(suspect.actual.layout().shape), axes_(own_shape_), trial_(suspect) {}

  std::optional<Dims> run() { return place(0, 0) ? std::optional(axes_) : std::nullopt; }

 private:
  bool place(int position, uint64_t used) {
    if (position == axes_.size()) return holds();
    for (int axis = 0; axis < axes_.size() && tried_ < kMostPermutations && trial_.has_checks_left(); ++axis) {
      if ((used >> axis & 1) != 0 || own_shape_[axis] != suspect_.shape()[position]) continue;
      axes_[position] = axis;
      if (place(position + 1, used | uint64_t{1} << axis)) return true;
      if (own_shape_[axis] == 1) break;  // axes of size 1 are all alike
    }
    return false;
  }

  bool holds() {
    ++tried_;
    // A mismatch must be put right both as an element of expected and as one of actual.
    std::vector<Dims> probes;
    for (const Element& mismatch : suspect_.report.first) {
      probes.push_back(mismatch.index);
      probes.push_back(permute(mismatch.index, axes_));
    }
    return trial_.holds(PermutedReader(suspect_.actual, axes_), suspect_.expected, probes);
  }

  const Suspect& suspect_;
  Dims own_shape_;
  Dims axes_;
  Trial trial_;
  int tried_ = 0;
};

bool shift_holds(const Suspect& suspect, const Spread::Axis& spread, int axis, int64_t by, Trial& trial) {
  const int64_t overlap = suspect.shape()[axis] - std::abs(by);
  Box actual_part{Dims::filled(suspect.shape().size(), 0), suspect.shape()};
  actual_part.extent[axis] = overlap;
  Box expected_part = actual_part;
  (by > 0 ? actual_part : expected_part).origin[axis] = std::abs(by);

  // A shift that only pushes the mismatches over the edge explains nothing, and a few elements may agree by luck.
  const int64_t least_overlap = suspect.expected.layout().dtype == DType::kBool ? 32 : 4;
  if (spread.last < std::abs(by) || spread.first >= overlap || element_count(actual_part.extent) < least_overlap)
    return false;

  std::vector<Dims> probes;
  for (const Element& mismatch : suspect.report.first) {
    probes.push_back(mismatch.index);
    probes.push_back(mismatch.index);
    probes.back()[axis] -= std::abs(by);
  }
  return trial.holds(SlicedReader(suspect.actual, actual_part), SlicedReader(suspect.expected, expected_part), probes);
}

}  // namespace

void add_permutation(const Suspect& suspect, std::vector<Pattern>& patterns) {
  if (element_count(suspect.shape()) == 0) return;
  if (const std::optional<Dims> axes = PermutationSearch(suspect).run()) {
    patterns.push_back(
        {Pattern::Permuted{*axes}, fmt::format("the axes are in another order: transpose(actual, {}) agrees", *axes)});
  }
}

void add_shift(const Suspect& suspect, const Findings& findings, std::vector<Pattern>& patterns) {
  Trial trial(suspect);
  for (int64_t distance = 1; distance <= kLargestShift; ++distance) {
    for (int axis = suspect.shape().size() - 1; axis >= 0; --axis) {
      const int64_t size = suspect.shape()[axis];
      if (distance > std::max(size / 2, std::min<int64_t>(size - 1, 3))) continue;
      for (const int64_t by : {distance, -distance}) {
        if (!trial.has_checks_left() || !shift_holds(suspect, findings.axes[axis], axis, by, trial)) continue;
        patterns.push_back(
            {Pattern::Shifted{axis, by}, fmt::format("shifted along axis {}: actual[i {} {}] agrees with expected[i]",
                                                     axis, by > 0 ? '+' : '-', distance)});
        return;
      }
    }
  }
}

}  // namespace tolera::diagnosis
