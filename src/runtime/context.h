// Contexts and their streams, by handle. Each thread has a current context; each device in use has a default one.
#pragma once

#include <memory>

#include "runtime/device.h"

namespace tolera::runtime {

enum class Closing { kWait, kAbandon };

// Makes the device's default context current, and adds a reference to it.
void set_device(int id);
// kWait drops one reference, and closes the default context with the last. kAbandon closes it at once.
void reset_device(int id, Closing closing);
int current_device_id();
Device& current_device();
// Every stream of every context on the current device.
void synchronize_device();
// Waits for every stream there is. Failures stay for the next synchronize.
void drain_all_streams();

// The new context becomes current.
void* create_context(int device_id);
void destroy_context(void* handle);
void set_current_context(void* handle);
void* current_context();

// In the current context.
void* create_stream();
void destroy_stream(void* handle, Closing closing);
// Null is the default stream of the current context.
std::shared_ptr<Stream> find_stream(void* handle);

// Waits, and then throws the first failure of the work queued since the last time. False when the time ran out.
bool synchronize(Stream& stream, std::optional<std::chrono::milliseconds> timeout = std::nullopt);

}  // namespace tolera::runtime
