#include "compare/diagnosis/slice_order.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <random>

#include "compare/diagnosis/evidence.h"
#include "core/dtypes.h"
#include "core/layout.h"
#include "cpu/threads.h"

namespace tolera::diagnosis {
namespace {

// Any vocabulary. Along a longer axis, only rules that repeat within a window are sought.
constexpr int64_t kLongestAxis = 1 << 18;
constexpr int64_t kWindow = 4096;
// Values kept of each slice, and of each side: 16 MiB.
constexpr int64_t kMostWidth = 128;
constexpr int64_t kMostValues = 1 << 21;
constexpr int kProbes = 48;
// A few values decide this, so it is laxer than the test that follows on the tensors.
constexpr double kMostShareLeftOfProbes = 0.25;
constexpr double kClearlyCloser = 0.5;
// The noise of a few values is up to this many times that of all.
constexpr double kLuck = 2;
constexpr int64_t kBatchSlices = 1024;
// Bounds the time of a search among slices that are much alike.
constexpr int64_t kMostComparisons = 1 << 23;

// Squared, and as a share of a slice's size.
double most_gap_under(double noise) { return std::pow(kLuck * std::max(kMostNoise, noise), 2); }

// Writes the values of a box slice by slice. NaN and Inf are left to the test on the tensors.
void copy_by_slice(const TensorReader& reader, const Box& box, int axis, bool with_imag, double* slices) {
  const std::vector<double> values = values_in(reader, box, with_imag);
  int64_t inner = with_imag ? 2 : 1;
  for (int later = axis + 1; later < box.extent.size(); ++later) inner *= box.extent[later];
  const int64_t count = box.extent[axis];
  const int64_t width = std::ssize(values) / count;
  const auto finite = [](double value) { return std::isfinite(value) ? value : 0; };
  const double* next = values.data();
  for (int64_t start = 0; start < width; start += inner) {
    for (int64_t slice = 0; slice < count; ++slice, next += inner) {
      std::transform(next, next + inner, slices + slice * width + start, finite);
    }
  }
}

// Calls `work` with each batch of [0, count), on all threads. The batches do not depend on those.
void for_each_batch(int64_t count, const std::function<void(int64_t begin, int64_t end)>& work) {
  if (count <= kBatchSlices) return work(0, count);
  cpu::parallel_for(ceil_div(count, kBatchSlices), [&](int64_t first, int64_t last) {
    for (int64_t batch = first; batch < last; ++batch)
      work(batch * kBatchSlices, std::min((batch + 1) * kBatchSlices, count));
  });
}

}  // namespace

SliceOrder::SliceOrder(const Failure& failure, int axis, const Dims& mismatch)
    : axis_size_(failure.shape()[axis]), noise_(failure.noise) {
  const int64_t start = axis_size_ > kLongestAxis ? mismatch[axis] / kWindow * kWindow : 0;
  count_ = axis_size_ > kLongestAxis ? std::min(kWindow, axis_size_ - start) : axis_size_;
  anchor_ = mismatch[axis] - start;
  Dims across = failure.shape();
  across[axis] = 1;
  Box box = box_around(mismatch, across, std::min(kMostWidth, kMostValues / count_));
  box.origin[axis] = start;
  box.extent[axis] = count_;
  const bool with_imag = is_complex(failure.actual.layout().dtype) || is_complex(failure.expected.layout().dtype);
  width_ = element_count(box.extent) / count_ * (with_imag ? 2 : 1);
  actual_.resize(count_ * width_);
  expected_.resize(count_ * width_);
  for_each_batch(count_, [&](int64_t begin, int64_t end) {
    Box part = box;
    part.origin[axis] += begin;
    part.extent[axis] = end - begin;
    copy_by_slice(failure.actual, part, axis, with_imag, &actual_[begin * width_]);
    copy_by_slice(failure.expected, part, axis, with_imag, &expected_[begin * width_]);
  });
}

double SliceOrder::distance(int64_t in_actual, int64_t in_expected, double bound) const {
  double squares = 0;
  for (int64_t i = 0; i < width_ && squares <= bound; ++i) {
    const double gap = actual_[in_actual * width_ + i] - expected_[in_expected * width_ + i];
    squares += gap * gap;
  }
  return squares;
}

double SliceOrder::size_of_actual(int64_t index) const {
  const double* const values = &actual_[index * width_];
  return std::inner_product(values, values + width_, values, 0.0);
}

bool SliceOrder::are_copies(bool in_actual, int64_t first, int64_t second) const {
  if (std::max(first, second) >= count_) return false;
  const double* const values = (in_actual ? actual_ : expected_).data();
  return width_ > 1 && std::equal(values + first * width_, values + (first + 1) * width_, values + second * width_);
}

bool SliceOrder::is_flat_in_actual(int64_t index) const {
  const double* const values = &actual_[index * width_];
  return std::count(values, values + width_, values[0]) == width_;
}

std::optional<std::pair<OrderRule, double>> SliceOrder::best_rule() const {
  std::vector<int64_t> probes{anchor_};
  std::minstd_rand random;
  for (int i = 0; i < kProbes; ++i)
    probes.push_back(count_ <= kProbes ? i % count_ : static_cast<int64_t>(random()) % count_);
  double bound = 0;
  for (const int64_t probe : probes) bound += kMostShareLeftOfProbes * distance(probe, probe);
  const double anchor_bound = kMostShareLeftOfProbes * distance(anchor_, anchor_);

  const int64_t size = count_ == axis_size_ ? count_ : std::gcd(axis_size_, kWindow);
  const std::vector<OrderRule> rules = rules_for(size, axis_size_);
  const OrderRule* best = nullptr;
  for (const OrderRule& rule : rules) {
    const auto left_at = [&](int64_t index, double most) {
      const int64_t source = rule.source_of(index);
      return distance(index, source < count_ ? source : index, most);
    };
    if (!(left_at(anchor_, anchor_bound) < anchor_bound)) continue;
    double left = 0;
    for (size_t i = 0; i < probes.size() && left < bound; ++i) left += left_at(probes[i], bound);
    if (!(left < bound)) continue;
    best = &rule;
    bound = kClearlyCloser * left;
  }
  if (best == nullptr) return {};
  return std::pair(*best, static_cast<double>(rules.size()));
}

std::optional<int64_t> SliceOrder::nearest_to(int64_t index, int64_t guess, const Search& search,
                                              int64_t& budget) const {
  const double size = size_of_actual(index);
  const double enough = search.noise * size;
  const double most = most_gap_under(noise_) * size;
  int64_t best = index;
  double nearest = distance(index, index);
  const auto offer = [&](int64_t other) {
    const double own = distance(index, other, nearest);
    if (own < nearest) best = other;
    nearest = std::min(nearest, own);
  };
  if (nearest > enough && guess < count_) offer(guess);
  if (nearest <= enough) return best;

  const auto& sorted = search.by_first_value;
  const double key = actual_[index * width_];
  auto above = std::lower_bound(sorted.begin(), sorted.end(), std::pair(key, int64_t{0}));
  for (auto below = above; nearest > enough && (below != sorted.begin() || above != sorted.end());) {
    const bool goes_up =
        below == sorted.begin() || (above != sorted.end() && above->first - key < key - below[-1].first);
    const auto& [value, other] = goes_up ? *above++ : *--below;
    if ((value - key) * (value - key) > std::min(nearest, most)) break;
    if (--budget < 0) return {};
    offer(other);
  }
  // A slice of zeros has only noise, and so no size to be near by.
  if (nearest > std::max(most, kLuck * kLuck * search.anchor_distance)) return {};
  return best;
}

std::optional<std::vector<int64_t>> SliceOrder::nearest_slices() const {
  if (count_ < axis_size_) return {};
  const double bound = kMostShareLeft * distance(anchor_, anchor_);
  double least = bound;
  for (int64_t other = 0; other < count_; ++other) least = std::min(least, distance(anchor_, other, least));
  const double size = size_of_actual(anchor_);
  if (!(least < bound) || least > most_gap_under(noise_) * size) return {};
  // The anchor's partner shows how large the noise is.
  Search search{least, least == 0 ? 0 : std::max(kLuck * kLuck * least / size, noise_ * noise_)};
  for (int64_t i = 0; i < count_; ++i) search.by_first_value.emplace_back(expected_[i * width_], i);
  std::sort(search.by_first_value.begin(), search.by_first_value.end());

  std::vector<int64_t> order(count_);
  std::atomic<bool> all_found = true;
  for_each_batch(count_, [&](int64_t begin, int64_t end) {
    int64_t budget = kMostComparisons * (end - begin) / count_;
    for (int64_t index = begin; index < end && all_found; ++index) {
      const std::optional<int64_t> nearest =
          nearest_to(index, index > begin ? order[index - 1] + 1 : index, search, budget);
      order[index] = nearest.value_or(index);
      if (!nearest) all_found = false;
    }
  });
  if (!all_found) return {};
  return order;
}

}  // namespace tolera::diagnosis
