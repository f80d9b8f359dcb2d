// Devices, contexts, memory, streams and events.
#include <atomic>
#include <cmath>
#include <fstream>
#include <memory>
#include <thread>

#include "client.h"
#include "tolera/extend.h"

namespace tolera::test {
namespace {

constexpr int kInvalidParam = ACL_ERROR_INVALID_PARAM;
constexpr int kStale = ACL_ERROR_RT_INVALID_HANDLE;
constexpr int kNoContext = ACL_ERROR_RT_CONTEXT_NULL;

std::atomic<bool> gate_is_open = true;

// Queues an operator that waits for the gate, and throws on a negative value.
void queue_gate(aclrtStream stream, float value = 0) {
  static const bool registered = [] {
    register_elementwise("Gate", "", {"x"}, [](auto x) {
      if (x < 0) throw std::runtime_error("a negative value");
      gate_is_open.wait(false);
      return x;
    });
    return true;
  }();
  ASSERT_TRUE(registered);
  const Memory x(Floats{value});
  aclTensorDesc* description = aclCreateTensorDesc(ACL_FLOAT, 0, nullptr, ACL_FORMAT_ND);
  aclDataBuffer* buffer = aclCreateDataBuffer(x.data(), x.size());
  EXPECT_OK(aclopExecuteV2("Gate", 1, &description, &buffer, 1, &description, &buffer, nullptr, stream));
  aclDestroyTensorDesc(description);
  EXPECT_OK(aclDestroyDataBuffer(buffer));
}

class Streams : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    EXPECT_OK(aclrtCreateStream(&stream));
    EXPECT_OK(aclrtCreateEvent(&event));
  }
  void TearDown() override {
    release();
    EXPECT_OK(aclrtDestroyEvent(event));
    OnDevice::TearDown();
  }

  void hold() {
    gate_is_open = false;
    queue_gate(stream);
  }
  static void release() {
    gate_is_open = true;
    gate_is_open.notify_all();
  }
  static bool is_busy(aclrtStream which) {
    aclrtStreamStatus status = ACL_STREAM_STATUS_RESERVED;
    EXPECT_OK(aclrtStreamQuery(which, &status));
    return status == ACL_STREAM_STATUS_NOT_READY;
  }

  aclrtStream stream = nullptr;
  aclrtEvent event = nullptr;
};

TEST_F(Streams, RunBesideTheCallerAndEachOther) {
  const Memory x(Floats{16, 25});
  hold();
  EXPECT_OK(LAUNCH(stream, InplaceSqrt, Tensor(x.data(), {1})));
  EXPECT_OK(RUN(InplaceSqrt, Tensor(x.data(), {1}, ACL_FLOAT, {}, 1)));
  EXPECT_TRUE(refused(aclrtSynchronizeStreamWithTimeout(stream, 5), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "5 ms"));
  EXPECT_TRUE(is_busy(stream));
  EXPECT_EQ(x.read(), (Floats{16, 5}));
  release();
  EXPECT_OK(aclrtSynchronizeDevice());
  EXPECT_FALSE(is_busy(stream));
  EXPECT_EQ(x.read(), (Floats{4, 5}));
}

TEST_F(Streams, KeepFreedBlocksAliveForQueuedWork) {
  constexpr int64_t kCount = 1 << 20;
  const Memory roots((Floats(kCount)));
  hold();
  EXPECT_OK(LAUNCH(stream, Sqrt, Tensor(Memory(Floats(kCount, 9)).data(), {kCount}), Tensor(roots.data(), {kCount})));
  release();
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_TRUE(roots.read() == Floats(kCount, 3));
}

TEST_F(Streams, BlockTheCallerWhileTheQueueIsFull) {
  constexpr int kCalls = 20000;
  const Memory x(Floats{0});
  std::atomic<int> queued = 0;
  hold();
  std::thread caller([&] {
    for (; queued < kCalls; ++queued) EXPECT_OK(aclrtMemsetAsync(x.data(), 4, 0, 4, stream));
  });
  while (queued < 2000) std::this_thread::yield();
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(stream, 100), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
  EXPECT_LT(queued, kCalls);
  release();
  caller.join();
}

TEST_F(Streams, ReportAFailureOnceAndGoOn) {
  const Memory x(Floats{16});
  queue_gate(stream, -1);
  EXPECT_OK(LAUNCH(stream, InplaceSqrt, Tensor(x.data(), {1})));
  EXPECT_TRUE(refused(aclrtSynchronizeStream(stream), ACL_ERROR_RT_AICORE_EXCEPTION, "a negative value"));
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(x.read(), Floats{4});
}

TEST_F(Streams, WaitForTheRecordThatAnEventHadWhenAsked) {
  const Memory x(Floats{81});
  const Tensor tensor(x.data(), {1});
  aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_NOT_READY;
  EXPECT_OK(aclrtQueryEventStatus(event, &status));
  EXPECT_EQ(status, ACL_EVENT_RECORDED_STATUS_COMPLETE);

  hold();
  EXPECT_OK(LAUNCH(stream, InplaceSqrt, tensor));
  EXPECT_OK(aclrtRecordEvent(event, stream));
  EXPECT_OK(aclrtStreamWaitEvent(nullptr, event));
  EXPECT_OK(LAUNCH(nullptr, InplaceNeg, tensor));
  EXPECT_OK(aclrtQueryEventStatus(event, &status));
  EXPECT_EQ(status, ACL_EVENT_RECORDED_STATUS_NOT_READY);
  EXPECT_OK(aclrtResetEvent(event, stream));
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(nullptr, 5), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
  release();
  EXPECT_OK(aclrtSynchronizeStream(nullptr));
  EXPECT_EQ(x.read(), Floats{-9});
}

TEST_F(Streams, EventsMeasureTheTimeBetweenThem) {
  aclrtEvent end = nullptr;
  float milliseconds = 0;
  EXPECT_OK(aclrtCreateEventExWithFlag(&end, ACL_EVENT_TIME_LINE));
  EXPECT_OK(aclrtRecordEvent(event, stream));
  EXPECT_TRUE(
      refused(aclrtEventElapsedTime(&milliseconds, event, end), ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "endEvent"));
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_OK(aclrtRecordEvent(end, stream));
  EXPECT_OK(aclrtEventElapsedTime(&milliseconds, event, end));
  EXPECT_GE(milliseconds, 5);
  EXPECT_EQ(aclrtEventElapsedTime(&milliseconds, end, event), ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL);
  EXPECT_OK(aclrtDestroyEvent(end));
  EXPECT_TRUE(refused(aclrtSynchronizeEvent(end), kStale, "event is stale"));
}

TEST_F(Streams, ForcedDestructionDropsWorkButCompletesEvents) {
  const Memory x(Floats{16});
  hold();
  EXPECT_OK(LAUNCH(stream, InplaceSqrt, Tensor(x.data(), {1})));
  EXPECT_OK(aclrtRecordEvent(event, stream));
  EXPECT_OK(aclrtDestroyStreamForce(stream));
  EXPECT_TRUE(refused(aclrtSynchronizeStream(stream), kStale, "stream is stale"));
  release();
  EXPECT_OK(aclrtSynchronizeEvent(event));
  EXPECT_EQ(x.read(), Floats{16});
}

TEST_F(Streams, QueueCopiesOnlyFromPinnedMemory) {
  const Memory x(Floats{7});
  void* pinned = nullptr;
  EXPECT_OK(aclrtMallocHost(&pinned, 4));
  *static_cast<float*>(pinned) = 0;
  hold();
  EXPECT_OK(aclrtMemcpyAsync(pinned, 4, x.data(), 4, ACL_MEMCPY_DEVICE_TO_HOST, stream));
  EXPECT_EQ(*static_cast<float*>(pinned), 0);
  release();
  float ordinary = 0;
  EXPECT_OK(aclrtMemcpyAsync(&ordinary, 4, x.data(), 4, ACL_MEMCPY_DEVICE_TO_HOST, stream));
  EXPECT_EQ(ordinary, 7);
  EXPECT_EQ(*static_cast<float*>(pinned), 7);
  EXPECT_TRUE(refused(aclrtMemcpyAsync(&ordinary, 4, pinned, 4, ACL_MEMCPY_HOST_TO_HOST, stream),
                      ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "both host memory"));
  EXPECT_TRUE(refused(aclrtFree(pinned), kInvalidParam, "is pinned host memory"));
  EXPECT_OK(aclrtFreeHost(pinned));
}

TEST_F(Streams, BelongToTheirContext) {
  aclrtContext first = nullptr;
  aclrtContext second = nullptr;
  aclrtStream other = nullptr;
  EXPECT_OK(aclrtGetCurrentContext(&first));
  EXPECT_OK(aclrtCreateContext(&second, 0));
  EXPECT_OK(aclrtCreateStream(&other));
  EXPECT_TRUE(refused(aclrtDestroyStream(stream), ACL_ERROR_RT_STREAM_CONTEXT, "another context"));
  EXPECT_TRUE(refused(aclrtDestroyContext(first), kInvalidParam, "default"));
  EXPECT_OK(aclrtDestroyContext(second));
  EXPECT_TRUE(refused(aclrtSynchronizeStream(other), kStale, "stale"));
  EXPECT_TRUE(refused(aclrtSynchronizeStream(nullptr), kNoContext, "no context any more"));
  EXPECT_TRUE(refused(aclrtSetCurrentContext(second), kStale, "stale"));
  EXPECT_OK(aclrtSetCurrentContext(first));
  EXPECT_OK(aclrtDestroyStream(stream));
}

using Blocks = OnDevice;

TEST_F(Blocks, AreAlignedAndFreedOnce) {
  for (const size_t size : {size_t{1}, size_t{200} << 10, (size_t{4} << 20) + 1}) {
    void* block = nullptr;
    EXPECT_OK(aclrtMalloc(&block, size, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % (size >> 20 > 0 ? 2 << 20 : 64), 0U);
    EXPECT_OK(aclrtMemset(block, size, 1, size));
    EXPECT_TRUE(refused(aclrtFree(static_cast<char*>(block) + 1), kInvalidParam, "not at its start"));
    EXPECT_OK(aclrtFree(block));
    const Memory newer((Bytes(size)));
    EXPECT_TRUE(refused(aclrtFree(block), kInvalidParam, "already freed"));
  }
  void* block = nullptr;
  EXPECT_TRUE(refused(aclrtMalloc(&block, 0, ACL_MEM_MALLOC_HUGE_FIRST), kInvalidParam, "size is 0"));
  for (const size_t size : {size_t{1} << 50, SIZE_MAX}) {
    EXPECT_TRUE(
        refused(aclrtMalloc(&block, size, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION, "no room"));
  }
  EXPECT_TRUE(refused(aclrtFree(nullptr), kInvalidParam, "devPtr is null"));
  EXPECT_TRUE(refused(aclrtFree(&block), kInvalidParam, "never allocated"));
  EXPECT_TRUE(refused(aclrtReleaseMemAddress(block), ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "aclrtReleaseMemAddress"));
}

TEST_F(Blocks, BoundCopiesAndFills) {
  const Memory x(Bytes(6, 9));
  const Bytes host{1, 2, 3, 4, 5, 6, 7};
  EXPECT_TRUE(
      refused(aclrtMemcpy(x.data(), 6, host.data(), 7, ACL_MEMCPY_DEFAULT), kInvalidParam, "destMax is only 6"));
  EXPECT_TRUE(
      refused(aclrtMemcpy(x.data(), 7, host.data(), 7, ACL_MEMCPY_DEFAULT), kInvalidParam, "holds only [0, 6)"));
  EXPECT_TRUE(
      refused(aclrtMemcpy2d(x.data(), 3, host.data(), 2, 2, 3, ACL_MEMCPY_DEFAULT), kInvalidParam, "bytes [0, 8)"));
  EXPECT_TRUE(refused(aclrtMemset(x.data(), 7, 0, 7), kInvalidParam, "holds only [0, 6)"));
  EXPECT_OK(aclrtMemcpy(nullptr, 0, nullptr, 0, ACL_MEMCPY_DEFAULT));
  EXPECT_OK(aclrtMemcpy2d(x.data(), 3, host.data(), 4, 2, 2, ACL_MEMCPY_HOST_TO_DEVICE));
  EXPECT_OK(aclrtMemset(x.data(), 6, 0x107, 1));
  EXPECT_EQ(x.read<uint8_t>(), (Bytes{7, 2, 9, 5, 6, 9}));

  size_t free = 0;
  size_t total = 0;
  EXPECT_OK(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
  EXPECT_TRUE(free > 0 && free <= total);
}

TEST_F(Blocks, CopiesCheckTheirKindAndAFillOfNothingNeedsNoAddress) {
  const Memory block(Bytes(8));
  Bytes host(8);
  const auto unknown = static_cast<aclrtMemcpyKind>(8);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(block.data()) % 512, 0U);
  EXPECT_TRUE(refused(aclrtMemcpy(block.data(), 8, host.data(), 8, unknown), ACL_ERROR_INVALID_PARAM, "kind is 8"));
  for (const aclrtMemcpyKind kind : {unknown, ACL_MEMCPY_HOST_TO_HOST}) {
    EXPECT_TRUE(
        refused(aclrtMemcpy2d(block.data(), 4, host.data(), 4, 4, 2, kind), ACL_ERROR_INVALID_PARAM, "kind is"));
  }
  EXPECT_OK(aclrtMemset(nullptr, 0, 1, 0));
  EXPECT_OK(aclrtMemsetAsync(nullptr, 0, 1, 0, nullptr));
  EXPECT_TRUE(refused(aclrtMemset(nullptr, 1, 1, 1), ACL_ERROR_INVALID_PARAM, "devPtr is null"));
}

TEST(Devices, CountReferencesAndBindOneThread) {
  int32_t id = -1;
  EXPECT_TRUE(refused(aclrtSetDevice(16), ACL_ERROR_RT_INVALID_DEVICEID, "no device 16"));
  EXPECT_OK(aclrtSetDevice(0));
  EXPECT_OK(aclrtSetDevice(0));
  std::thread([&] { EXPECT_TRUE(refused(aclrtGetDevice(&id), kNoContext, "aclrtSetDevice")); }).join();
  EXPECT_OK(aclrtResetDevice(0));
  EXPECT_OK(aclrtGetDevice(&id));
  EXPECT_EQ(id, 0);
  EXPECT_OK(aclrtResetDevice(0));
  void* block = nullptr;
  EXPECT_TRUE(refused(aclrtMalloc(&block, 1, ACL_MEM_MALLOC_HUGE_FIRST), kNoContext, "aclrtMalloc: "));
  EXPECT_TRUE(refused(aclrtResetDeviceForce(0), kNoContext, "already reset"));
}

TEST(Init, ChecksItsFileAndMayFollowFinalize) {
  const std::string path = testing::TempDir() + "tolera_acl_" + std::to_string(getpid()) + ".json";
  EXPECT_TRUE(refused(aclInit(path.c_str()), ACL_ERROR_INVALID_FILE, path));
  std::ofstream(path) << "{";
  EXPECT_TRUE(refused(aclInit(path.c_str()), ACL_ERROR_PARSE_FILE, "not JSON"));
  std::ofstream(path) << "\xEF\xBB\xBF{}\r\n";
  EXPECT_OK(aclInit(path.c_str()));
  std::remove(path.c_str());
  EXPECT_EQ(aclInit(nullptr), ACL_ERROR_REPEAT_INITIALIZE);
  EXPECT_OK(aclFinalize());
  EXPECT_EQ(aclFinalize(), ACL_ERROR_REPEAT_FINALIZE);
}

TEST(Messages, AreNewestFirstPerThreadAndClearedByReading) {
  aclGetRecentErrMsg();
  aclrtGetDeviceCount(nullptr);
  aclrtGetRunMode(nullptr);
  std::thread([] { EXPECT_EQ(aclGetRecentErrMsg(), nullptr); }).join();
  EXPECT_STREQ(aclGetRecentErrMsg(), "aclrtGetRunMode: runMode is null\naclrtGetDeviceCount: count is null");
  EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
  for (int i = 0; i < 1000; ++i) aclrtGetRunMode(nullptr);
  EXPECT_LT(recent_message().size(), 4096U);
}

TEST(Float16, SaturatesAndKnowsNoInfinity) {
  EXPECT_EQ(aclFloatToFloat16(NAN), 0x7BFF);
  EXPECT_EQ(aclFloatToFloat16(1e9F), 0x7BFF);
  EXPECT_EQ(aclFloatToFloat16(-INFINITY), 0xFBFF);
  EXPECT_EQ(aclFloatToFloat16(2049), 0x6800);
  EXPECT_EQ(aclFloat16ToFloat(0xFC00), -65536);
  EXPECT_EQ(aclFloat16ToFloat(0x7E00), 98304);
  EXPECT_EQ(aclFloat16ToFloat(1), 0x1p-24F);
  EXPECT_EQ(aclDataTypeSize(ACL_COMPLEX32), 4U);
  EXPECT_EQ(aclDataTypeSize(ACL_INT4), 0U);
}

}  // namespace
}  // namespace tolera::test
