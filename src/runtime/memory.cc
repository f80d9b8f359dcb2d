#include "runtime/memory.h"

#include <array>
#include <atomic>
#include <deque>
#include <limits>
#include <map>
#include <mutex>
#include <set>

#include "core/environment.h"
#include "core/log.h"
#include "runtime/fault.h"
#include "runtime/fork.h"

namespace tolera::runtime {
namespace {

// This many freed blocks keep their addresses, so that a second free or a late use meets them and not a newer block.
constexpr size_t kQuarantineLength = 256;
constexpr size_t kLeaksListed = 20;
constexpr size_t kToleratedBytes = size_t{1} << 20;
constexpr size_t kLargestBlock = std::numeric_limits<int64_t>::max();

uintptr_t bits_of(const void* address) { return reinterpret_cast<uintptr_t>(address); }

std::string_view noun_of(MemoryKind kind) { return kind == MemoryKind::kDevice ? "device" : "pinned host"; }

struct Block {
  Device* device;
  MemoryKind kind;
  std::byte* start;
  size_t size;      // as asked for
  size_t capacity;  // with the padding
};

struct Registry {
  struct Allocation {
    Block block;
    bool freed = false;
    bool queued = false;
    bool reported = false;
  };

  ProcessLock mutex;
  std::map<uintptr_t, Allocation> records;
  std::deque<Block> quarantine;
  std::set<std::string, std::less<>> known_overrunners;

  Allocation* containing(const void* address) {
    auto found = records.upper_bound(bits_of(address));
    if (found == records.begin()) return nullptr;
    --found;
    return bits_of(address) - found->first < found->second.block.capacity ? &found->second : nullptr;
  }

  void release(const Block& block) {
    records.erase(bits_of(block.start));
    block.device->release(block.start, block.capacity, block.kind);
  }

  void shorten_quarantine(size_t length) {
    for (; quarantine.size() > length; quarantine.pop_front()) release(quarantine.front());
  }
};

// Never destroyed: streams and clients' static destructors may outlive ours.
Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

// The blocks that this thread last gave to queued work. They hold until any block is freed, and spare a small call its
// locks and searches.
struct RecentBlock {
  uint64_t free_count;
  uintptr_t start;
  size_t size;
  MemoryKind kind;
};
std::atomic<uint64_t> free_count = 0;
thread_local std::array<RecentBlock, 4> recent_blocks;
thread_local size_t recent_count = 0;

void retire(const Block* block) {
  const std::unique_ptr<const Block> owned(block);
  const bool keeps_address = block->device->retire(block->start, block->capacity, block->kind);
  const std::lock_guard lock(registry().mutex);
  if (!keeps_address) return registry().release(*block);
  registry().quarantine.push_back(*block);
  registry().shorten_quarantine(kQuarantineLength);
}

}  // namespace

bool tolerates_overruns() {
  static constexpr std::string_view kChoices[] = {"refuse", "warn"};
  static const bool warns = environment_choice("TOLERA_BOUNDS", kChoices) == 1;
  return warns;
}

void* allocate(Device& device, MemoryKind kind, size_t size, size_t padding) {
  if (size == 0) fail(ErrorKind::kValue, "size is 0");
  if (tolerates_overruns()) padding += kToleratedBytes;
  const auto attempt = [&] { return size <= kLargestBlock ? device.allocate(size + padding, kind) : nullptr; };
  void* address = attempt();
  if (address == nullptr) {
    const std::lock_guard lock(registry().mutex);
    registry().shorten_quarantine(0);
    address = attempt();
  }
  if (address == nullptr) fault(Fault::kOutOfMemory, "no room for {} bytes of {} memory", size, noun_of(kind));

  const Block block{&device, kind, static_cast<std::byte*>(address), size, size + padding};
  const std::lock_guard lock(registry().mutex);
  registry().records.emplace(bits_of(address), Registry::Allocation{block});
  return address;
}

void free_block(void* address, MemoryKind kind) {
  std::unique_lock lock(registry().mutex);
  Registry::Allocation* const record = registry().containing(address);
  if (record == nullptr) {
    fail(ErrorKind::kValue, "{} is no {} block: it was never allocated, or is already freed", address, noun_of(kind));
  }
  const Block block = record->block;
  if (record->freed) fail(ErrorKind::kValue, "{} ({} bytes) was already freed", address, block.size);
  if (block.kind != kind)
    fail(ErrorKind::kValue, "{} is {} memory, not {}", address, noun_of(block.kind), noun_of(kind));
  if (block.start != address) {
    fail(ErrorKind::kValue, "{} is inside the block at {}, not at its start", address, fmt::ptr(block.start));
  }
  record->freed = true;
  ++free_count;
  const bool queued = record->queued;
  lock.unlock();
  const std::shared_ptr<const Block> owner(new Block(block), retire);
  if (queued) block.device->hold_for_queued_work(owner);
}

std::optional<MemoryKind> check_access(const Accessor& accessor, const void* base, size_t offset, size_t size,
                                       Use use) {
  for (const RecentBlock& recent : recent_blocks) {
    const size_t begin = bits_of(base) - recent.start;
    const bool fits = begin < recent.size && offset <= recent.size - begin && size <= recent.size - begin - offset;
    if (fits && recent.free_count == free_count) return recent.kind;
  }
  const std::lock_guard lock(registry().mutex);
  Registry::Allocation* const record = registry().containing(base);
  if (record == nullptr) return std::nullopt;
  const Block& block = record->block;
  if (record->freed) {
    fail(ErrorKind::kValue, "{} ({}) lies in a block of {} bytes that was freed", accessor.argument, base, block.size);
  }
  const size_t begin = bits_of(base) - bits_of(block.start) + offset;
  const auto ends_within = [&](size_t room) { return begin <= room && size <= room - begin; };
  if (!ends_within(block.size)) {
    const auto overrun = [&] {
      return fmt::format("{} reaches bytes [{}, {}) of the block at {}, which holds only [0, {})", accessor.argument,
                         begin, begin + size, fmt::ptr(block.start), block.size);
    };
    if (!tolerates_overruns() || !ends_within(block.size + kToleratedBytes)) fail(ErrorKind::kValue, "{}", overrun());
    if (registry().known_overrunners.emplace(accessor.function).second)
      TOLERA_LOG(kWarn, "{}: {}", accessor.function, overrun());
  }
  if (use == Use::kQueued) {
    record->queued = true;
    recent_blocks[recent_count++ % recent_blocks.size()] = {free_count, bits_of(block.start), block.size, block.kind};
  }
  return block.kind;
}

void log_leaked_blocks() {
  const std::lock_guard lock(registry().mutex);
  size_t count = 0;
  size_t bytes = 0;
  for (auto& [address, record] : registry().records) {
    if (record.freed || std::exchange(record.reported, true)) continue;
    bytes += record.block.size;
    if (++count > kLeaksListed) continue;
    TOLERA_LOG(kWarn, "never freed: {} bytes of {} memory at {:#x}", record.block.size, noun_of(record.block.kind),
               address);
  }
  if (count > kLeaksListed) TOLERA_LOG(kWarn, "never freed: {} blocks in all, of {} bytes", count, bytes);
}

}  // namespace tolera::runtime
