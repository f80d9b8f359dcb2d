#include "compare/diagnosis/slice_search.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "compare/diagnosis/evidence.h"
#include "core/boxes.h"

namespace tolera::diagnosis {
namespace {

// Any group is made of runs of this length.
constexpr int64_t kShortRun = 4;
// Only a power of two from this on is taken for a tile that leaves a partial one at the end.
constexpr int64_t kLeastPartialTile = 8;
// These bound the reads and the time of the search.
constexpr int64_t kStripLength = 8192;
constexpr int64_t kStripElements = 4096;
constexpr int64_t kLeastStripLines = 4;
constexpr int64_t kMostStripWidth = 32;
constexpr int64_t kGroupsEachWay = 16;
// In twice the log of the likelihood, which is about 1 for a border that is none: what each border must gain, and what
// they must gain in all. A quantiser shrinks some groups more than others, so the price also grows with their size.
constexpr double kPriceOfBorder = 3;
constexpr double kPriceOfElement = 1.0 / 64;
constexpr double kPriceOfCut = 2 * kLeastBitsOfEvidence;
// A number that changes smoothly differs as much between groups that start elsewhere.
constexpr double kLeastGainOverShifted = 2.5;

// The axis along which neighbours most clearly share a number.
std::optional<int> axis_of_runs(const SampledFailure& failure, Term term, const Window& window) {
  std::optional<int> best;
  double least_share = kMostShareLeftWithRounding;
  for (const int64_t axis : long_axes(window.box.extent)) {
    Dims run = Dims::filled(failure.shape().size(), 1);
    run[axis] = kShortRun;
    const std::vector<SliceSums> slices = sum_slices(window.pairs, window.box, run);
    const double typical = typical_sizes(slices, term);
    double left = 0;
    double fault = 0;
    for (const SliceSums& slice : slices) {
      if (slice.count < 2 || !exceeds_encoding(slice, term, typical, failure.dtypes)) continue;
      left += slice.left(term);
      fault += slice.fault(term);
    }
    if (!(left < least_share * fault)) continue;
    best = axis;
    least_share = left / fault;
  }
  return best;
}

// Long along `axis`, and then wide along `shared`, within the slice that holds the index.
Box strip_through(const Dims& index, const Dims& shape, const Dims& slice, int axis, int shared) {
  const int64_t length = std::min(shape[axis], kStripLength);
  const int64_t first = index[shared] / slice[shared] * slice[shared];
  const int64_t width = shared == axis ? 1 : std::min({shape[shared] - first, slice[shared], kMostStripWidth});
  Dims others = shape;
  others[axis] = others[shared] = 1;
  Box box = box_around(index, others,
                       std::max(kStripElements / length, kLeastStripLines) / std::min(width, kLeastStripLines));
  box.origin[shared] = std::max(first, index[shared] - width + 1);
  box.extent[shared] = width;
  box.origin[axis] = std::clamp<int64_t>(index[axis] - length / 2, 0, shape[axis] - length);
  box.extent[axis] = length;
  return box;
}

// A least-squares number with a variance that assumes nothing of how the noise follows the values (the HC3 estimate).
struct NumberFit {
  double count = 0;
  double weight = 0;
  double moment = 0;
  double weight_squares = 0;
  double products = 0;
  double moment_squares = 0;

  void merge(const NumberFit& other) {
    count += other.count;
    weight += other.weight;
    moment += other.moment;
    weight_squares += other.weight_squares;
    products += other.products;
    moment_squares += other.moment_squares;
  }
  double slope() const { return moment / weight; }
  // How many elements have a say.
  double effective_count() const { return weight * weight / weight_squares; }
  double variance(double least_noise) const {
    const double left = std::max(moment_squares - slope() * (2 * products - slope() * weight_squares), 0.0);
    const double unleveraged = weight * (1 - 1 / effective_count());
    return (left + kShareLostInSums * moment_squares) / (unleveraged * unleveraged) + least_noise / effective_count();
  }
};

// Between two neighbouring groups, which together span `begin` to `end`.
struct Border {
  int64_t begin;
  int64_t end;
  double gain;
};

// Lines along one axis, whose cross section lies in one slice.
class Strips {
 public:
  Strips(const SampledFailure& failure, Term term, const Dims& slice, int axis, int shared)
      : term_(term), rounding_(failure.dtypes.epsilon() * failure.dtypes.epsilon() / 12) {
    // Neighbours may have the same number by chance, so the far corners of the mismatches have a say too.
    const Box all = failure.bounding_box();
    Dims last = all.origin;
    for (int k = 0; k < last.size(); ++k) last[k] += all.extent[k] - 1;
    Dims section = slice;
    section[axis] = 1;
    std::vector<Dims> origins;
    for (const Dims& index : {failure.summary.diagnosis.worst[0].index, all.origin, last}) {
      const Box box = strip_through(index, failure.shape(), slice, axis, shared);
      if (std::ranges::count(origins, box.origin) == 0) add_lines(Window(failure, box), section, axis, index[axis]);
      origins.push_back(box.origin);
    }
  }

  // Groups start at the multiples of `group`, less the `shift`.
  std::vector<Border> borders(int64_t group, int64_t shift = 0) const {
    std::vector<Border> borders;
    for (const Line& line : lines_) {
      const int64_t start = ((line.anchor + shift) / group - kGroupsEachWay) * group - shift;
      NumberFit before;
      int64_t before_begin = 0;
      for (int64_t k = 0; k <= 2 * kGroupsEachWay; ++k) {
        const int64_t begin = std::max(start + k * group, line.first);
        const int64_t end = std::min(start + (k + 1) * group, line.first + std::ssize(line.cells));
        NumberFit own;
        for (int64_t i = begin; i < end; ++i) own.merge(line.cells[i - line.first]);
        if (const double gain = gain_between(before, own, line); std::isfinite(gain))
          borders.push_back({before_begin, end, gain});
        before = own;
        before_begin = begin;
      }
    }
    return borders;
  }

 private:
  struct Line {
    int64_t first;
    int64_t anchor;
    double mean_square;  // of the values
    std::vector<NumberFit> cells;
  };

  void add_lines(const Window& window, const Dims& section, int axis, int64_t anchor) {
    const Dims counts = slices_in(window.box, section).extent;
    std::vector<NumberFit> cells(element_count(counts));
    double squares = 0;
    for_each_run(window.box, section, [&](int64_t number, int64_t start, int64_t count) {
      for (int64_t i = start; i < start + count; ++i) {
        const double value = window.pairs.expected[i];
        const double error = window.pairs.actual[i] - value;
        if (!std::isfinite(error)) continue;
        const double weight = term_ == Term::kFactor ? value * value : 1;
        const double moment = term_ == Term::kFactor ? value * error : error;
        cells[number].merge({1, weight, moment, weight * weight, weight * moment, moment * moment});
        squares += value * value;
      }
    });
    const int64_t length = counts[axis];
    const int64_t stride = dense_strides(counts)[axis];
    for (int64_t k = 0; k < std::ssize(cells) / length; ++k) {
      Line& line = lines_.emplace_back(Line{window.box.origin[axis], anchor, squares / window.pairs.size(), {}});
      for (int64_t i = 0; i < length; ++i) line.cells.push_back(cells[(k / stride * length + i) * stride + k % stride]);
    }
  }

  // Student's t as twice the log of a likelihood ratio, less the price. Not finite unless both have values to go by.
  double gain_between(const NumberFit& a, const NumberFit& b, const Line& line) const {
    if (a.count < 2 || b.count < 2) return NAN;
    const auto variance_of = [&](const NumberFit& own) {
      const double size = term_ == Term::kFactor ? std::pow(1 + own.slope(), 2) : line.mean_square;
      return own.variance(rounding_ * size);
    };
    const double freedom = 2 * (std::min(a.effective_count(), b.effective_count()) - 1);
    const double t_squared = std::pow(a.slope() - b.slope(), 2) / (variance_of(a) + variance_of(b));
    return freedom * std::log1p(t_squared / freedom) - kPriceOfBorder - kPriceOfElement * (a.count + b.count);
  }

  Term term_;
  double rounding_;  // squared and relative
  std::vector<Line> lines_;
};

// Of the borders that lie inside groups of the given size. A fault may lie at one of them, or be slight at all.
double gain_within(const std::vector<Border>& borders, int64_t group) {
  double sum = 0;
  double largest = 0;
  for (const Border& border : borders) {
    if (border.begin / group != (border.end - 1) / group) continue;
    sum += border.gain;
    largest = std::max(largest, border.gain);
  }
  return std::max(sum, largest - 2 * std::log1p(borders.size()));
}

// How many neighbours along the axis share a number, given the extents of the slice along the others: of the sizes
// that leave no border inside a group, the one with the clearest borders between them.
int64_t extent_along(const SampledFailure& failure, Term term, const Dims& slice, int axis, int shared) {
  const int64_t size = failure.shape()[axis];
  const Strips strips(failure, term, slice, axis, shared);
  std::map<int64_t, std::vector<Border>> by_group;
  for (int64_t group = std::min(size - 1, kStripLength); group > 0; --group) {
    if (size % group == 0 || (group >= kLeastPartialTile && std::has_single_bit<uint64_t>(group)))
      by_group[group] = strips.borders(group);
  }
  const auto is_uniform = [&](int64_t group) {
    return std::ranges::all_of(by_group,
                               [&](const auto& own) { return gain_within(own.second, group) <= kPriceOfCut; });
  };
  if (is_uniform(size)) return size;
  int64_t best = 1;
  double best_gain = 0;
  for (const auto& [group, borders] : by_group) {
    const double gain = gain_within(borders, size);
    if (gain <= best_gain || !is_uniform(group)) continue;
    if (group > 1 && gain <= kLeastGainOverShifted * gain_within(strips.borders(group, group / 2), size)) continue;
    best = group;
    best_gain = gain;
  }
  return best;
}

}  // namespace

double typical_sizes(std::span<const SliceSums> slices, Term term) {
  double sum = 0;
  for (const SliceSums& slice : slices) sum += slice.sizes(term);
  return sum / static_cast<double>(slices.size());
}

std::vector<SliceGuess> likely_slices(const SampledFailure& failure, Term term, const Window& window) {
  const std::optional<int> shared = axis_of_runs(failure, term, window);
  if (!shared) return {};
  const Dims& shape = failure.shape();
  Dims slice = Dims::filled(shape.size(), 1);
  const int64_t alone = slice[*shared] = extent_along(failure, term, slice, *shared, *shared);
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (axis != *shared && shape[axis] > 1) slice[axis] = extent_along(failure, term, slice, axis, *shared);
  }
  if (element_count(slice) > alone) slice[*shared] = extent_along(failure, term, slice, *shared, *shared);

  // The strips may have missed a border, above all where one value outweighs the rest of its row.
  Dims finer = slice;
  Dims line = Dims::filled(shape.size(), 1);
  line[*shared] = slice[*shared];
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (axis != *shared && (slice[axis] < shape[axis] || shape[axis] > kStripLength)) finer[axis] = 1;
  }
  std::vector<SliceGuess> guesses{{slice, true}};
  for (const Dims& own : {finer, line}) {
    if (own != guesses.back().extents) guesses.push_back({own, false});
  }
  return guesses;
}

}  // namespace tolera::diagnosis
