// With block_total.cuh, all the code that only a GPU runs, but for two conversions in kernels/packets.h.
#include "cuda/kernels/table.h"
#include "cuda/library/block_total.cuh"

namespace tolera::cuda {

template <class K>
__global__ void __launch_bounds__(kBlockThreads) run_kernel(const __grid_constant__ typename K::Args args) {
  const Thread thread{int64_t{blockIdx.x} * kBlockThreads + threadIdx.x, int64_t{gridDim.x} * kBlockThreads};
  if constexpr (Folds<K>) {
    const typename K::Total total = block_total(K::fold(args, thread));
    if (threadIdx.x == 0) K::finish(args, static_cast<int>(blockIdx.x), total);
  } else {
    K::run(args, thread);
  }
}

struct GpuGrid {
  template <class K>
  static Status launch(const typename K::Args& args, int blocks, StreamHandle stream) {
    void* arguments[] = {const_cast<typename K::Args*>(&args)};
    return cudaLaunchKernel(run_kernel<K>, blocks, kBlockThreads, arguments, 0, static_cast<cudaStream_t>(stream));
  }
};

Kernels gpu_kernels() { return list_kernels<GpuGrid>(); }

}  // namespace tolera::cuda
