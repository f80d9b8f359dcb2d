// Makes the CPU the device under test, and holds what is promised of it alone.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include "cpu/operators/backend.h"
#include "cpu/threads.h"
#include "ops/families.h"
#include "plan/plan.h"
#include "support/device_under_test.h"
#include "support/flush_subnormals.h"

namespace tolera::test {

DeviceUnderTest& device_under_test() {
  static HostDevice device(cpu::backend());
  return device;
}

namespace {

using enum DType;

class Threads : public testing::Test {
  void TearDown() override { cpu::set_thread_count(usual_); }
  int usual_ = cpu::thread_count();
};

// Reading on would end the program, because only the first MiB can be read.
TEST_F(Threads, EqualStopsAtTheFirstDifference) {
  constexpr int64_t kBytes = int64_t{64} << 20;
  void* const memory = mmap(nullptr, kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_EQ(mprotect(memory, 1 << 20, PROT_READ | PROT_WRITE), 0);
  auto* const values = static_cast<float*>(memory);
  values[1000] = 1;
  const Layout input(kF32, {kBytes / 4 - 1});
  const Layout output(kBool, {1});
  const ops::Argument arguments[] = {&input, &input, &output};
  bool equal = true;
  void* const addresses[] = {values, values + 1, &equal};
  cpu::set_thread_count(1);
  plan::run(plan::make_plan(ops::kEqual, arguments), {addresses}, cpu::backend());
  EXPECT_FALSE(equal);
  munmap(memory, kBytes);
}

TEST_F(Threads, KeepSubnormalsWhateverTheCallerDoes) {
  const FlushSubnormals flush;
  for (const int threads : {1, 2}) {
    cpu::set_thread_count(threads);
    cpu::parallel_for(100, [](int64_t /*begin*/, int64_t /*end*/) { EXPECT_FALSE(FlushSubnormals::is_on()); });
  }
}

TEST_F(Threads, NeverChangeASum) {
  Random random(1);
  for (const Dims& shape : {Dims{1, 900'001}, Dims{3, 300'001}, Dims{300'001, 3}, Dims{1001, 903}}) {
    Tensor values(kF64, shape);
    for (int64_t i = 0; i < values.count(); ++i) values.set(i, random.uniform(-1, 1) * (1 << i % 30));
    for (const int axis : {0, 1}) {
      std::vector<std::vector<std::byte>> sums;
      for (const int threads : {1, 2, 7}) {
        cpu::set_thread_count(threads);
        Tensor out(kF64, {shape[1 - axis]});
        run_op(ops::kReduceSum, {&values, Dims{axis}, {}, {}, &out});
        sums.push_back(out.storage());
        EXPECT_TRUE(sums.back() == sums.front()) << text_of(shape) << " along " << axis << " on " << threads;
      }
    }
  }
}

}  // namespace
}  // namespace tolera::test
