// What libtolera_cuda.so offers: CUDA's calls, one for one, and the kernels. It holds no logic and throws nothing, so
// that all the rest can be tested on machines without a GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "cuda/kernels/arguments.h"

namespace tolera::cuda {

// A cudaError_t. These are the ones that tolera tells apart.
using Status = int;
inline constexpr Status kSuccess = 0;
inline constexpr Status kOutOfMemory = 2;
inline constexpr Status kUnavailable = 100;
inline constexpr Status kNotReady = 600;

using StreamHandle = void*;   // a cudaStream_t
using EventHandle = void*;    // a cudaEvent_t
using ContextHandle = void*;  // a CUcontext

template <class Args>
using Launch = Status (*)(const Args& args, int blocks, StreamHandle stream);

// A functor on fixed element types. `variant` picks it from those that share the kernel.
template <class Args>
struct OpKernel {
  std::string_view op;
  ops::DTypeList inputs;
  DType output;
  int variant;
  Launch<Args> launch;
};

// Each block of `fold` leaves a total; one block of `merge` makes them one.
struct PairKernel {
  Launch<PairArgs> fold;
  Launch<MergeArgs> merge;
};

struct DenseTallyKernel {
  DType actual;
  DType expected;
  Launch<DenseTallyArgs> launch;
};

struct Kernels {
  std::vector<OpKernel<StepArgs>> general;
  std::vector<OpKernel<DenseArgs>> dense;
  std::vector<OpKernel<ReduceArgs>> reduce;
  Launch<StepArgs> copy;
  Launch<CountArgs> finish_count;
  std::vector<DenseTallyKernel> dense_tally;
  PairKernel plain_tally;
  PairKernel wide_tally;
  PairKernel first_mismatches;
  Launch<RunArgs> fold_runs;
  Launch<MergeArgs> merge_runs;
};

struct Location {
  enum class Kind { kHost, kDevice, kShared };  // pinned and managed memory are shared: every GPU can reach them
  Kind kind = Kind::kHost;
  int gpu = 0;
};

// Calls act on the thread's current GPU. On a thread that has none, nearly all of them take GPU 0 and make a context
// there, which costs hundreds of MiB: use OnGpu.
class Driver {
 public:
  virtual const Kernels& kernels() const = 0;
  virtual const char* describe(Status status) const = 0;

  virtual Status count_gpus(int* count) const = 0;
  // A compute capability is written as in sm_75.
  virtual int oldest_capability() const = 0;
  virtual Status get_capability(int gpu, int* capability) const = 0;
  virtual Status set_gpu(int gpu) const = 0;
  // Null where the thread has none. Neither makes a context.
  virtual Status get_context(ContextHandle* context) const = 0;
  virtual Status set_context(ContextHandle context) const = 0;
  virtual Status get_name(int gpu, char* name, size_t room) const = 0;

  virtual Status memory_info(size_t* free, size_t* total) const = 0;
  virtual Status allocate(void** address, size_t size, bool pinned) const = 0;
  virtual Status release(void* address, bool pinned) const = 0;
  virtual Status locate(const void* address, Location* location) const = 0;

  virtual Status copy(void* to, const void* from, size_t size, StreamHandle stream) const = 0;
  virtual Status copy_rows(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                           StreamHandle stream) const = 0;
  virtual Status fill(void* to, uint8_t value, size_t size, StreamHandle stream) const = 0;

  // The stream is ordered with no other, not even with CUDA's legacy stream.
  virtual Status create_stream(StreamHandle* stream) const = 0;
  virtual Status destroy_stream(StreamHandle stream) const = 0;
  virtual Status query_stream(StreamHandle stream) const = 0;
  virtual Status synchronize_stream(StreamHandle stream) const = 0;
  virtual Status wait_for_event(StreamHandle stream, EventHandle event) const = 0;

  virtual Status create_event(EventHandle* event, bool timed) const = 0;
  virtual Status destroy_event(EventHandle event) const = 0;
  virtual Status record_event(EventHandle event, StreamHandle stream) const = 0;
  virtual Status query_event(EventHandle event) const = 0;
  virtual Status synchronize_event(EventHandle event) const = 0;
  virtual Status elapsed(float* milliseconds, EventHandle start, EventHandle end) const = 0;

 protected:
  ~Driver() = default;
};

}  // namespace tolera::cuda

// The library's one symbol. Null unless the library is of this version of tolera.
extern "C" __attribute__((visibility("default"))) const tolera::cuda::Driver* tolera_cuda_driver(const char* version);
