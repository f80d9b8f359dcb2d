#include "compare/sets.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <mutex>
#include <numeric>
#include <queue>

#include "compare/schedule.h"
#include "compare/tensor.h"
#include "compare/verdict/other_contents.h"
#include "core/dtypes.h"
#include "core/fail.h"
#include "core/layout.h"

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

// Raw data that was given no shape takes its partner's.
TensorSource shaped(const TensorSource& tensor, const TensorSource& partner, const std::string& name) {
  TensorSource result = tensor;
  result.name = name;
  if (!tensor.shapeless || partner.shapeless) return result;
  if (element_count(tensor.shape) != element_count(partner.shape)) {
    fail(ErrorKind::kFile, "the raw data{} holds {} values of {}, but its partner's shape {} needs {}: check --dtype",
         name.empty() ? "" : fmt::format(" of '{}'", name), element_count(tensor.shape), tensor.dtype, partner.shape,
         element_count(partner.shape));
  }
  result.shape = partner.shape;
  result.shapeless = false;
  return result;
}

TensorReport unpaired_report(const Pair& pair, const CompareOptions& options, bool allowed) {
  const TensorSource& tensor = pair.actual ? *pair.actual : *pair.expected;
  TensorReport report{.name = pair.name,
                      .status = pair.actual ? TensorReport::Status::kOnlyActual : TensorReport::Status::kOnlyExpected,
                      .ok = allowed,
                      .criterion = criterion_for(options, tensor.dtype, tensor.dtype)};
  (pair.actual ? report.actual : report.expected) = TensorReport::Side{tensor.dtype, tensor.shape};
  return report;
}

int64_t elements_to_compare(const Pair& pair) {
  if (!pair.actual || !pair.expected) return 0;
  const bool comparable =
      pair.actual->shape == pair.expected->shape || pair.actual->shapeless || pair.expected->shapeless;
  return comparable ? element_count(pair.actual->shape) : 0;
}

std::vector<std::string> union_of(std::vector<std::string> a, const std::vector<std::string>& b) {
  a.insert(a.end(), b.begin(), b.end());
  std::sort(a.begin(), a.end());
  a.erase(std::unique(a.begin(), a.end()), a.end());
  return a;
}

}  // namespace

Report compare_sets(const TensorSet& actual, const TensorSet& expected, const CompareOptions& options,
                    const PairingOptions& pairing_options, const ProgressCallback& progress) {
  check_options(options);
  const Pairing pairing = pair_tensors(actual, expected, pairing_options);
  std::vector<int64_t> elements(pairing.pairs.size());
  std::transform(pairing.pairs.begin(), pairing.pairs.end(), elements.begin(), elements_to_compare);
  ProgressTotal total(progress, std::accumulate(elements.begin(), elements.end(), int64_t{0}));
  const Progress add_progress = progress ? Progress([&](int64_t count) { total.add(count); }) : Progress();

  std::vector<TensorReport> compared(pairing.pairs.size());
  KeptMaps maps;
  for_each_tensor(elements, [&](size_t i) {
    if (!pairing.pairs[i].actual || !pairing.pairs[i].expected) return;
    const auto [actual_source, expected_source] = sources_of(pairing.pairs[i]);
    compared[i] = compare_tensor(actual_source, expected_source, options, add_progress);
    maps.add(compared[i]);
  });
  return report_sets(actual, expected, pairing, options, pairing_options, std::move(compared));
}

std::pair<TensorSource, TensorSource> sources_of(const Pair& pair) {
  return {shaped(*pair.actual, *pair.expected, pair.name), shaped(*pair.expected, *pair.actual, pair.name)};
}

Report report_sets(const TensorSet& actual, const TensorSet& expected, const Pairing& pairing,
                   const CompareOptions& options, const PairingOptions& pairing_options,
                   std::vector<TensorReport> compared) {
  actual.check_unchanged();
  expected.check_unchanged();
  Report report{.passed_over = union_of(actual.passed_over, expected.passed_over),
                .hints = pairing.hints,
                .skipped = pairing.skipped,
                .tensors = std::move(compared)};
  for (size_t i = 0; i < pairing.pairs.size(); ++i) {
    const Pair& pair = pairing.pairs[i];
    if (pair.actual && pair.expected) continue;
    report.tensors[i] = unpaired_report(pair, options, pairing_options.allow_missing);
  }
  report.ok = std::all_of(report.tensors.begin(), report.tensors.end(), [](const auto& tensor) { return tensor.ok; });
  report.first_jump = find_first_jump(report.tensors);
  report.caveats = caveats_beside_tensors(actual, expected, pairing_options);
  return report;
}

std::optional<std::string> find_first_jump(std::span<const TensorReport> tensors) {
  double largest = 0;
  bool seen_nonfinite = false;
  for (const TensorReport& tensor : tensors) {
    const double error = tensor.figures.rel_l2.value_or(0);
    if (tensor.status == TensorReport::Status::kDifferent && &tensor != tensors.data()) {
      const std::optional<DType> coarser = coarser_float(tensor.actual->dtype, tensor.expected->dtype);
      const double epsilon = coarser ? std::ldexp(1.0, -float_format(*coarser).mantissa_bits) : 0;
      const bool first_nonfinite = tensor.nonfinite_mismatches > 0 && !seen_nonfinite;
      if (first_nonfinite || (error > 2 * largest && error > epsilon)) return tensor.name;
    }
    largest = std::max(largest, error);
    seen_nonfinite |= tensor.nonfinite_mismatches > 0;
  }
  return std::nullopt;
}

}  // namespace tolera
