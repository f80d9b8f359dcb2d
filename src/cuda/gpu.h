// The GPUs, through libtolera_cuda.so, which is loaded when one is first asked for.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/fail.h"
#include "cuda/driver.h"

namespace tolera::cuda {

// CUDA is missing, or one of its calls has failed.
class Failure : public Error {
 public:
  Failure(Status status, const std::string& message) : Error(ErrorKind::kValue, message), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

// Throws a Failure when the library, NVIDIA's driver or a GPU is missing.
const Driver& driver();
int gpu_count();
std::string gpu_name(int gpu);
// Throws a Failure if no work can be done on a GPU that may well exist: CUDA is missing, or the GPU is too old.
void require_usable(int gpu);

// With its number, and whether the process can go on using CUDA.
std::string describe(Status status);
// `action` completes "could not ...".
void check(Status status, std::string_view action);
// For destructors: makes the call on this GPU, and only logs a failure.
void clean_up(int gpu, std::string_view action, const std::function<Status()>& call) noexcept;
// Of a query: whether the work is done.
bool is_ready(Status status, std::string_view action);

// While it lives, this GPU is the thread's current one. Afterwards the thread has the context that it had, or none.
class OnGpu {
 public:
  explicit OnGpu(int gpu);
  ~OnGpu();
  OnGpu(const OnGpu&) = delete;
  OnGpu& operator=(const OnGpu&) = delete;

 private:
  ContextHandle previous_ = nullptr;
};

// Where work goes. A null stream is CUDA's legacy stream.
struct Queue {
  int gpu = 0;
  StreamHandle stream = nullptr;

  void copy(void* to, const void* from, size_t size) const;
  void synchronize() const;
  // Refuses memory that a kernel on this GPU would fault on. `name` is for the message.
  void require_reachable(std::string_view name, const void* address) const;
};

using Buffer = std::shared_ptr<void>;
Buffer allocate(int gpu, size_t size);
// For work that is waited for before the buffer is dropped. Small ones are reused, as allocating takes long.
Buffer borrow_scratch(int gpu, size_t size);

// The blocks that give each thread one of `tasks`, up to a limit. It is the same on every GPU, and so are the sums.
int blocks_for(int64_t tasks, int most_blocks);

// Elements that are used as they are stored.
Access plain_access(const void* address, DType dtype);
bool is_packet_aligned(const void* address);

}  // namespace tolera::cuda
