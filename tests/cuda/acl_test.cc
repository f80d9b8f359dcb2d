// The C interface with TOLERA_DEVICE=cuda.
#include "acl/acl_op_compiler.h"
#include "acl/client.h"

namespace tolera::test {
namespace {

class Cuda : public OnDevice {};

TEST_F(Cuda, ChainsOperatorsOnAStreamWithScratchFromTheWorkspace) {
  aclrtStream stream = nullptr;
  EXPECT_OK(aclrtCreateStream(&stream));
  const Memory x(Floats(5000, 9));
  const Memory roots(Floats(5000, 0));
  const Memory count(Floats{-1});
  const Tensor x_tensor(x.data(), {5000});
  const Tensor roots_tensor(roots.data(), {5000});
  const Tensor largest(count.data(), {});
  EXPECT_OK(LAUNCH(stream, Sqrt, x_tensor, roots_tensor));

  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  EXPECT_OK(aclnnMaxGetWorkspaceSize(roots_tensor, largest, &size, &executor));
  ASSERT_GT(size, 0U);
  EXPECT_TRUE(refused(aclnnMax(nullptr, 0, executor, stream), ACLNN_ERR_PARAM_INVALID, "are needed"));
  {
    // Freed while the work is still queued.
    const Memory workspace{Bytes(size)};
    EXPECT_OK(aclnnMax(workspace.data(), size, executor, stream));
  }
  EXPECT_OK(aclrtSynchronizeStreamWithTimeout(stream, 60'000));
  EXPECT_EQ(count.read(), Floats{3});
  EXPECT_OK(aclrtDestroyStream(stream));
}

TEST_F(Cuda, KeepsALargeFreedBlockForQueuedWork) {
  constexpr int64_t kCount = 1 << 18;
  const Memory out{Floats(kCount)};
  {
    const Memory x(Floats(kCount, 4));
    EXPECT_OK(LAUNCH(nullptr, Sqrt, Tensor(x.data(), {kCount}), Tensor(out.data(), {kCount})));
  }
  EXPECT_OK(aclrtSynchronizeDevice());
  EXPECT_EQ(out.read(), Floats(kCount, 2));
}

TEST_F(Cuda, OrdersStreamsByEventsAndTimesThem) {
  aclrtStream producer = nullptr;
  aclrtEvent events[2] = {};
  void* pinned = nullptr;
  EXPECT_OK(aclrtCreateStream(&producer));
  EXPECT_OK(aclrtMallocHost(&pinned, 4));
  for (aclrtEvent& event : events) EXPECT_OK(aclrtCreateEvent(&event));
  const Memory bytes(Bytes(8, 0));

  EXPECT_OK(aclrtRecordEvent(events[0], producer));
  EXPECT_OK(aclrtMemsetAsync(bytes.data(), 8, 7, 5, producer));
  EXPECT_OK(aclrtRecordEvent(events[1], producer));
  EXPECT_OK(aclrtStreamWaitEvent(nullptr, events[1]));
  EXPECT_OK(aclrtMemcpy2dAsync(pinned, 2, bytes.data(), 4, 2, 2, ACL_MEMCPY_DEVICE_TO_HOST, nullptr));
  EXPECT_OK(aclrtSynchronizeStream(nullptr));
  EXPECT_EQ(Bytes(static_cast<uint8_t*>(pinned), static_cast<uint8_t*>(pinned) + 4), (Bytes{7, 7, 7, 0}));
  float milliseconds = -1;
  EXPECT_OK(aclrtEventElapsedTime(&milliseconds, events[0], events[1]));
  EXPECT_GE(milliseconds, 0);

  for (aclrtEvent event : events) EXPECT_OK(aclrtDestroyEvent(event));
  EXPECT_OK(aclrtFreeHost(pinned));
  EXPECT_OK(aclrtDestroyStream(producer));
}

TEST_F(Cuda, ACallByNameBringsItsConstantsAndFindsItsOwnScratch) {
  const int64_t shape[] = {3};
  float values[] = {1, 2, 3};
  const Memory other(Floats{1, 2, 3});
  const Memory out(Bytes{0});
  aclTensorDesc* descriptions[] = {aclCreateTensorDesc(ACL_FLOAT, 1, shape, ACL_FORMAT_ND),
                                   aclCreateTensorDesc(ACL_FLOAT, 1, shape, ACL_FORMAT_ND),
                                   aclCreateTensorDesc(ACL_DT_UNDEFINED, 0, nullptr, ACL_FORMAT_ND)};
  aclDataBuffer* buffers[] = {aclCreateDataBuffer(nullptr, 0), aclCreateDataBuffer(other.data(), other.size()),
                              aclCreateDataBuffer(out.data(), out.size())};
  EXPECT_OK(aclSetTensorConst(descriptions[0], values, sizeof values));
  EXPECT_OK(aclopInferShape("TensorEqual", 2, descriptions, nullptr, 1, descriptions + 2, nullptr));
  EXPECT_OK(aclopCompileAndExecuteV2("TensorEqual", 2, descriptions, buffers, 1, descriptions + 2, buffers + 2, nullptr,
                                     ACL_ENGINE_SYS, ACL_COMPILE_SYS, nullptr, nullptr));
  for (aclTensorDesc* description : descriptions) aclDestroyTensorDesc(description);
  for (aclDataBuffer* buffer : buffers) EXPECT_OK(aclDestroyDataBuffer(buffer));
  EXPECT_OK(aclrtSynchronizeStream(nullptr));
  EXPECT_EQ(out.read<uint8_t>(), Bytes{1});
}

TEST_F(Cuda, RefusesHostMemoryAndTooMuchMemoryAndGoesOn) {
  Floats on_host{4};
  const Memory x(on_host);
  const Tensor tensor(x.data(), {1});
  EXPECT_TRUE(refused(RUN(Sqrt, Tensor(on_host.data(), {1}), tensor), ACLNN_ERR_PARAM_INVALID, "is host memory"));
  EXPECT_TRUE(refused(aclrtMemset(on_host.data(), 4, 0, 4), ACL_ERROR_INVALID_PARAM, "is host memory"));
  void* huge = nullptr;
  EXPECT_TRUE(refused(aclrtMalloc(&huge, size_t{1} << 50, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION,
                      "no room"));
  EXPECT_OK(RUN(Sqrt, tensor, tensor));
  EXPECT_EQ(x.read(), Floats{2});
}

TEST_F(Cuda, RefusesATensorOnAnotherGpu) {
  uint32_t count = 0;
  EXPECT_OK(aclrtGetDeviceCount(&count));
  if (count < 2) GTEST_SKIP() << "needs two GPUs";
  const Memory first(Floats{4});
  EXPECT_OK(aclrtSetDevice(1));
  {
    const Memory second(Floats{9});
    const Tensor out(second.data(), {1});
    EXPECT_TRUE(refused(RUN(Sqrt, Tensor(first.data(), {1}), out), ACLNN_ERR_PARAM_INVALID,
                        "self is on GPU 0, but the work is on GPU 1"));
    EXPECT_OK(RUN(Sqrt, out, out));
    EXPECT_EQ(second.read(), Floats{3});
  }
  EXPECT_OK(aclrtResetDevice(1));
}

}  // namespace
}  // namespace tolera::test
