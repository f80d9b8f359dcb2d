#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <span>
#include <string>
#include <vector>

#include "acl/acl.h"

namespace tolera::fuzz {

using Integers = std::vector<int64_t>;

inline constexpr size_t kBlockBytes = 4096;

// The fuzzer's bytes as arguments. Zeros spell a sound call, so that most inputs get past the first check.
class Choices {
 public:
  Choices(std::span<const uint8_t> input, size_t entry_count)
      : bytes_(input.data(), input.size()), entry_(below(entry_count)) {
    // With one size on every axis, most operators can combine their operands.
    const size_t rank = below(5);
    const int64_t size = 2 + below(2);
    if (rank > 0) shape_.assign(rank, size);
    is_by_name_ = below(4) == 3;
  }

  size_t entry() const { return entry_; }
  bool is_by_name() const { return is_by_name_; }

  size_t below(size_t count) { return bytes_.ConsumeIntegralInRange<size_t>(0, count - 1); }
  bool rarely() { return below(8) == 7; }

  template <class T>
  T bits() {
    T value{};
    bytes_.ConsumeData(&value, sizeof value);
    return value;
  }

  int64_t integer() {
    const auto choice = static_cast<int64_t>(below(256));
    if (choice < 192) return choice % 6;
    if (choice < 208) return -1 - choice % 4;
    if (choice < 224) return static_cast<int64_t>(below(kBlockBytes + 2));
    if (choice < 248) return static_cast<int64_t>((uint64_t{1} << below(64)) + choice % 3 - 1);
    return bits<int64_t>();
  }

  Integers integers(size_t count) {
    Integers values(count);
    for (int64_t& value : values) value = integer();
    return values;
  }
  Integers integers() { return integers(rarely() ? below(70) : below(5)); }

  // Mostly the sound value.
  int64_t integer_near(int64_t sound) { return below(4) == 3 ? integer() : sound; }
  Integers integers_near(const Integers& sound) { return below(4) == 3 ? integers() : sound; }
  std::string text_near(const char* sound) { return below(4) == 3 ? text() : sound; }
  std::string text() { return bytes_.ConsumeRandomLengthString(24); }

  // Operands mostly share these two.
  Integers shape() {
    if (below(4) == 3) shape_ = integers();
    return shape_;
  }
  aclDataType dtype() {
    if (below(4) == 3) dtype_ = static_cast<aclDataType>(rarely() ? bits<int>() : below(ACL_FLOAT4_E1M2 + 1));
    return dtype_;
  }

  aclFormat format() { return rarely() ? static_cast<aclFormat>(integer()) : ACL_FORMAT_ND; }

  std::byte* address(std::byte* usual, std::byte* other) {
    if (!rarely()) return usual;
    return rarely() ? nullptr : other + below(kBlockBytes);
  }

 private:
  FuzzedDataProvider bytes_;
  size_t entry_;
  bool is_by_name_;
  Integers shape_{2, 3};
  aclDataType dtype_ = ACL_FLOAT;
};

}  // namespace tolera::fuzz
