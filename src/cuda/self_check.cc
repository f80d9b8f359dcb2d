#include "cuda/self_check.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "core/float_mode.h"
#include "core/layout.h"
#include "core/number.h"
#include "cuda/comparison/tally.h"
#include "cuda/operators/backend.h"
#include "ops/closeness.h"

namespace tolera::cuda {
namespace {

// Each has dense kernels of its own, but for f64, which takes the general ones.
constexpr DType kCheckedDTypes[] = {DType::kF32, DType::kF16, DType::kBF16, DType::kF64};
// Several blocks of threads, and a tail that fills no packet.
constexpr int64_t kCheckedElements = 10'003;
// All other values are 4.
const std::map<int64_t, double> kPlantedValues{{5, 5}, {9000, 8}, {kCheckedElements - 1, 6}};

class KnownCase {
 public:
  KnownCase(DType dtype, int gpu)
      : layout_(dtype, {kCheckedElements}), queue_{gpu}, actual_(upload(kPlantedValues)), expected_(upload({})) {}

  bool has_right_tally() const {
    const tally::Tally found =
        tally_pair({{actual_.get(), layout_}, queue_.gpu}, {{expected_.get(), layout_}, queue_.gpu}, {.rtol = 0.125});
    const auto is_at = [](const tally::Sample& sample, const auto& planted) {
      return sample.position == planted.first;
    };
    return found.mismatches == 3 && std::ranges::equal(found.first, kPlantedValues, is_at) &&
           found.max_gap.value == 4 && found.max_gap.at.position == 9000 && found.gap_squares == 1 + 16 + 4 &&
           found.expected_squares == 16 * kCheckedElements &&
           found.products == 16 * kCheckedElements + 4 * (1 + 4 + 2) && found.max_expected == 4 &&
           std::fabs(found.max_excess - 3.5) < 1e-3 && found.max_steps * epsilon_of(layout_.dtype) == 1;
  }

  // A verdict rests on the least run too, which here is the last.
  bool has_right_runs() const {
    std::map<int64_t, double> planted{{7, 0}};
    for (int64_t i = 1; i <= tally::kRunLength; ++i) planted[kCheckedElements - i] = i == 2 ? 1 : 0.5;
    const Buffer values = upload(planted);
    const auto runs_with = [&](double tiny) { return measure_runs({{values.get(), layout_}, queue_.gpu}, {}, tiny); };
    const tally::Runs found = runs_with(0.25);
    return found.least_peak == 1 && found.zeros == 1 && runs_with(0.75).least_peak == 0;
  }

  bool has_right_operator() const { return !are_equal(actual_, expected_) && are_equal(actual_, actual_); }

 private:
  Buffer upload(const std::map<int64_t, double>& planted) const {
    const int size = size_of(layout_.dtype);
    std::vector<std::byte> bytes(kCheckedElements * size);
    for (int64_t i = 0; i < kCheckedElements; ++i) {
      store_number(planted.contains(i) ? planted.at(i) : 4.0, layout_.dtype, &bytes[i * size]);
    }
    Buffer buffer = allocate(queue_.gpu, bytes.size());
    queue_.copy(buffer.get(), bytes.data(), bytes.size());
    queue_.synchronize();
    return buffer;
  }

  bool are_equal(const Buffer& a, const Buffer& b) const {
    const Layout answer_layout(DType::kBool, {1});
    const Buffer answer = allocate(queue_.gpu, 1);
    const ops::Argument arguments[] = {&layout_, &layout_, &answer_layout};
    void* const addresses[] = {a.get(), b.get(), answer.get()};
    run_and_wait(plan::make_plan(ops::kEqual, arguments), addresses, queue_);
    uint8_t truth = 0;
    queue_.copy(&truth, answer.get(), 1);
    queue_.synchronize();
    return truth != 0;
  }

  Layout layout_;
  Queue queue_;
  Buffer actual_;
  Buffer expected_;
};

std::optional<std::string> fault_of_kernels(int gpu) {
  const IeeeFloatMode ieee;
  try {
    for (const DType dtype : kCheckedDTypes) {
      const KnownCase known(dtype, gpu);
      if (!known.has_right_tally() || !known.has_right_runs() || !known.has_right_operator())
        return fmt::format("a wrong answer in {}", dtype);
    }
    return std::nullopt;
  } catch (const Failure& failure) {
    // Memory may be free again at the next call.
    if (failure.status() == kOutOfMemory) throw;
    return failure.what();
  }
}

}  // namespace

std::optional<std::string> why_unavailable(int gpu) {
  try {
    require_usable(gpu);
  } catch (const Failure& failure) {
    return failure.what();
  }
  static std::mutex mutex;
  static std::map<int, std::optional<std::string>> faults;
  const std::lock_guard lock(mutex);
  if (!faults.contains(gpu)) faults.emplace(gpu, fault_of_kernels(gpu));
  const std::optional<std::string>& fault = faults[gpu];
  if (!fault) return std::nullopt;
  return fmt::format("CUDA is not available: tolera's kernels failed their self-check on GPU {} ({}): {}", gpu,
                     gpu_name(gpu), *fault);
}

}  // namespace tolera::cuda
