// A forked child has none of the streams' threads.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <thread>

#include "acl/client.h"

namespace tolera::test {
namespace {

class Fork : public OnDevice {
 protected:
  // Its failures are printed, and fail the test. So does a hang.
  static void in_child(const std::function<void()>& body) {
    constexpr int kSecondsUntilHung = 60;
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
      alarm(kSecondsUntilHung);
      body();
      std::fflush(nullptr);
      _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
};

TEST_F(Fork, AStreamThatTheParentUsedIsRefusedAndANewOneWorks) {
  const Memory x(Floats{16});
  const Tensor tensor(x.data(), {1});
  EXPECT_OK(RUN(Sqrt, tensor, tensor));
  in_child([&] {
    EXPECT_TRUE(refused(RUN(Sqrt, tensor, tensor), ACLNN_ERR_RUNTIME_ERROR, "forked from"));
    EXPECT_TRUE(refused(aclrtMemsetAsync(x.data(), 4, 0, 4, nullptr), ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "forked from"));
    aclrtStream own = nullptr;
    EXPECT_OK(aclrtCreateStream(&own));
    EXPECT_OK(LAUNCH(own, Sqrt, tensor, tensor));
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT_EQ(x.read(), Floats{2});
    EXPECT_OK(aclrtResetDevice(0));
    EXPECT_OK(aclFinalize());
  });
  EXPECT_OK(RUN(Sqrt, tensor, tensor));
  EXPECT_EQ(x.read(), Floats{2});
}

TEST_F(Fork, AStreamThatWasNeverUsedWorks) {
  const Memory x(Floats{16});
  const Tensor tensor(x.data(), {1});
  in_child([&] {
    EXPECT_OK(RUN(Sqrt, tensor, tensor));
    EXPECT_EQ(x.read(), Floats{4});
  });
}

TEST_F(Fork, WorkThatWasStillQueuedIsNotWaitedFor) {
  // 32 GB to fill, which far outlasts the fork and is dropped at the end.
  const Memory x{Bytes(size_t{16} << 20)};
  aclrtStream busy = nullptr;
  aclrtEvent event = nullptr;
  EXPECT_OK(aclrtCreateStream(&busy));
  EXPECT_OK(aclrtCreateEvent(&event));
  for (int i = 0; i < 2000; ++i) EXPECT_OK(aclrtMemsetAsync(x.data(), x.size(), 1, x.size(), busy));
  EXPECT_OK(aclrtRecordEvent(event, busy));
  in_child([&] {
    constexpr int kRefused = ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
    aclrtStreamStatus status{};
    EXPECT_TRUE(refused(aclrtSynchronizeEvent(event), kRefused, "forked from"));
    EXPECT_TRUE(refused(aclrtStreamWaitEvent(nullptr, event), kRefused, "forked from"));
    EXPECT_TRUE(refused(aclrtStreamQuery(busy, &status), kRefused, "forked from"));
    EXPECT_TRUE(refused(aclrtSynchronizeStream(busy), kRefused, "forked from"));
    EXPECT_TRUE(refused(aclrtSynchronizeDevice(), kRefused, "forked from"));
    EXPECT_OK(aclrtFree(x.data()));
    EXPECT_OK(aclrtDestroyStreamForce(busy));
  });
  EXPECT_OK(aclrtDestroyStreamForce(busy));
  EXPECT_OK(aclrtSynchronizeEvent(event));
  EXPECT_OK(aclrtDestroyEvent(event));
}

TEST_F(Fork, NoLockIsLeftTakenByAnotherThread) {
  std::atomic<bool> done = false;
  std::thread busy([&] {
    while (!done) const Tensor tensor(nullptr, {0});
  });
  for (int i = 0; i < 50 && !HasFailure(); ++i) in_child([] { const Tensor tensor(nullptr, {0}); });
  done = true;
  busy.join();
}

}  // namespace
}  // namespace tolera::test
