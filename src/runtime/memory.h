// The registry of allocated blocks. It knows what hardware cannot: where a block ends, and that it was freed.
#pragma once

#include <optional>
#include <string_view>

#include "runtime/device.h"

namespace tolera::runtime {

// TOLERA_BOUNDS=warn: each block is followed by spare address space, and an access that stays within that is logged,
// once for each function, and let through.
bool tolerates_overruns();

// `padding` bytes follow the block, which no checked access may reach.
void* allocate(Device& device, MemoryKind kind, size_t size, size_t padding = 0);

// If queued work has used the block, its memory stays until the work queued so far has run.
void free_block(void* address, MemoryKind kind);

enum class Use { kNow, kQueued };

// For messages.
struct Accessor {
  std::string_view function;
  std::string_view argument;
};

// The kind of the block that `base` points into, which must hold the `size` bytes from `base + offset`; none when
// `base` is ordinary host memory.
std::optional<MemoryKind> check_access(const Accessor& accessor, const void* base, size_t offset, size_t size, Use use);

// Each block is reported once.
void log_leaked_blocks();

}  // namespace tolera::runtime
