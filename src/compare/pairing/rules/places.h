// Where names stand in a model: "blk.7.ffn_up" is number 7 of the template "blk.*.ffn_up", in the stack "blk.".
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tolera::pairing {

struct Place {
  std::string stack;  // the whole name, if it has no number
  std::optional<int64_t> number{};
  std::string rest{};

  std::string template_text() const { return number ? stack + '*' + rest : stack; }
  // More words follow the number, so it counts layers, and not just tensors.
  bool is_in_layer() const;
};

// A name's number is the first that varies among the names that start alike, and so not the 2 of "gpt2.h.7".
std::vector<Place> places_of(std::span<const std::string> names);

}  // namespace tolera::pairing
