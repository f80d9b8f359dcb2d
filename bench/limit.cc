#include "limit.h"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "cpu/threads.h"

namespace tolera::bench {
namespace {

constexpr int64_t kLineBytes = 64;

struct Stream {
  char* bytes = nullptr;
  int64_t per_step = 0;
};

using Vector16 = uint64_t __attribute__((vector_size(16)));
using Vector32 = uint64_t __attribute__((vector_size(32)));
using Vector64 = uint64_t __attribute__((vector_size(64)));

// A vector wider than the processor's would live in memory, and make the limit far too easy.
template <class Vector>
__attribute__((always_inline)) inline void move_vectors(Stream a, Stream b, Stream out, int64_t begin, int64_t end) {
  constexpr int kWidth = sizeof(Vector);
  Vector total{};
  for (int64_t step = begin; step < end; ++step) {
    const auto* const from_a = reinterpret_cast<const Vector*>(a.bytes + step * a.per_step);
    const auto* const from_b = reinterpret_cast<const Vector*>(b.bytes + step * b.per_step);
    auto* const to = reinterpret_cast<Vector*>(out.bytes + step * out.per_step);
    for (int64_t k = 0; k < a.per_step / kWidth; k += 2) total ^= from_a[k] ^ from_a[k + 1];
    for (int64_t k = 0; k < b.per_step / kWidth; k += 2) total ^= from_b[k] ^ from_b[k + 1];
    for (int64_t k = 0; k < out.per_step / kWidth; k += 2) to[k] = to[k + 1] = total;
  }
  uint64_t word = 0;
  for (int k = 0; k < kWidth / 8; ++k) word ^= total[k];
  benchmark::DoNotOptimize(word);
}

#if defined(__x86_64__)
__attribute__((target("avx512f"))) void move_avx512(Stream a, Stream b, Stream out, int64_t begin, int64_t end) {
  move_vectors<Vector64>(a, b, out, begin, end);
}
__attribute__((target("avx2"))) void move_avx2(Stream a, Stream b, Stream out, int64_t begin, int64_t end) {
  move_vectors<Vector32>(a, b, out, begin, end);
}
#endif

// The limit always gets the widest vectors, whatever TOLERA_SIMD allows the operators.
void move_steps(Stream a, Stream b, Stream out, int64_t begin, int64_t end) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) return move_avx512(a, b, out, begin, end);
  if (__builtin_cpu_supports("avx2")) return move_avx2(a, b, out, begin, end);
#endif
  move_vectors<Vector16>(a, b, out, begin, end);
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
  constexpr int64_t kSmallestStep = 2 * kLineBytes;
  constexpr int64_t kStepsPerTask = 32;
  const auto stream = [&](Bytes bytes) {
    return Stream{static_cast<char*>(bytes.data), bytes.size / smallest * kSmallestStep};
  };
  cpu::parallel_for(smallest / (kSmallestStep * kStepsPerTask), [&](int64_t begin, int64_t end) {
    move_steps(stream(inputs[0]), stream(second), stream(output), begin * kStepsPerTask, end * kStepsPerTask);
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
