// The simulated grid runs one thread after another, so it cannot run block_total. Here each has a thread of the host.
#include <gtest/gtest.h>

#include <barrier>
#include <deque>
#include <thread>

#include "cuda/kernels/arguments.h"

// Stand-ins for what nvcc provides.
namespace tolera::cuda {
namespace {

constexpr int kLanes = 32;
thread_local struct { int x = 0; } threadIdx;
uint32_t registers[kBlockThreads];
std::deque<std::barrier<>> warps;
std::barrier<> block{kBlockThreads};

uint32_t __shfl_down_sync(unsigned /*mask*/, uint32_t word, int distance) {
  const int own = threadIdx.x;
  registers[own] = word;
  warps[own / kLanes].arrive_and_wait();
  const uint32_t further = own % kLanes + distance < kLanes ? registers[own + distance] : word;
  warps[own / kLanes].arrive_and_wait();
  return further;
}

void __syncthreads() { block.arrive_and_wait(); }

}  // namespace
}  // namespace tolera::cuda

#define __device__
#define __forceinline__ inline
#define __shared__ static
#include "cuda/library/block_total.cuh"

namespace tolera::cuda {
namespace {

// It stays whole only if each merge appends the very next threads.
struct ThreadRange {
  int32_t begin = 0;
  int32_t end = 0;
  bool whole = false;

  void merge(const ThreadRange& other) {
    whole = whole && other.whole && end == other.begin;
    end = other.end;
  }
};

TEST(BlockTotal, TakesEveryThreadOnceAndInOrder) {
  while (warps.size() < kBlockThreads / kLanes) warps.emplace_back(kLanes);
  std::vector<ThreadRange> totals(kBlockThreads);
  std::vector<std::thread> threads(kBlockThreads);
  for (int thread = 0; thread < kBlockThreads; ++thread) {
    threads[thread] = std::thread([&, thread] {
      threadIdx.x = thread;
      totals[thread] = block_total(ThreadRange{thread, thread + 1, true});
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_TRUE(totals[0].whole);
  EXPECT_EQ(totals[0].begin, 0);
  EXPECT_EQ(totals[0].end, kBlockThreads);
}

}  // namespace
}  // namespace tolera::cuda
