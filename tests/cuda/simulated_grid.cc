// Runs the kernels' host-and-device functions on the CPU, one thread after another.
#include "cuda/kernels/table.h"
#include "cuda/simulated.h"

namespace tolera::cuda {
namespace {

struct SimulatedGrid {
  template <class K>
  static void run_block(const typename K::Args& args, int block, int blocks) {
    const auto thread = [&](int own) { return Thread{block * kBlockThreads + own, blocks * kBlockThreads}; };
    if constexpr (Folds<K>) {
      typename K::Total total;
      for (int own = kBlockThreads - 1; own >= 0; --own) total.merge(K::fold(args, thread(own)));
      K::finish(args, block, total);
    } else {
      for (int own = kBlockThreads - 1; own >= 0; --own) K::run(args, thread(own));
    }
  }

  template <class K>
  static Status launch(const typename K::Args& args, int blocks, StreamHandle stream) {
    return queue_simulated_kernel(stream, blocks, [args, blocks](int block) { run_block<K>(args, block, blocks); });
  }
};

}  // namespace

Kernels simulated_kernels() { return list_kernels<SimulatedGrid>(); }

}  // namespace tolera::cuda
