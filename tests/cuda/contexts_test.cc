// Which GPUs get a context. Only the simulated driver can tell, and only in a process that has done nothing else.
#include <dlfcn.h>

#include <thread>

#include "acl/client.h"
#include "cuda/gpu.h"

namespace tolera::test {
namespace {

template <class Function>
Function* simulated(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libtolera_cuda.so", RTLD_NOW), name));
}

TEST(Contexts, WorkOnGpu1MakesNoneOnGpu0) {
  const auto gpus_with_context = simulated<int()>("simulated_gpus_with_context");
  if (gpus_with_context == nullptr) GTEST_SKIP() << "needs the simulated driver";
  EXPECT_OK(aclrtSetDevice(1));
  aclrtStream stream = nullptr;
  aclrtEvent event = nullptr;
  EXPECT_OK(aclrtCreateStream(&stream));
  EXPECT_OK(aclrtCreateEvent(&event));
  {
    constexpr int64_t kCount = 1 << 18;  // so that freeing gives it back
    const Memory x(Floats(kCount, 4));
    EXPECT_OK(LAUNCH(stream, Sqrt, Tensor(x.data(), {kCount}), Tensor(x.data(), {kCount})));
    EXPECT_OK(aclrtRecordEvent(event, stream));
    std::thread([&] {
      aclrtStreamStatus status{};
      aclrtEventRecordedStatus recorded{};
      EXPECT_OK(aclrtStreamQuery(stream, &status));
      EXPECT_OK(aclrtQueryEventStatus(event, &recorded));
    }).join();
  }
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_OK(aclrtDestroyEvent(event));
  EXPECT_OK(aclrtDestroyStream(stream));
  EXPECT_OK(aclrtResetDevice(1));
  EXPECT_EQ(gpus_with_context(), 0b10);
}

TEST(Contexts, TheCallerGetsItsOwnBack) {
  if (cuda::gpu_count() < 2) GTEST_SKIP() << "needs two GPUs";
  const auto current = [] {
    cuda::ContextHandle context = nullptr;
    cuda::check(cuda::driver().get_context(&context), "find the context");
    return context;
  };
  const cuda::OnGpu outer(1);
  const cuda::ContextHandle own = current();
  {
    const cuda::OnGpu inner(0);
    EXPECT_NE(current(), own);
  }
  EXPECT_EQ(current(), own);
}

TEST(Contexts, AForkedChildIsToldThatItHasNone) {
  EXPECT_EXIT(_exit(refused(aclrtSetDevice(0), ACL_ERROR_RT_NO_DEVICE, "was forked") ? 0 : 1),
              testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace tolera::test
