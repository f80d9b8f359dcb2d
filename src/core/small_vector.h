#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <new>
#include <utility>

namespace tolera {

// A list of any length whose first `kInline` items need no allocation. Unlike FixedList, it pays only for the items
// that it has.
template <class T, int kInline>
class SmallVector {
 public:
  SmallVector() {}  // a defaulted one would let `{}` clear the storage
  SmallVector(std::initializer_list<T> items) {
    for (const T& item : items) push_back(item);
  }
  SmallVector(const SmallVector& other) {
    for (const T& item : other) push_back(item);
  }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  SmallVector& operator=(SmallVector other) noexcept {
    release();
    take(other);
    return *this;
  }
  ~SmallVector() { release(); }

  // The arguments must not refer to an item of this list.
  template <class... Args>
  T& emplace_back(Args&&... args) {
    if (size_ == capacity_) grow();
    T* const item = new (items_ + size_) T(std::forward<Args>(args)...);
    ++size_;
    return *item;
  }
  void push_back(const T& item) { emplace_back(item); }
  void push_back(T&& item) { emplace_back(std::move(item)); }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return items_; }
  const T* data() const { return items_; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }
  T& operator[](int index) { return items_[index]; }
  const T& operator[](int index) const { return items_[index]; }
  T& back() { return items_[size_ - 1]; }
  const T& back() const { return items_[size_ - 1]; }

 private:
  T* inline_items() { return reinterpret_cast<T*>(storage_); }
  bool has_spilled() const { return capacity_ != kInline; }

  __attribute__((noinline)) void grow() {
    T* const larger = std::allocator<T>().allocate(2 * static_cast<size_t>(capacity_));
    std::uninitialized_move(begin(), end(), larger);
    release();
    items_ = larger;
    capacity_ *= 2;
  }

  // Ends the items and their memory, but leaves the counts.
  void release() {
    std::destroy(begin(), end());
    if (has_spilled()) std::allocator<T>().deallocate(items_, capacity_);
  }

  void take(SmallVector& other) {
    size_ = other.size_;
    capacity_ = other.capacity_;
    if (other.has_spilled()) {
      items_ = std::exchange(other.items_, other.inline_items());
      other.size_ = 0;
      other.capacity_ = kInline;
      return;
    }
    items_ = inline_items();
    for (int i = 0; i < size_; ++i) new (items_ + i) T(std::move(other.items_[i]));
  }

  T* items_ = inline_items();
  int size_ = 0;
  int capacity_ = kInline;
  alignas(T) std::byte storage_[sizeof(std::array<T, kInline>)];
};

}  // namespace tolera
