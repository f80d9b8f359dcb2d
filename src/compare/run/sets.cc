#include "compare/run/sets.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <numeric>
#include <queue>

#include "compare/run/calibrated.h"
#include "compare/run/other_tensor.h"
#include "compare/run/tensor.h"
#include "compare/run/weights.h"
#include "core/freed_memory.h"
#include "core/layout.h"
#include "cpu/schedule.h"

namespace tolera {
namespace {

// Sums the progress of all threads. Once the callback has thrown, every thread gets that exception.
class ProgressTotal {
 public:
  ProgressTotal(const ProgressCallback& callback, int64_t total) : callback_(callback), total_(total) {}

  void add(int64_t elements) {
    const std::lock_guard lock(mutex_);
    if (cancellation_) std::rethrow_exception(cancellation_);
    done_ = std::min(done_ + elements, total_);
    try {
      callback_(done_, total_);
    } catch (...) {
      cancellation_ = std::current_exception();
      throw;
    }
  }

 private:
  const ProgressCallback& callback_;
  int64_t total_;
  int64_t done_ = 0;
  std::exception_ptr cancellation_;
  std::mutex mutex_;
};

// A map takes up to 48 KiB, too much for each of 100,000 failures. Only the first ones keep theirs, in whatever order
// they finish.
class KeptMaps {
 public:
  void add(TensorReport& tensor) {
    if (tensor.diagnosis.map.cells.empty()) return;
    const std::lock_guard lock(mutex_);
    last_first_.push(&tensor);
    if (last_first_.size() <= kMostMaps) return;
    last_first_.top()->diagnosis.map = ErrorMap();
    last_first_.pop();
  }

 private:
  static constexpr size_t kMostMaps = 1000;
  std::priority_queue<TensorReport*> last_first_;  // all in one vector, so addresses give their order
  std::mutex mutex_;
};

std::vector<int64_t> sizes_of(const std::vector<Pair>& pairs) {
  std::vector<int64_t> elements(pairs.size());
  std::ranges::transform(pairs, elements.begin(), [](const Pair& pair) -> int64_t {
    if (!pair.has_both_sides()) return 0;
    const bool comparable = pair.layout.shape_after(pair.expected->shape) == pair.actual->shape ||
                            pair.actual->shapeless || pair.expected->shapeless;
    return comparable ? element_count(pair.actual->shape) : 0;
  });
  return elements;
}

Report report_of_pairs(const Comparison& comparison, const CompareOptions& options, const ProgressCallback& progress) {
  const std::vector<Pair>& pairs = comparison.pairs();
  const std::vector<int64_t> elements = sizes_of(pairs);
  ProgressTotal total(progress, std::accumulate(elements.begin(), elements.end(), int64_t{0}));
  const Progress add_progress = progress ? Progress([&](int64_t count) { total.add(count); }) : Progress();

  return_freed_memory(pairs.size());
  std::vector<TensorReport> compared(pairs.size());
  KeptMaps maps;
  const bool looks_again = may_be_calibrated(comparison);
  CompareOptions at_first = options;
  at_first.diagnose &= !looks_again;
  cpu::for_each_tensor(elements, [&](size_t i) {
    if (!comparison.has_both_sides(i) || has_faulty_side(pairs[i])) return;
    const TensorReport report = compare_tensor(comparison.inputs(i), at_first, add_progress);
    // A copy has no spare capacity, and does not lie between the holes that the comparison has left in the heap.
    compared[i] = report;
    maps.add(compared[i]);
  });
  if (looks_again) {
    judge_as_calibrated(comparison, options, add_progress, compared, [&](TensorReport& own) { maps.add(own); });
  }
  Report report = comparison.report(std::move(compared));
  if (options.diagnose) find_other_tensors(comparison, options, add_progress, report);
  return report;
}

}  // namespace

Report compare_sets(const TensorSet& actual, const TensorSet& expected, const CompareOptions& options,
                    const PairingOptions& pairing_options, const ProgressCallback& progress,
                    const FurtherSets& further) {
  return report_of_pairs(Comparison(actual, expected, further, options, pairing_options), options, progress);
}

Report compare_sets(TensorSet&& actual, TensorSet&& expected, const CompareOptions& options,
                    const PairingOptions& pairing_options, const ProgressCallback& progress,
                    const FurtherSets& further) {
  const auto release_parts = [&](const DecodedSets& decoded) {
    const size_t tensors = actual.tensors.size() + expected.tensors.size();
    if (decoded.actual) actual = {};
    if (decoded.expected) expected = {};
    return_freed_memory(tensors);
  };
  return report_of_pairs(Comparison(actual, expected, further, options, pairing_options, release_parts), options,
                         progress);
}

std::optional<Report> pass_without_figures(const TensorSet& actual, const TensorSet& expected,
                                           const CompareOptions& options, const PairingOptions& pairing_options,
                                           const Progress& progress, const FurtherSets& further) {
  // These would do much of their work twice.
  const bool excuses_mismatches = options.max_mismatch || options.max_mismatch_percent;
  const bool pairs_by_name = !goes_beyond_names(pairing_options) &&
                             !pairs_by_content(actual, expected, pairing_options) && pairing_options.save_map.empty();
  // With a baseline, each tensor's scores are held against those of the tensors before it.
  const bool needs_scores = options.baseline && actual.tensors.size() > 1;
  if (needs_scores || options.mask || !options.logits.empty() || !pairs_by_name || excuses_mismatches) return {};
  CompareOptions undiagnosed = options;
  undiagnosed.diagnose = false;
  const Comparison comparison(actual, expected, further, options, pairing_options);
  std::vector<TensorReport> compared(comparison.pairs().size());
  std::atomic<bool> has_failed = false;
  cpu::for_each_tensor(sizes_of(comparison.pairs()), [&](size_t i) {
    if (has_failed || !comparison.has_both_sides(i)) return;
    if (std::optional<TensorReport> passed = pass_without_figures(comparison.inputs(i), undiagnosed, progress)) {
      compared[i] = std::move(*passed);
    } else {
      has_failed = true;
    }
  });
  if (has_failed) return {};
  Report report = comparison.report(std::move(compared));
  if (!report.ok) return {};
  return report;
}

}  // namespace tolera
