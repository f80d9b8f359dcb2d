// `make test-tsan` runs this file under ThreadSanitizer.
#include <array>
#include <thread>

#include "client.h"

namespace tolera::test {
namespace {

using Concurrency = OnDevice;

constexpr int kThreads = 8;
constexpr int kStreams = 4;
constexpr int kRounds = 100;
constexpr int64_t kCount = 100;

// Adds a root to `total` on one stream and then on the next, ordered by an event. Everything but `total` is destroyed
// as soon as its last phase two has returned.
void add_root_twice(aclrtStream first, aclrtStream second, aclrtEvent event, const Memory& total, float root) {
  const Memory square(Floats(kCount, root * root));
  const Tensor value(square.data(), {kCount});
  const Tensor sum(total.data(), {kCount});
  float one = 1;
  aclScalar* const alpha = aclCreateScalar(&one, ACL_FLOAT);

  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  EXPECT_OK(aclnnInplaceSqrtGetWorkspaceSize(value, &size, &executor));
  std::thread([&] { EXPECT_OK(aclnnInplaceSqrt(nullptr, size, executor, first)); }).join();

  for (const auto& [stream, next] : {std::pair(first, second), std::pair(second, first)}) {
    EXPECT_OK(LAUNCH(stream, InplaceAdd, sum, value, alpha));
    EXPECT_OK(aclrtRecordEvent(event, stream));
    EXPECT_OK(aclrtStreamWaitEvent(next, event));
  }
  EXPECT_OK(aclDestroyScalar(alpha));
}

TEST_F(Concurrency, EightThreadsShareFourStreams) {
  std::array<aclrtStream, kStreams> streams{};
  for (aclrtStream& stream : streams) EXPECT_OK(aclrtCreateStream(&stream));
  std::vector<std::thread> threads(kThreads);
  for (int id = 0; id < kThreads; ++id) {
    threads[id] = std::thread([&streams, id] {
      EXPECT_OK(aclrtSetDevice(0));
      aclrtEvent event = nullptr;
      EXPECT_OK(aclrtCreateEvent(&event));
      {
        const Memory total((Floats(kCount)));
        aclrtStream first = streams[id % kStreams];
        for (int round = 1; round <= kRounds; ++round) {
          add_root_twice(first, streams[(id + 1) % kStreams], event, total, static_cast<float>(round + id));
        }
        EXPECT_OK(id % 2 == 0 ? aclrtSynchronizeStream(first) : aclrtSynchronizeEvent(event));
        EXPECT_EQ(total.read(), Floats(kCount, kRounds * (kRounds + 1 + 2 * id)));
      }
      EXPECT_OK(aclrtDestroyEvent(event));
      EXPECT_OK(aclrtResetDevice(0));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(Concurrency, ContextsComeAndGoWithWorkQueued) {
  std::vector<std::thread> threads(kStreams);
  for (std::thread& thread : threads) {
    thread = std::thread([] {
      for (int round = 0; round < 20; ++round) {
        aclrtContext context = nullptr;
        EXPECT_OK(aclrtCreateContext(&context, 0));
        const Memory x(Floats{256});
        for (int i = 0; i < 3; ++i) EXPECT_OK(LAUNCH(nullptr, InplaceSqrt, Tensor(x.data(), {1})));
        if (round % 2 == 0) {
          EXPECT_OK(aclrtSynchronizeDevice());
        }
        EXPECT_OK(aclrtDestroyContext(context));
        EXPECT_EQ(*static_cast<const float*>(x.data()), 2);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace tolera::test
