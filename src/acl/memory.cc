#include "runtime/memory.h"

#include "acl/acl_rt.h"
#include "acl/entries/chip.h"
#include "acl/status.h"
#include "runtime/context.h"

using namespace tolera;
using namespace tolera::acl;
using runtime::Copy;
using runtime::Fill;
using runtime::MemoryKind;
using runtime::Use;

namespace {

constexpr size_t kGranule = 32;

void allocate(void** pointer, std::string_view name, MemoryKind kind, size_t size, size_t spare = 0) {
  required(pointer, name);
  *pointer = runtime::allocate(runtime::current_device(), kind, size, (kGranule - size % kGranule) % kGranule + spare);
}

void require_room(size_t count, size_t room, std::string_view room_name, std::string_view count_name = "count") {
  if (count > room) fail(ErrorKind::kValue, "{} is {}, but {} is only {}", count_name, count, room_name, room);
}

// Otherwise it is ignored: the addresses decide.
void require_known(aclrtMemcpyKind kind) {
  if (static_cast<unsigned>(kind) > ACL_MEMCPY_INTER_DEVICE_TO_DEVICE) {
    fail(ErrorKind::kValue, "kind is {}, which is no aclrtMemcpyKind", static_cast<int>(kind));
  }
}

// One side of a copy that moves at least one byte.
std::optional<MemoryKind> check_rows(const runtime::Accessor& side, const void* start, size_t pitch, const Copy& copy,
                                     Use use) {
  int64_t reach = 0;
  if (__builtin_mul_overflow(pitch, copy.height - 1, &reach) || __builtin_add_overflow(reach, copy.width, &reach)) {
    fail(ErrorKind::kValue, "{} rows of {} bytes at a pitch of {} overflow 64 bits", copy.height, copy.width, pitch);
  }
  return runtime::check_access(side, required(start, side.argument), 0, reach, use);
}

Copy flat_copy(void* dst, size_t destMax, const void* src, size_t count) {
  require_room(count, destMax, "destMax");
  return {dst, count, src, count, count, 1};
}

Copy pitched_copy(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height) {
  require_room(width, dpitch, "dpitch", "width");
  require_room(width, spitch, "spitch", "width");
  return {dst, dpitch, src, spitch, width, height};
}

void copy_now(const char* function, const Copy& copy) {
  runtime::Device& device = runtime::current_device();
  if (copy.width == 0 || copy.height == 0) return;
  check_rows({function, "dst"}, copy.to, copy.to_pitch, copy, Use::kNow);
  check_rows({function, "src"}, copy.from, copy.from_pitch, copy, Use::kNow);
  device.run(copy);
}

void copy_in_order(const char* function, const Copy& copy, aclrtStream handle) {
  const auto stream = runtime::find_stream(handle);
  if (copy.width == 0 || copy.height == 0) return;
  const auto to = check_rows({function, "dst"}, copy.to, copy.to_pitch, copy, Use::kQueued);
  const auto from = check_rows({function, "src"}, copy.from, copy.from_pitch, copy, Use::kQueued);
  if (to != MemoryKind::kDevice && from != MemoryKind::kDevice) {
    refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "dst and src are both host memory; use aclrtMemcpy");
  }
  stream->enqueue(copy);
  // Nothing keeps ordinary host memory alive after the call.
  if (!to || !from) stream->drain();
}

std::optional<MemoryKind> check_fill(const char* function, void* devPtr, size_t maxCount, size_t count, Use use) {
  require_room(count, maxCount, "maxCount");
  return runtime::check_access({function, "devPtr"}, required(devPtr, "devPtr"), 0, count, use);
}

aclError no_virtual_memory(const char* function = __builtin_FUNCTION()) {
  return guard([] { refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "virtual memory is not supported; use aclrtMalloc"); },
               function);
}

}  // namespace

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return guard(
      [&] { allocate(devPtr, "devPtr", MemoryKind::kDevice, size, current_chip().family == k950 ? 0 : kGranule); });
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return guard([&] { allocate(devPtr, "devPtr", MemoryKind::kDevice, size); });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return guard([&] { allocate(hostPtr, "hostPtr", MemoryKind::kPinned, size); });
}

aclError aclrtFree(void* devPtr) {
  return guard([&] { runtime::free_block(required(devPtr, "devPtr"), MemoryKind::kDevice); });
}

aclError aclrtFreeHost(void* hostPtr) {
  return guard([&] { runtime::free_block(required(hostPtr, "hostPtr"), MemoryKind::kPinned); });
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t* free, size_t* total) {
  return guard([&] {
    required(free, "free");
    required(total, "total");
    if (static_cast<unsigned>(attr) > ACL_MEM_P2P_HUGE1G) {
      fail(ErrorKind::kValue, "attr is {}, which is no aclrtMemAttr", static_cast<int>(attr));
    }
    const runtime::MemoryInfo info = runtime::current_device().memory_info();
    const bool has_giant_pages = attr == ACL_HBM_MEM_HUGE1G || attr == ACL_HBM_MEM_P2P_HUGE1G ||
                                 attr == ACL_MEM_HUGE1G || attr == ACL_MEM_P2P_HUGE1G;
    *free = has_giant_pages ? 0 : info.free;
    *total = has_giant_pages ? 0 : info.total;
  });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
  return guard([&] {
    require_known(kind);
    copy_now("aclrtMemcpy", flat_copy(dst, destMax, src, count));
  });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind /*kind*/,
                          aclrtStream stream) {
  return guard([&] { copy_in_order("aclrtMemcpyAsync", flat_copy(dst, destMax, src, count), stream); });
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
  return guard([&] {
    require_known(kind);
    if (kind == ACL_MEMCPY_HOST_TO_HOST)
      fail(ErrorKind::kValue, "kind is ACL_MEMCPY_HOST_TO_HOST, which a 2D copy does not take");
    copy_now("aclrtMemcpy2d", pitched_copy(dst, dpitch, src, spitch, width, height));
  });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            aclrtMemcpyKind /*kind*/, aclrtStream stream) {
  return guard(
      [&] { copy_in_order("aclrtMemcpy2dAsync", pitched_copy(dst, dpitch, src, spitch, width, height), stream); });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return guard([&] {
    if (devPtr == nullptr && count == 0) return;
    check_fill("aclrtMemset", devPtr, maxCount, count, Use::kNow);
    runtime::current_device().run(Fill{devPtr, static_cast<uint8_t>(value), count});
  });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
  return guard([&] {
    if (devPtr == nullptr && count == 0) return;
    const auto kind = check_fill("aclrtMemsetAsync", devPtr, maxCount, count, Use::kQueued);
    const auto target = runtime::find_stream(stream);
    target->enqueue(Fill{devPtr, static_cast<uint8_t>(value), count});
    if (!kind) target->drain();
  });
}

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp*, aclrtMemGranularityOptions, size_t*) {
  return no_virtual_memory();
}
aclError aclrtReserveMemAddress(void**, size_t, size_t, void*, uint64_t) { return no_virtual_memory(); }
aclError aclrtReleaseMemAddress(void*) { return no_virtual_memory(); }
aclError aclrtMallocPhysical(aclrtDrvMemHandle*, size_t, const aclrtPhysicalMemProp*, uint64_t) {
  return no_virtual_memory();
}
aclError aclrtFreePhysical(aclrtDrvMemHandle) { return no_virtual_memory(); }
aclError aclrtMapMem(void*, size_t, size_t, aclrtDrvMemHandle, uint64_t) { return no_virtual_memory(); }
aclError aclrtUnmapMem(void*) { return no_virtual_memory(); }
