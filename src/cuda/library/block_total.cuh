// The total of a block's threads. CCCL's BlockReduce unrolls its steps into twelve copies of `merge`, which nvcc must
// assemble for each kernel and each GPU. These loops have two, and run once per block.
#pragma once

#include "cuda/kernels/arguments.h"

namespace tolera::cuda {

inline constexpr int kWarpThreads = 32;

template <class Total>
struct Words {
  uint32_t words[sizeof(Total) / sizeof(uint32_t)];
};

// The value of the thread `distance` further on in the warp, or the caller's own if there is none.
template <class Total>
__device__ __forceinline__ Total shuffled_down(const Total& own, int distance) {
  constexpr unsigned kWholeWarp = 0xffffffff;
  auto other = bit_cast<Words<Total>>(own);
  for (uint32_t& word : other.words) word = __shfl_down_sync(kWholeWarp, word, distance);
  return bit_cast<Total>(other);
}

// Every thread of the block must call it, and only thread 0 gets the total. The order of merging is fixed.
template <class Total>
__device__ __forceinline__ Total block_total(Total total) {
  static_assert(kBlockThreads % kWarpThreads == 0);
  constexpr int kWarps = kBlockThreads / kWarpThreads;
  __shared__ Words<Total> of_warp[kWarps];
#pragma unroll 1
  for (int distance = 1; distance < kWarpThreads; distance *= 2) total.merge(shuffled_down(total, distance));
  if (threadIdx.x % kWarpThreads == 0) of_warp[threadIdx.x / kWarpThreads] = bit_cast<Words<Total>>(total);
  __syncthreads();
  if (threadIdx.x != 0) return total;
#pragma unroll 1
  for (int warp = 1; warp < kWarps; ++warp) total.merge(bit_cast<Total>(of_warp[warp]));
  return total;
}

}  // namespace tolera::cuda
