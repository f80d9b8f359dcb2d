// The numbers in the names of a model: "blk.7.ffn_up" is layer 7 of the template "blk.*.ffn_up", in the stack "blk.".
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tolera {

// A run of digits, and the text on each side of it.
struct Numeral {
  std::string_view before;
  std::string_view digits;
  std::string_view after;
  int64_t value = 0;
};

std::vector<Numeral> numerals_in(std::string_view name);

struct LayerName {
  std::string stack;  // the whole name, if it has no number
  std::optional<int64_t> number{};
  std::string rest{};

  std::string template_text() const { return number ? stack + '*' + rest : stack; }
  // More words follow the number, so it counts layers, and not just tensors.
  bool is_in_layer() const;
};

// A name's number is the first that varies among the names that start alike, and so not the 2 of "gpt2.h.7".
std::vector<LayerName> layer_names_of(std::span<const std::string> names);

}  // namespace tolera
