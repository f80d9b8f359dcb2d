// What the runtime asks of a device. Arguments have been checked by then.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "plan/backend.h"

namespace tolera::runtime {

enum class MemoryKind { kDevice, kPinned };

struct Launch {
  std::shared_ptr<const plan::Plan> plan;
  SmallVector<void*, plan::kUsualTensors> addresses;
  void* workspace = nullptr;        // if null, the stream brings its own
  std::vector<int64_t> host_bytes;  // by slot, of each input that is meant to lie in host memory; may be empty
};

// `height` rows of `width` bytes.
struct Copy {
  void* to;
  size_t to_pitch;
  const void* from;
  size_t from_pitch;
  size_t width;
  size_t height;
};

struct Fill {
  void* to;
  uint8_t value;
  size_t count;
};

// A point in a stream, reached when all work queued before it has run.
class Marker {
 public:
  virtual ~Marker() = default;
  virtual bool reached() const = 0;
  // False when the time ran out first.
  virtual bool wait(std::optional<std::chrono::milliseconds> timeout = std::nullopt) const = 0;
  // Both have been reached.
  virtual double milliseconds_since(const Marker& start) const = 0;
};

// Runs work in order, beside the caller and ordered with no other stream. Queuing blocks while the queue is full.
// The destructor waits for queued work, unless that was abandoned.
class Stream {
 public:
  virtual ~Stream() = default;
  virtual void enqueue(Launch&& launch) = 0;
  virtual void enqueue(const Copy& copy) = 0;
  virtual void enqueue(const Fill& fill) = 0;
  virtual void wait_for(std::shared_ptr<const Marker> marker) = 0;
  virtual std::shared_ptr<const Marker> mark() = 0;
  virtual bool idle() const = 0;
  // False when the time ran out first.
  virtual bool drain(std::optional<std::chrono::milliseconds> timeout = std::nullopt) = 0;
  // The first failure of queued work since the last call.
  virtual std::optional<std::string> take_failure() = 0;
  // Drops the work that has not begun. Its markers are still reached.
  virtual void abandon() = 0;
};

struct MemoryInfo {
  size_t free;
  size_t total;
};

class Device {
 public:
  virtual ~Device() = default;
  virtual std::string name() const = 0;
  virtual MemoryInfo memory_info() const = 0;
  // For phase one.
  virtual const plan::Backend& backend() const = 0;
  virtual int64_t workspace_bytes(const plan::Plan& plan) const { return plan.workspace_bytes; }

  // Aligned to 64 bytes; null when there is no room.
  virtual void* allocate(size_t size, MemoryKind kind) = 0;
  // Gives back what it can of a freed block while keeping its addresses. False when that would still hold much memory.
  virtual bool retire(void* address, size_t size, MemoryKind kind) = 0;
  virtual void release(void* address, size_t size, MemoryKind kind) = 0;

  // Keeps `object` alive until the work now queued on any of the device's streams has run.
  virtual void hold_for_queued_work(std::shared_ptr<const void> object) = 0;

  // Done on return, without waiting for any stream.
  virtual void run(const Copy& copy) = 0;
  virtual void run(const Fill& fill) = 0;

  // `label` stands for the stream in the trace.
  virtual std::unique_ptr<Stream> create_stream(int label) = 0;
};

}  // namespace tolera::runtime
