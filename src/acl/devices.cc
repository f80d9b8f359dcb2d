// Devices and contexts.
#include "runtime/devices.h"

#include <atomic>

#include "acl/acl_rt.h"
#include "acl/entries/chip.h"
#include "acl/init.h"
#include "acl/status.h"
#include "core/log.h"
#include "runtime/context.h"

using namespace tolera;
using namespace tolera::acl;
using runtime::Closing;

namespace {

std::atomic<aclrtFloatOverflowMode> chosen_overflow_mode = ACL_RT_OVERFLOW_MODE_UNDEF;

bool chip_is(Chips chips) { return (current_chip().family & chips) != 0; }

void require_peers(int32_t own, int32_t peer) {
  runtime::device(own);
  runtime::device(peer);
  if (own == peer) fail(ErrorKind::kValue, "device {} is not its own peer", own);
}

}  // namespace

const char* aclrtGetSocName() {
  return value_or<const char*>(nullptr, [] { return current_chip().name.c_str(); });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return guard([&] { *required(count, "count") = runtime::device_count(); });
}

aclError aclrtSetDevice(int32_t deviceId) {
  return guard([&] {
    check_environment();
    runtime::set_device(deviceId);
  });
}

aclError aclrtResetDevice(int32_t deviceId) {
  return guard([&] { runtime::reset_device(deviceId, Closing::kWait); });
}

aclError aclrtResetDeviceForce(int32_t deviceId) {
  return guard([&] { runtime::reset_device(deviceId, Closing::kAbandon); });
}

aclError aclrtGetDevice(int32_t* deviceId) {
  return guard([&] {
    required(deviceId, "deviceId");
    *deviceId = runtime::current_device_id();
  });
}

aclError aclrtSynchronizeDevice() { return guard(runtime::synchronize_device); }

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
  return guard([&] { *required(runMode, "runMode") = ACL_HOST; });
}

aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode) {
  return guard([&] {
    const bool saturates = mode == ACL_RT_OVERFLOW_MODE_SATURATION;
    if (!saturates && mode != ACL_RT_OVERFLOW_MODE_INFNAN) {
      fail(ErrorKind::kValue, "mode is {}; it must be 0 (saturation) or 1 (Inf and NaN)", static_cast<int>(mode));
    }
    if (chip_is(saturates ? k950 : kBeforeA2)) {
      refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "{} (TOLERA_SOC) has no {} mode", current_chip().name,
             saturates ? "saturation" : "Inf and NaN");
    }
    if (saturates) TOLERA_LOG(kWarn, "saturation mode is not imitated: results keep their infinities and NaNs");
    chosen_overflow_mode = mode;
  });
}

aclError aclrtGetDeviceSatMode(aclrtFloatOverflowMode* mode) {
  return guard([&] {
    const bool saturates =
        chip_is(kBeforeA2) || (!chip_is(k950) && chosen_overflow_mode == ACL_RT_OVERFLOW_MODE_SATURATION);
    *required(mode, "mode") = saturates ? ACL_RT_OVERFLOW_MODE_SATURATION : ACL_RT_OVERFLOW_MODE_INFNAN;
  });
}

aclError aclrtDeviceCanAccessPeer(int32_t* canAccessPeer, int32_t deviceId, int32_t peerDeviceId) {
  return guard([&] {
    required(canAccessPeer, "canAccessPeer");
    require_peers(deviceId, peerDeviceId);
    *canAccessPeer = 1;
  });
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t /*flags*/) {
  return guard([&] { require_peers(runtime::current_device_id(), peerDeviceId); });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  return guard([&] {
    required(context, "context");
    check_environment();
    *context = runtime::create_context(deviceId);
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return guard([&] { runtime::destroy_context(context); });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return guard([&] { runtime::set_current_context(context); });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return guard([&] {
    required(context, "context");
    *context = runtime::current_context();
  });
}
