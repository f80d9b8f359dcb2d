#include "acl/acl_rt.h"
#include "acl/status.h"
#include "runtime/context.h"

using namespace tolera;
using namespace tolera::acl;

namespace {

void create_stream(aclrtStream* stream) {
  required(stream, "stream");
  *stream = runtime::create_stream();
}

}  // namespace

aclError aclrtCreateStream(aclrtStream* stream) {
  return guard([&] { create_stream(stream); });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flag*/) {
  return guard([&] { create_stream(stream); });
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return guard([&] { runtime::destroy_stream(stream, runtime::Closing::kWait); });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
  return guard([&] { runtime::destroy_stream(stream, runtime::Closing::kAbandon); });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return guard([&] { runtime::synchronize(*runtime::find_stream(stream)); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
  return guard([&] {
    if (timeout < -1) fail(ErrorKind::kValue, "timeout is {}; it must be -1 or a number of milliseconds", timeout);
    const auto limit = timeout == -1 ? std::nullopt : std::optional(std::chrono::milliseconds(timeout));
    if (!runtime::synchronize(*runtime::find_stream(stream), limit)) {
      refuse(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "the stream is still busy after {} ms", timeout);
    }
  });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return guard([&] {
    required(status, "status");
    *status = runtime::find_stream(stream)->idle() ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
  });
}
