// The registry of allocated blocks. It knows what hardware cannot: where a block ends, and that it was freed.
#pragma once

#include <memory>
#include <string_view>

#include "runtime/device.h"

namespace tolera::runtime {

struct Block {
  Device* device;
  MemoryKind kind;
  std::byte* start;
  size_t size;      // as asked for
  size_t capacity;  // with the padding
};

// `padding` bytes follow the block, which no checked access may reach.
void* allocate(Device& device, MemoryKind kind, size_t size, size_t padding = 0);

// The memory itself goes when the last owner does.
void free_block(void* address, MemoryKind kind);

// The block that `base` points into, which must hold the `size` bytes from `base + offset`; null when `base` is
// ordinary host memory. `name` is the argument's, for messages.
std::shared_ptr<const Block> block_for(std::string_view name, const void* base, size_t offset, size_t size);

// Each block is reported once.
void log_leaked_blocks();

}  // namespace tolera::runtime
