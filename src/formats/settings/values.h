// Makes the values that are no tensors, alike for all formats.
#pragma once

#include "core/other_values.h"

namespace tolera::formats {

// The order matters.
uint64_t combine_digests(uint64_t first, uint64_t second);

// 1 equals 1.0, and NaN equals NaN.
uint64_t digest_of_number(const Number& number);
uint64_t digest_of_text(std::string_view text);

// As a JSON string, cut short if it is long.
std::string json_of_text(std::string_view text);

OtherValue number_value(std::string name, const Scalar& number);
OtherValue text_value(std::string name, std::string_view text);

// Collects a flat list. If all its items are numbers, and not too many, the value keeps them.
class ListValue {
 public:
  void add(const Scalar& number);
  void add(std::string_view text);
  // An item of any other kind.
  void add(std::string_view json, uint64_t digest);

  bool empty() const { return size_ == 0; }
  OtherValue finish(std::string name) &&;

 private:
  bool is_shown() const;

  int64_t size_ = 0;
  uint64_t digest_ = 0;
  std::string json_;
  std::vector<Scalar> numbers_;
};

}  // namespace tolera::formats
