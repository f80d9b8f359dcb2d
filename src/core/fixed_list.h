#pragma once

#include <array>
#include <initializer_list>

namespace tolera {

// A short list that can be constant data and never allocates.
template <class T, int kCapacity>
class FixedList {
 public:
  constexpr FixedList() = default;
  constexpr FixedList(std::initializer_list<T> items) {
    for (const T& item : items) push_back(item);
  }

  constexpr void push_back(const T& item) {
    items_.at(size_) = item;
    ++size_;
  }
  constexpr int size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* begin() { return items_.data(); }
  constexpr T* end() { return items_.data() + size_; }
  constexpr const T* begin() const { return items_.data(); }
  constexpr const T* end() const { return items_.data() + size_; }
  constexpr T& operator[](int index) { return items_[index]; }
  constexpr const T& operator[](int index) const { return items_[index]; }

 private:
  std::array<T, kCapacity> items_{};
  int size_ = 0;
};

}  // namespace tolera
