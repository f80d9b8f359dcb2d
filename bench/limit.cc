#include "limit.h"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "cpu/threads.h"

#if defined(__x86_64__)
// The limit always gets the widest vectors, whatever TOLERA_SIMD allows the operators.
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

namespace tolera::bench {
namespace {

using Line = uint64_t __attribute__((vector_size(64)));

struct Stream {
  Line* lines = nullptr;
  int64_t per_step = 0;
};

WIDEST_VECTORS void move_lines(Stream a, Stream b, Stream out, int64_t begin, int64_t end) {
  Line total{};
  for (int64_t step = begin; step < end; ++step) {
    for (int64_t k = 0; k < a.per_step; ++k) total ^= a.lines[step * a.per_step + k];
    for (int64_t k = 0; k < b.per_step; ++k) total ^= b.lines[step * b.per_step + k];
    for (int64_t k = 0; k < out.per_step; ++k) out.lines[step * out.per_step + k] = total;
  }
  uint64_t word = 0;
  for (int k = 0; k < 8; ++k) word ^= total[k];
  benchmark::DoNotOptimize(word);
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

double milliseconds(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

void move_bytes(const std::vector<Bytes>& inputs, Bytes output) {
  const Bytes second = inputs.size() > 1 ? inputs[1] : Bytes{};
  int64_t smallest = inputs[0].size;
  for (const Bytes& other : {second, output}) smallest = other.size > 0 ? std::min(smallest, other.size) : smallest;
  constexpr int64_t kLinesPerStep = 2;
  constexpr int64_t kStepsPerTask = 32;
  const auto stream = [&](Bytes bytes) {
    return Stream{static_cast<Line*>(bytes.data), bytes.size / smallest * kLinesPerStep};
  };
  cpu::parallel_for(smallest / (64 * kLinesPerStep * kStepsPerTask), [&](int64_t begin, int64_t end) {
    move_lines(stream(inputs[0]), stream(second), stream(output), begin * kStepsPerTask, end * kStepsPerTask);
  });
}

void time_against(benchmark::State& state, const std::function<void()>& work, const std::function<void()>& base) {
  std::vector<double> work_times;
  std::vector<double> base_times;
  std::vector<double> ratios;
  base();
  work();
  while (state.KeepRunning()) {
    base_times.push_back(milliseconds(base));
    work_times.push_back(milliseconds(work));
    ratios.push_back(base_times.back() / work_times.back());
    state.SetIterationTime(work_times.back() / 1000);
  }
  state.counters["ms"] = median(work_times);
  state.counters["base_ms"] = median(base_times);
  state.counters["ratio"] = median(ratios);
}

}  // namespace tolera::bench
