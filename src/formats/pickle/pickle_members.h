// What a pickled object holds, under the names by which a Python program reaches it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/pickle/pickle.h"

namespace tolera::formats {

inline constexpr std::string_view kOutsideStateDict = "attributes of modules that are not in a state_dict";

struct PickleMember {
  std::optional<PickleValue> key;  // none if the object only wraps this value
  PickleValue value;
  bool is_outside_state_dict = false;
};

// Its items, attributes and arguments. One that is more than one of these, as in a ModelOutput, is given once.
std::vector<PickleMember> members_of(const Pickle& pickle, const std::vector<bool>& holders, PickleValue object);

// Of an object whose state is a dict.
std::optional<PickleValue> attribute_of(const Pickle& pickle, PickleValue object, std::string_view name);

// Protocols before 4 spell a set as a call.
bool is_set(const Pickle& pickle, PickleValue value);

}  // namespace tolera::formats
