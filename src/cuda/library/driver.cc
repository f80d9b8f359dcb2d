#include "cuda/driver.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cstdio>

namespace tolera::cuda {

Kernels gpu_kernels();

namespace {

static_assert(kUnavailable == cudaErrorNoDevice);
static_assert(kSuccess == cudaSuccess && kOutOfMemory == cudaErrorMemoryAllocation && kNotReady == cudaErrorNotReady);

cudaStream_t as_stream(StreamHandle stream) { return static_cast<cudaStream_t>(stream); }
cudaEvent_t as_event(EventHandle event) { return static_cast<cudaEvent_t>(event); }

// The runtime has no calls for contexts. It has loaded the driver by the time that these are needed.
template <class Function>
Function* driver_function(const char* name) {
  void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  return library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
}

class CudaDriver final : public Driver {
 public:
  const Kernels& kernels() const override { return kernels_; }
  const char* describe(Status status) const override { return cudaGetErrorString(static_cast<cudaError_t>(status)); }

  Status count_gpus(int* count) const override { return cudaGetDeviceCount(count); }
  int oldest_capability() const override { return TOLERA_OLDEST_CAPABILITY; }
  Status get_capability(int gpu, int* capability) const override {
    int major = 0;
    int minor = 0;
    Status status = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu);
    if (status == kSuccess) status = cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, gpu);
    *capability = 10 * major + minor;
    return status;
  }
  Status set_gpu(int gpu) const override { return cudaSetDevice(gpu); }
  Status get_context(ContextHandle* context) const override {
    static auto* const get = driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
    if (get == nullptr) return cudaErrorInsufficientDriver;
    CUcontext current = nullptr;
    const Status status = get(&current);
    *context = current;
    return status;
  }
  Status set_context(ContextHandle context) const override {
    static auto* const set = driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
    if (set == nullptr) return cudaErrorInsufficientDriver;
    return set(static_cast<CUcontext>(context));
  }
  Status get_name(int gpu, char* name, size_t room) const override {
    cudaDeviceProp properties{};
    const Status status = cudaGetDeviceProperties(&properties, gpu);
    std::snprintf(name, room, "%s", properties.name);
    return status;
  }

  Status memory_info(size_t* free, size_t* total) const override { return cudaMemGetInfo(free, total); }
  Status allocate(void** address, size_t size, bool pinned) const override {
    return pinned ? cudaHostAlloc(address, size, cudaHostAllocPortable) : cudaMalloc(address, size);
  }
  Status release(void* address, bool pinned) const override {
    return pinned ? cudaFreeHost(address) : cudaFree(address);
  }
  Status locate(const void* address, Location* location) const override {
    using Kind = Location::Kind;
    cudaPointerAttributes attributes{};
    const Status status = cudaPointerGetAttributes(&attributes, address);
    const Kind known = attributes.type == cudaMemoryTypeDevice ? Kind::kDevice : Kind::kShared;
    *location = {attributes.type == cudaMemoryTypeUnregistered ? Kind::kHost : known, attributes.device};
    return status;
  }

  Status copy(void* to, const void* from, size_t size, StreamHandle stream) const override {
    return cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, as_stream(stream));
  }
  Status copy_rows(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                   StreamHandle stream) const override {
    return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, cudaMemcpyDefault, as_stream(stream));
  }
  Status fill(void* to, uint8_t value, size_t size, StreamHandle stream) const override {
    return cudaMemsetAsync(to, value, size, as_stream(stream));
  }

  Status create_stream(StreamHandle* stream) const override {
    cudaStream_t created = nullptr;
    const Status status = cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking);
    *stream = created;
    return status;
  }
  Status destroy_stream(StreamHandle stream) const override { return cudaStreamDestroy(as_stream(stream)); }
  Status query_stream(StreamHandle stream) const override { return cudaStreamQuery(as_stream(stream)); }
  Status synchronize_stream(StreamHandle stream) const override { return cudaStreamSynchronize(as_stream(stream)); }
  Status wait_for_event(StreamHandle stream, EventHandle event) const override {
    return cudaStreamWaitEvent(as_stream(stream), as_event(event), 0);
  }

  Status create_event(EventHandle* event, bool timed) const override {
    cudaEvent_t created = nullptr;
    const Status status = cudaEventCreateWithFlags(&created, timed ? cudaEventDefault : cudaEventDisableTiming);
    *event = created;
    return status;
  }
  Status destroy_event(EventHandle event) const override { return cudaEventDestroy(as_event(event)); }
  Status record_event(EventHandle event, StreamHandle stream) const override {
    return cudaEventRecord(as_event(event), as_stream(stream));
  }
  Status query_event(EventHandle event) const override { return cudaEventQuery(as_event(event)); }
  Status synchronize_event(EventHandle event) const override { return cudaEventSynchronize(as_event(event)); }
  Status elapsed(float* milliseconds, EventHandle start, EventHandle end) const override {
    return cudaEventElapsedTime(milliseconds, as_event(start), as_event(end));
  }

 private:
  Kernels kernels_ = gpu_kernels();
};

}  // namespace
}  // namespace tolera::cuda

const tolera::cuda::Driver* tolera_cuda_driver(const char* version) {
  // Never destroyed: clients' static destructors may still free memory.
  static const auto* const driver = new tolera::cuda::CudaDriver;
  return std::string_view(version) == TOLERA_VERSION ? driver : nullptr;
}
