// The hot set on GPU 0, against a device-to-device copy: cuda_bench [MiB per input]
// Times are medians by the host's clock, from the call until its result is ready.
#include <algorithm>
#include <chrono>
#include <random>

#include "compare/run/tensor.h"
#include "core/elements.h"
#include "cuda/comparison/source.h"
#include "cuda/operators/backend.h"
#include "ops/families.h"

namespace tolera {
namespace {

constexpr int kRepeats = 15;
constexpr cuda::Queue kQueue;

double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  kQueue.synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

struct Buffers {
  int64_t bytes;
  cuda::Buffer actual = cuda::allocate(0, bytes);
  cuda::Buffer expected = cuda::allocate(0, bytes);
  cuda::Buffer copy = cuda::allocate(0, bytes);  // of expected
  cuda::Buffer out = cuda::allocate(0, bytes);
};

// Values from 1/2 to 4, of which a quarter are one step off.
template <class T, class Bits>
void fill(const Buffers& buffers) {
  const uint32_t low = bit_cast<Bits>(convert<T>(0.5));
  const uint64_t range = bit_cast<Bits>(convert<T>(4.0)) - low;
  std::mt19937 random(1);
  std::vector<Bits> values(buffers.bytes / sizeof(T));
  for (Bits& value : values) value = low + (random() * range >> 32);
  kQueue.copy(buffers.expected.get(), values.data(), buffers.bytes);
  kQueue.synchronize();
  for (Bits& value : values) value += random() % 4 == 0 ? 1 : 0;
  kQueue.copy(buffers.actual.get(), values.data(), buffers.bytes);
  kQueue.synchronize();
}

void measure(const Buffers& buffers, DType dtype) {
  const int64_t count = buffers.bytes / size_of(dtype);
  const auto copy = [&] { kQueue.copy(buffers.copy.get(), buffers.expected.get(), buffers.bytes); };
  const auto row = [&](std::string_view name, int64_t bytes_moved, const std::function<void()>& work) {
    std::vector<double> copies;
    std::vector<double> times;
    for (int i = 0; i < kRepeats; ++i) {
      copies.push_back(seconds_for(copy));
      times.push_back(seconds_for(work));
    }
    const double speed = bytes_moved / median(times);
    fmt::print("{:<13} {:<5} {:9.3f} {:8.0f} {:8.2f}\n", name, dtype, median(times) * 1e3, speed * 1e-9,
               speed * median(copies) / (2.0 * buffers.bytes));
  };
  const Layout values(dtype, {count});
  const auto op_row = [&](const ops::OpDef& op, std::vector<void*> addresses, const Layout& out, int64_t bytes_moved) {
    std::vector<ops::Argument> arguments(op.params.size());
    std::fill_n(arguments.begin(), addresses.size(), &values);
    arguments.back() = &out;
    addresses.push_back(buffers.out.get());
    const plan::Plan plan = plan::make_plan(op, arguments);
    row(op.name, bytes_moved, [&] { cuda::run_and_wait(plan, addresses, kQueue); });
  };

  void* const actual = buffers.actual.get();
  void* const expected = buffers.expected.get();
  op_row(ops::kIsClose, {actual, expected}, {DType::kBool, {count}}, 2 * buffers.bytes + count);
  op_row(ops::kEqual, {buffers.copy.get(), expected}, {DType::kBool, {1}}, 2 * buffers.bytes);
  op_row(ops::kDataCompare, {actual, expected}, {DType::kF32, {}}, 2 * buffers.bytes);
  op_row(ops::kSqrt, {actual}, values, 2 * buffers.bytes);
  row("assert_close", 2 * buffers.bytes, [&] {
    if (!compare_tensor(cuda::source_of("", {{actual, values}}), cuda::source_of("", {{expected, values}}), {}).ok) {
      fail(ErrorKind::kValue, "tensors that are close were found to differ");
    }
  });
}

}  // namespace
}  // namespace tolera

int main(int argc, char** argv) try {
  using namespace tolera;
  const int64_t mebibytes = argc == 1 ? 1024 : argc == 2 ? std::atoi(argv[1]) : 0;
  if (mebibytes <= 0) fail(ErrorKind::kValue, "usage: cuda_bench [MiB per input]");
  const Buffers buffers{mebibytes << 20};
  fmt::print("{}, inputs of {} MiB\n", cuda::gpu_name(0), mebibytes);
  fmt::print("{:<13} {:<5} {:>9} {:>8} {:>8}\n", "operation", "dtype", "ms", "GB/s", "of copy");
  fill<float, uint32_t>(buffers);
  measure(buffers, DType::kF32);
  fill<F16, uint16_t>(buffers);
  measure(buffers, DType::kF16);
  fill<BF16, uint16_t>(buffers);
  measure(buffers, DType::kBF16);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cuda_bench: %s\n", error.what());
  return 2;
}
