#include "cuda/gpu.h"

#include <dlfcn.h>

#include <map>
#include <mutex>

#include "core/layout.h"
#include "core/log.h"

namespace tolera::cuda {
namespace {

constexpr char kLibrary[] = "libtolera_cuda.so";
constexpr size_t kReusedScratchBytes = size_t{4} << 20;

struct Loaded {
  const Driver* driver;
  int gpu_count;
};

[[noreturn]] void unavailable(std::string_view cause) {
  throw Failure(kUnavailable, fmt::format("CUDA is not available: {}", cause));
}

Loaded load() {
  void* const library = dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) unavailable(fmt::format("{}. It is built only where nvcc is found", dlerror()));
  const auto entry = reinterpret_cast<decltype(&tolera_cuda_driver)>(dlsym(library, "tolera_cuda_driver"));
  Loaded loaded{entry == nullptr ? nullptr : entry(TOLERA_VERSION), 0};
  if (loaded.driver == nullptr) unavailable(fmt::format("{} is not that of tolera {}", kLibrary, TOLERA_VERSION));
  const Status status = loaded.driver->count_gpus(&loaded.gpu_count);
  if (status != kSuccess || loaded.gpu_count == 0) {
    unavailable(fmt::format("found no NVIDIA GPU, or no driver new enough (error {}: {})", status,
                            loaded.driver->describe(status)));
  }
  return loaded;
}

const Loaded& loaded() {
  static const Loaded instance = load();
  return instance;
}

std::string failure_text(Status status, std::string_view action) {
  return fmt::format("CUDA could not {}: {} (error {})", action, driver().describe(status), status);
}

// Never destroyed: CUDA may be gone by then.
struct SpareScratch {
  std::mutex mutex;
  std::multimap<int, Buffer> by_gpu;
};

SpareScratch& spare_scratch() {
  static SpareScratch& instance = *new SpareScratch;
  return instance;
}

}  // namespace

const Driver& driver() { return *loaded().driver; }

int gpu_count() { return loaded().gpu_count; }

std::string gpu_name(int gpu) {
  char name[256] = {};
  check(driver().get_name(gpu, name, sizeof(name)), "name the GPU");
  return name;
}

void check(Status status, std::string_view action) {
  if (status != kSuccess) throw Failure(status, failure_text(status, action));
}

void log_failure(Status status, std::string_view action) noexcept {  // NOLINT(bugprone-exception-escape)
  if (status != kSuccess) write_log(LogLevel::kError, failure_text(status, action));
}

bool is_ready(Status status, std::string_view action) {
  if (status != kNotReady) check(status, action);
  return status == kSuccess;
}

OnGpu::OnGpu(int gpu) : gpu_(gpu) {
  if (gpu < 0 || gpu >= gpu_count()) {
    fail(ErrorKind::kValue, "there is no GPU {}; the ids run from 0 to {}", gpu, gpu_count() - 1);
  }
  check(driver().get_gpu(&previous_), "find the current GPU");
  check(driver().set_gpu(gpu), "select a GPU");
}

OnGpu::~OnGpu() {
  if (previous_ != gpu_) log_failure(driver().set_gpu(previous_), "go back to the caller's GPU");
}

void Queue::copy(void* to, const void* from, size_t size) const {
  const OnGpu current(gpu);
  check(driver().copy(to, from, size, stream), "copy memory");
}

void Queue::synchronize() const {
  const OnGpu current(gpu);
  check(driver().synchronize_stream(stream), "finish queued work");
}

void Queue::require_reachable(std::string_view name, const void* address) const {
  const OnGpu current(gpu);
  Location location;
  check(driver().locate(address, &location), "look up an address");
  if (location.kind == Location::Kind::kHost) {
    fail(ErrorKind::kValue, "{} ({}) is host memory, which GPU {} cannot reach", name, address, gpu);
  }
  if (location.kind == Location::Kind::kDevice && location.gpu != gpu) {
    fail(ErrorKind::kValue, "{} is on GPU {}, but the work is on GPU {}: move it there first", name, location.gpu, gpu);
  }
}

Buffer allocate(int gpu, size_t size) {
  const OnGpu current(gpu);
  void* address = nullptr;
  check(driver().allocate(&address, size, false), fmt::format("allocate {} bytes on GPU {}", size, gpu));
  return {address, [](void* own) { log_failure(driver().release(own, false), "free memory"); }};
}

Buffer borrow_scratch(int gpu, size_t size) {
  if (size == 0) return nullptr;
  if (size > kReusedScratchBytes) return allocate(gpu, size);
  std::unique_lock lock(spare_scratch().mutex);
  const auto spare = spare_scratch().by_gpu.extract(gpu);
  lock.unlock();
  const Buffer buffer = spare ? spare.mapped() : allocate(gpu, kReusedScratchBytes);
  return {buffer.get(), [gpu, buffer](void* /*address*/) {
            const std::lock_guard relock(spare_scratch().mutex);
            spare_scratch().by_gpu.emplace(gpu, buffer);
          }};
}

int blocks_for(int64_t tasks, int most_blocks) {
  return static_cast<int>(std::clamp<int64_t>(ceil_div(tasks, kBlockThreads), 1, most_blocks));
}

Access plain_access(const void* address, DType dtype) {
  return {static_cast<std::byte*>(const_cast<void*>(address)), {}, size_of(dtype), dtype, dtype, dtype};
}

bool is_packet_aligned(const void* address) { return reinterpret_cast<uintptr_t>(address) % kPacketBytes == 0; }

}  // namespace tolera::cuda
