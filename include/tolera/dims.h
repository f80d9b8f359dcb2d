#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

namespace tolera {

inline constexpr int kMaxRank = 64;

// A shape, strides or an index, outermost axis first. Up to rank 8 it never allocates, which keeps small calls cheap.
class Dims {
 public:
  using value_type = int64_t;
  using iterator = int64_t*;
  using const_iterator = const int64_t*;

  Dims() = default;
  Dims(std::initializer_list<int64_t> values) : Dims(std::span(values.begin(), values.size())) {}
  Dims(const std::vector<int64_t>& values) : Dims(std::span<const int64_t>(values)) {}
  explicit Dims(std::span<const int64_t> values) {
    for (const int64_t value : values) push_back(value);
  }

  static Dims filled(int size, int64_t value) {
    Dims dims;
    for (int i = 0; i < size; ++i) dims.push_back(value);
    return dims;
  }

  int size() const { return spilled_.empty() ? inline_size_ : static_cast<int>(spilled_.size()); }
  bool empty() const { return size() == 0; }
  int64_t* data() { return spilled_.empty() ? inline_.data() : spilled_.data(); }
  const int64_t* data() const { return spilled_.empty() ? inline_.data() : spilled_.data(); }
  iterator begin() { return data(); }
  iterator end() { return data() + size(); }
  const_iterator begin() const { return data(); }
  const_iterator end() const { return data() + size(); }
  int64_t& operator[](int axis) { return data()[axis]; }
  int64_t operator[](int axis) const { return data()[axis]; }
  int64_t& back() { return end()[-1]; }
  int64_t back() const { return end()[-1]; }

  void push_back(int64_t value) {
    if (inline_size_ < kInlineCapacity) {
      inline_[inline_size_++] = value;
      return;
    }
    if (spilled_.empty()) spilled_.assign(inline_.begin(), inline_.end());
    spilled_.push_back(value);
  }

  friend bool operator==(const Dims& a, const Dims& b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); }

 private:
  static constexpr int kInlineCapacity = 8;
  std::array<int64_t, kInlineCapacity> inline_{};
  int inline_size_ = 0;
  std::vector<int64_t> spilled_;
};

}  // namespace tolera
