#include "runtime/context.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "core/log.h"
#include "runtime/devices.h"
#include "runtime/handles.h"

namespace tolera::runtime {
namespace {

using Streams = std::vector<std::shared_ptr<Stream>>;

struct StreamRecord {
  static constexpr std::string_view kNoun = "stream";
  std::shared_ptr<Stream> stream;
};

struct Context {
  static constexpr std::string_view kNoun = "context";
  int device_id;
  std::shared_ptr<Stream> default_stream;
  std::set<void*> streams;
  int references = 0;  // of a default context
};

// The mutex guards every Context as well. Nobody waits for a stream while holding it.
struct State {
  ProcessLock mutex;
  std::set<void*> contexts;
  std::map<int, void*> default_contexts;
  int stream_count = 0;
};

State& state() {
  static State& instance = *new State;
  return instance;
}

thread_local void* current_handle = nullptr;

std::shared_ptr<Context> context_of(void* handle) { return Handles<Context>::get(handle, "context"); }

// This function and the next four need the lock.
std::shared_ptr<Context> current() {
  if (!state().contexts.contains(current_handle)) {
    fault(Fault::kNoContext, "this thread has no context{}; call aclrtSetDevice first",
          current_handle == nullptr ? "" : " any more");
  }
  return context_of(current_handle);
}

std::shared_ptr<Stream> open_stream(int device_id) { return device(device_id).create_stream(++state().stream_count); }

void* open_context(int device_id) {
  void* const handle = Handles<Context>::add(std::make_shared<Context>(Context{device_id, open_stream(device_id)}));
  state().contexts.insert(handle);
  return handle;
}

// Makes the context's handles stale, and hands over its streams.
Streams detach_context(void* handle) {
  const std::shared_ptr<Context> context = Handles<Context>::take(handle, "context");
  state().contexts.erase(handle);
  Streams streams{context->default_stream};
  for (void* stream : context->streams) streams.push_back(Handles<StreamRecord>::take(stream, "stream")->stream);
  return streams;
}

Streams streams_of(std::optional<int> device_id) {
  Streams streams;
  for (void* handle : state().contexts) {
    const std::shared_ptr<Context> context = context_of(handle);
    if (device_id && context->device_id != *device_id) continue;
    streams.push_back(context->default_stream);
    for (void* stream : context->streams) streams.push_back(find_stream(stream));
  }
  return streams;
}

void close_streams(const Streams& streams, Closing closing) {
  for (const std::shared_ptr<Stream>& stream : streams) {
    if (closing == Closing::kAbandon) {
      stream->abandon();
      continue;
    }
    stream->drain();
    if (const auto failure = stream->take_failure()) {
      TOLERA_LOG(kError, "a stream was destroyed before it could report that queued work failed: {}", *failure);
    }
  }
}

}  // namespace

void set_device(int id) {
  const std::lock_guard lock(state().mutex);
  std::map<int, void*>& defaults = state().default_contexts;
  if (!defaults.contains(id)) defaults.emplace(id, open_context(id));
  current_handle = defaults[id];
  ++context_of(current_handle)->references;
}

void reset_device(int id, Closing closing) {
  device(id);
  std::unique_lock lock(state().mutex);
  const auto found = state().default_contexts.find(id);
  if (found == state().default_contexts.end()) fault(Fault::kNoContext, "device {} is not set, or already reset", id);
  if (--context_of(found->second)->references > 0 && closing == Closing::kWait) return;
  const Streams streams = detach_context(found->second);
  state().default_contexts.erase(found);
  lock.unlock();
  close_streams(streams, closing);
}

int current_device_id() {
  const std::lock_guard lock(state().mutex);
  return current()->device_id;
}

Device& current_device() { return device(current_device_id()); }

void synchronize_device() {
  std::unique_lock lock(state().mutex);
  const Streams streams = streams_of(current()->device_id);
  lock.unlock();
  // A failure on one stream must not cut short the wait for the others.
  for (const std::shared_ptr<Stream>& stream : streams) stream->drain();
  for (const std::shared_ptr<Stream>& stream : streams) synchronize(*stream);
}

void drain_all_streams() {
  std::unique_lock lock(state().mutex);
  const Streams streams = streams_of(std::nullopt);
  lock.unlock();
  for (const std::shared_ptr<Stream>& stream : streams) stream->drain();
}

void* create_context(int device_id) {
  const std::lock_guard lock(state().mutex);
  return current_handle = open_context(device_id);
}

void destroy_context(void* handle) {
  std::unique_lock lock(state().mutex);
  if (context_of(handle)->references > 0) {
    fail(ErrorKind::kValue, "context is the default one of its device, which only aclrtResetDevice destroys");
  }
  const Streams streams = detach_context(handle);
  lock.unlock();
  close_streams(streams, Closing::kWait);
}

void set_current_context(void* handle) {
  const std::lock_guard lock(state().mutex);
  context_of(handle);
  current_handle = handle;
}

void* current_context() {
  const std::lock_guard lock(state().mutex);
  current();
  return current_handle;
}

void* create_stream() {
  const std::lock_guard lock(state().mutex);
  const std::shared_ptr<Context> context = current();
  void* const handle =
      Handles<StreamRecord>::add(std::make_shared<StreamRecord>(StreamRecord{open_stream(context->device_id)}));
  context->streams.insert(handle);
  return handle;
}

void destroy_stream(void* handle, Closing closing) {
  std::unique_lock lock(state().mutex);
  const Streams streams{Handles<StreamRecord>::get(handle, "stream")->stream};
  if (current()->streams.erase(handle) == 0) {
    fault(Fault::kOtherContext, "stream belongs to another context than this thread's current one");
  }
  Handles<StreamRecord>::take(handle, "stream");
  lock.unlock();
  close_streams(streams, closing);
}

std::shared_ptr<Stream> find_stream(void* handle) {
  if (handle != nullptr) return Handles<StreamRecord>::get(handle, "stream")->stream;
  const std::lock_guard lock(state().mutex);
  return current()->default_stream;
}

bool synchronize(Stream& stream, std::optional<std::chrono::milliseconds> timeout) {
  if (!stream.drain(timeout)) return false;
  if (const auto failure = stream.take_failure()) fault(Fault::kQueuedWork, "queued work failed: {}", *failure);
  return true;
}

}  // namespace tolera::runtime
