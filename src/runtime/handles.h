// Opaque handles for objects that a C client holds. A handle is a kind, a generation and a slot, never an address, so
// one that is stale or of another kind is recognised without being followed.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/fault.h"
#include "runtime/fork.h"

namespace tolera::runtime {

inline std::atomic<uint64_t> handle_kind_count = 0;

// T::kNoun names the kind in messages; `name` is that of the argument.
template <class T>
class Handles {
 public:
  static void* add(std::shared_ptr<T> object) {
    Table& table = instance();
    const std::lock_guard lock(table.mutex);
    if (table.vacant.empty()) {
      if (table.slots.size() > kFieldMask) throw std::bad_alloc();
      table.slots.push_back({table.kind << 2 * kFieldBits | table.slots.size(), nullptr});
      table.vacant.push_back(table.slots.size() - 1);
    }
    Slot& slot = table.slots[table.vacant.back()];
    table.vacant.pop_back();
    slot.object = std::move(object);
    return reinterpret_cast<void*>(slot.handle);
  }

  static std::shared_ptr<T> get(const void* handle, std::string_view name) {
    Table& table = instance();
    const std::lock_guard lock(table.mutex);
    return slot_of(table, handle, name).object;
  }

  // Null instead of an error.
  static std::shared_ptr<T> find(const void* handle) {
    Table& table = instance();
    const std::lock_guard lock(table.mutex);
    const Slot* const slot = live_slot(table, handle);
    return slot != nullptr ? slot->object : nullptr;
  }

  // Sets each item's `object` from its `handle` in the same way, and takes the lock only once.
  template <class Items>
  static void find_each(Items& items) {
    Table& table = instance();
    const std::lock_guard lock(table.mutex);
    for (auto& item : items) {
      if (const Slot* const slot = live_slot(table, item.handle)) item.object = slot->object;
    }
  }

  static std::shared_ptr<T> take(const void* handle, std::string_view name) {
    Table& table = instance();
    const std::lock_guard lock(table.mutex);
    Slot& slot = slot_of(table, handle, name);
    // A slot whose generations have run out is never used again.
    if ((slot.handle >> kFieldBits & kFieldMask) != kFieldMask) {
      table.vacant.push_back(slot.handle & kFieldMask);
      slot.handle += uint64_t{1} << kFieldBits;
    }
    return std::move(slot.object);
  }

  // Says why a handle was not found.
  [[noreturn]] static void refuse(const void* handle, std::string_view name) {
    if (handle == nullptr) fail(ErrorKind::kNull, "{} is null", name);
    if (reinterpret_cast<uint64_t>(handle) >> 2 * kFieldBits != instance().kind) {
      fault(Fault::kStaleHandle, "{} ({}) is no {}", name, handle, T::kNoun);
    }
    fault(Fault::kStaleHandle, "{} is stale: this {} was already destroyed or spent", name, T::kNoun);
  }

 private:
  static constexpr int kFieldBits = 28;
  static constexpr uint64_t kFieldMask = (uint64_t{1} << kFieldBits) - 1;

  struct Slot {
    uint64_t handle;
    std::shared_ptr<T> object;
  };
  struct Table {
    const uint64_t kind = ++handle_kind_count;
    ProcessLock mutex;
    std::vector<Slot> slots;
    std::vector<uint32_t> vacant;
  };

  // Never destroyed: clients release handles from their own static destructors.
  static Table& instance() {
    static Table& table = *new Table;
    return table;
  }

  static Slot* live_slot(Table& table, const void* handle) {
    const auto bits = reinterpret_cast<uint64_t>(handle);
    if ((bits & kFieldMask) >= table.slots.size()) return nullptr;
    Slot& slot = table.slots[bits & kFieldMask];
    return slot.handle == bits && slot.object ? &slot : nullptr;
  }

  static Slot& slot_of(Table& table, const void* handle, std::string_view name) {
    if (Slot* const slot = live_slot(table, handle)) return *slot;
    refuse(handle, name);
  }
};

}  // namespace tolera::runtime
