#include "cuda/gpu.h"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "core/layout.h"
#include "core/log.h"

namespace tolera::cuda {
namespace {

constexpr char kLibrary[] = "libtolera_cuda.so";
constexpr size_t kReusedScratchBytes = size_t{4} << 20;

// After one of these, every call in the process fails with it: a bad address or instruction, a failed assertion, a
// kernel that timed out, or an error of the hardware.
constexpr Status kStickyFaults[] = {214, 220, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721};

struct Loaded {
  const Driver* driver;
  std::vector<int> capabilities;  // of each GPU
};

std::atomic<bool> forked_after_loading = false;

[[noreturn]] void unavailable(std::string_view cause) {
  throw Failure(kUnavailable, fmt::format("CUDA is not available: {}", cause));
}

Loaded load() {
  void* const library = dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) unavailable(fmt::format("{}. It is built only where nvcc is found", dlerror()));
  const auto entry = reinterpret_cast<decltype(&tolera_cuda_driver)>(dlsym(library, "tolera_cuda_driver"));
  Loaded loaded{entry == nullptr ? nullptr : entry(TOLERA_VERSION)};
  if (loaded.driver == nullptr) unavailable(fmt::format("{} is not that of tolera {}", kLibrary, TOLERA_VERSION));
  int count = 0;
  Status status = loaded.driver->count_gpus(&count);
  for (int gpu = 0; gpu < count && status == kSuccess; ++gpu) {
    status = loaded.driver->get_capability(gpu, &loaded.capabilities.emplace_back());
  }
  if (status != kSuccess || count == 0) {
    unavailable(fmt::format("found no NVIDIA GPU, or no driver new enough (error {}: {})", status,
                            loaded.driver->describe(status)));
  }
  pthread_atfork(nullptr, nullptr, [] { forked_after_loading = true; });
  return loaded;
}

// Never destroyed: clients' static destructors may still free memory.
const Loaded& loaded() {
  static const Loaded& instance = *new Loaded(load());
  return instance;
}

std::string failure_text(Status status, std::string_view action) {
  return fmt::format("CUDA could not {}: {}", action, describe(status));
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

int gpu_count() { return static_cast<int>(loaded().capabilities.size()); }

std::string gpu_name(int gpu) {
  char name[256] = {};
  check(driver().get_name(gpu, name, sizeof(name)), "name the GPU");
  return name;
}

void require_usable(int gpu) {
  if (gpu < 0 || gpu >= gpu_count()) {
    fail(ErrorKind::kValue, "there is no GPU {}; the ids run from 0 to {}", gpu, gpu_count() - 1);
  }
  if (forked_after_loading) unavailable("this process was forked from one that had used it, which CUDA does not allow");
  const int capability = loaded().capabilities[gpu];
  if (capability < driver().oldest_capability()) {
    unavailable(fmt::format("GPU {} ({}) is an sm_{}, and {} needs sm_{} or later", gpu, gpu_name(gpu), capability,
                            kLibrary, driver().oldest_capability()));
  }
}

std::string describe(Status status) {
  const bool is_sticky = std::count(std::begin(kStickyFaults), std::end(kStickyFaults), status) != 0;
  return fmt::format("{} (error {}){}", driver().describe(status), status,
                     is_sticky ? ". This fault is sticky: it may come from any earlier work on the GPU, and CUDA fails "
                                 "until the process is restarted"
                               : "");
}

void check(Status status, std::string_view action) {
  if (status != kSuccess) throw Failure(status, failure_text(status, action));
}

// NOLINTNEXTLINE(bugprone-exception-escape)
void clean_up(int gpu, std::string_view action, const std::function<Status()>& call) noexcept {
  if (forked_after_loading) return;  // it is all the parent's
  try {
    const OnGpu current(gpu);
    check(call(), action);
  } catch (const Error& error) {
    write_log(LogLevel::kError, error.what());
  }
}

bool is_ready(Status status, std::string_view action) {
  if (status != kNotReady) check(status, action);
  return status == kSuccess;
}

// Selecting the previous GPU again would make a context on GPU 0 for each thread that had never chosen one.
OnGpu::OnGpu(int gpu) {
  require_usable(gpu);
  check(driver().get_context(&previous_), "find the current context");
  check(driver().set_gpu(gpu), "select a GPU");
}

OnGpu::~OnGpu() {  // NOLINT(bugprone-exception-escape)
  const Status status = driver().set_context(previous_);
  if (status != kSuccess) write_log(LogLevel::kError, failure_text(status, "go back to the caller's context"));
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
  return {address, [gpu](void* own) { clean_up(gpu, "free memory", [own] { return driver().release(own, false); }); }};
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
