// The strings of bytes in a pickle, as data that can be read later.
#pragma once

#include <unordered_map>

#include "formats/pickle/pickle.h"

namespace tolera::formats {

// Protocol 2 has no bytes, and spells each as the character of that number.
std::string bytes_of_characters(std::string_view utf8);

class PickledBytes {
 public:
  struct Content {
    Reopen bytes;
    int64_t size = 0;
  };

  explicit PickledBytes(const Pickle& pickle) : pickle_(pickle) {}

  // Data with many names gives the same object each time. Long data stays in the file.
  const Content& of(PickleValue data);

 private:
  Content load(PickleValue string) const;

  const Pickle& pickle_;
  std::unordered_map<int64_t, Content> contents_;
};

}  // namespace tolera::formats
