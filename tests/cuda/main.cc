// Without a GPU, a test program says so and exits as skipped.
#include <gtest/gtest.h>

#include <cstdlib>

#include "cuda/gpu.h"

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  testing::InitGoogleTest(&argc, argv);
  setenv("TOLERA_DEVICE", "cuda", 1);
  try {
    fmt::print("device: {}\n", tolera::cuda::gpu_name(0));
  } catch (const tolera::cuda::Failure& failure) {
    fmt::print("skipped: {}\n", failure.what());
    return kSkipped;
  }
  return RUN_ALL_TESTS();
}
