#include "compare/diagnosis/box_search.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>
#include <utility>

#include "core/layout.h"
#include "cpu/comparison/pair_block.h"

namespace tolera::diagnosis {
namespace {

// These bound the memory, to 6 MiB for each depth of cuts, and the time.
constexpr int64_t kMostRuns = 1 << 18;
constexpr int64_t kMostVisitedRuns = 8 * kMostRuns;
constexpr int kMostCuts = 256;
// The best of a few thousand cuts through evenly scattered mismatches gains less, in nats.
constexpr double kLeastGain = 10;
constexpr int64_t kLeastPerBox = 4;

using Runs = std::vector<MismatchRun>;

Runs runs_in(const Box& tile, const uint8_t* close, const Dims& shape) {
  Runs runs;
  const int64_t count = element_count(tile.extent);
  const int64_t width = tile.extent.back();
  const Dims strides = dense_strides(shape);
  const int64_t start = offset_of(tile.origin, strides);
  const auto next = [&](int mark, int64_t from, int64_t end) {
    const auto* const found = static_cast<const uint8_t*>(std::memchr(close + from, mark, end - from));
    return found == nullptr ? end : found - close;
  };
  for (int64_t begin = next(0, 0, count); begin < count;) {
    const int64_t end = next(1, begin, begin - begin % width + width);
    const int64_t position = start + offset_of(unravel(begin, tile.extent), strides);
    runs.push_back({position / shape.back(), position % shape.back(), position % shape.back() + end - begin});
    begin = next(0, end, count);
  }
  return runs;
}

// Of so many mismatches, if each element of the volume is one with the same chance.
double log_likelihood(double mismatches, double volume) {
  if (mismatches <= 0 || mismatches >= volume) return 0;
  return mismatches * std::log(mismatches / volume) + (volume - mismatches) * std::log1p(-mismatches / volume);
}

// Joins `other` to the box, if the two make a box along this axis.
bool join(Box& box, const Box& other, int along) {
  for (int axis = 0; axis < box.origin.size(); ++axis) {
    const bool is_aligned = box.origin[axis] == other.origin[axis] && box.extent[axis] == other.extent[axis];
    if (axis == along ? box.origin[axis] + box.extent[axis] != other.origin[axis] : !is_aligned) return false;
  }
  box.extent[along] += other.extent[along];
  return true;
}

void join_neighbours(std::vector<Box>& boxes, int rank) {
  std::sort(boxes.begin(), boxes.end(), [](const Box& a, const Box& b) {
    return std::lexicographical_compare(a.origin.begin(), a.origin.end(), b.origin.begin(), b.origin.end());
  });
  for (int axis = rank - 1; axis >= 0; --axis) {
    for (size_t i = 0; i < boxes.size(); ++i) {
      for (auto other = boxes.begin() + static_cast<ptrdiff_t>(i) + 1; other != boxes.end();) {
        other = join(boxes[i], *other, axis) ? boxes.erase(other) : other + 1;
      }
    }
  }
}

class Cutter {
 public:
  Cutter(const Dims& shape, int64_t axes) : shape_(shape), row_strides_(dense_strides(shape)), axes_(axes) {
    for (int64_t& stride : row_strides_) stride /= shape.back();
  }

  // False once the budget is spent.
  bool add(Runs runs) {
    int64_t mismatches = 0;
    for (const MismatchRun& run : runs) mismatches += run.end - run.begin;
    if (mismatches < kLeastPerBox) return true;
    visited_ += std::ssize(runs);
    if (visited_ > kMostVisitedRuns) return false;
    const Box box = bounds_of(runs);
    const int64_t volume = element_count(box.extent);
    for (int axis = 0; axis < axes_ && mismatches < volume; ++axis) {
      const Cut cut = best_cut(runs, box, axis, static_cast<double>(mismatches));
      if (cut.gain >= kLeastGain) return ++cuts_ <= kMostCuts && split(std::move(runs), cut);
    }
    if (static_cast<double>(mismatches) < kLeastFill * static_cast<double>(volume)) return true;
    cover_.boxes.push_back(box);
    cover_.mismatches += mismatches;
    cover_.volume += volume;
    return true;
  }

  Cover take() { return std::move(cover_); }

 private:
  struct Cut {
    int axis = 0;
    int64_t at = 0;
    double gain = 0;
  };

  std::pair<int64_t, int64_t> range_of(const MismatchRun& run, int axis) const {
    if (axis == shape_.size() - 1) return {run.begin, run.end};
    const int64_t index = run.row / row_strides_[axis] % shape_[axis];
    return {index, index + 1};
  }

  Box bounds_of(const Runs& runs) const {
    Box box{shape_, shape_};
    for (int axis = 0; axis < shape_.size(); ++axis) {
      int64_t last_end = 0;
      for (const MismatchRun& run : runs) {
        const auto [begin, end] = range_of(run, axis);
        box.origin[axis] = std::min(box.origin[axis], begin);
        last_end = std::max(last_end, end);
      }
      box.extent[axis] = last_end - box.origin[axis];
    }
    return box;
  }

  // The indices at which the number of mismatches for each index changes, in order, and by how much.
  std::vector<std::pair<int64_t, int64_t>> steps_along(const Runs& runs, const Box& box, int axis) const {
    std::vector<std::pair<int64_t, int64_t>> steps;
    const bool is_short = box.extent[axis] <= 2 * std::ssize(runs);
    for (int64_t i = 0; is_short && i <= box.extent[axis]; ++i) steps.emplace_back(i, 0);
    const auto note = [&](int64_t index, int64_t change) {
      if (is_short) {
        steps[index - box.origin[axis]].second += change;
      } else {
        steps.emplace_back(index - box.origin[axis], change);
      }
    };
    for (const MismatchRun& run : runs) {
      const auto [begin, end] = range_of(run, axis);
      const int64_t each = axis == shape_.size() - 1 ? 1 : run.end - run.begin;
      note(begin, each);
      note(end, -each);
    }
    if (!is_short) std::sort(steps.begin(), steps.end());
    return steps;
  }

  Cut best_cut(const Runs& runs, const Box& box, int axis, double mismatches) const {
    const auto volume = static_cast<double>(element_count(box.extent));
    const double slice = volume / static_cast<double>(box.extent[axis]);
    const double uncut = log_likelihood(mismatches, volume);
    Cut best{axis};
    int64_t index = 0;
    int64_t density = 0;
    double before = 0;
    for (const auto& [at, change] : steps_along(runs, box, axis)) {
      before += static_cast<double>(density * (at - index));
      density += change;
      if (std::exchange(index, at) == at || at == box.extent[axis]) continue;
      const double part = slice * static_cast<double>(at);
      const double gain = log_likelihood(before, part) + log_likelihood(mismatches - before, volume - part) - uncut;
      if (gain > best.gain) best = {axis, box.origin[axis] + at, gain};
    }
    return best;
  }

  bool split(Runs runs, const Cut& cut) {
    Runs before;
    Runs after;
    for (const MismatchRun& run : runs) {
      const auto [begin, end] = range_of(run, cut.axis);
      if (begin < cut.at && cut.at < end) {
        before.push_back({run.row, begin, cut.at});
        after.push_back({run.row, cut.at, end});
      } else {
        (begin < cut.at ? before : after).push_back(run);
      }
    }
    runs = Runs();
    return add(std::move(before)) && add(std::move(after));
  }

  const Dims& shape_;
  Dims row_strides_;
  int64_t axes_;
  int cuts_ = 0;
  int64_t visited_ = 0;
  Cover cover_;
};

}  // namespace

std::optional<Runs> collect_runs(const Failure& failure) {
  std::mutex mutex;
  Runs all;
  const auto work = [&](Scan::Cursor& cursor) {
    all_marked_tiles(failure, cursor, [&](const Box& tile, cpu::PairBlock& /*block*/, const uint8_t* close) {
      const Runs runs = runs_in(tile, close, failure.shape());
      const std::lock_guard lock(mutex);
      if (std::ssize(all) <= kMostRuns) all.insert(all.end(), runs.begin(), runs.end());
      return std::ssize(all) <= kMostRuns;
    });
  };
  scan_of(failure).share(work, failure.progress);
  if (std::ssize(all) > kMostRuns) return {};
  return all;
}

std::optional<Cover> cover_runs(const Runs& runs, const Dims& shape, int64_t axes) {
  Cutter cutter(shape, axes);
  if (!cutter.add(runs)) return {};
  Cover cover = cutter.take();
  join_neighbours(cover.boxes, shape.size());
  return cover;
}

}  // namespace tolera::diagnosis
