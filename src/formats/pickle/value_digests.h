// Tells pickled values apart as Python's == would, whichever protocol spelled them. NaN equals NaN.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "formats/pickle/pickle.h"
#include "tolera/scalar.h"

namespace tolera::formats {

// The order matters.
uint64_t combine_digests(uint64_t first, uint64_t second);

// Each node and each long text is visited once, however often it is shared.
class ValueDigests {
 public:
  explicit ValueDigests(const Pickle& pickle) : pickle_(pickle) {}

  uint64_t of(PickleValue value) { return digest(value, 0); }
  // A few words: "7.9", "'adam'", "[5, 1, 1]".
  std::string shown(PickleValue value) const;

 private:
  uint64_t digest(PickleValue value, int depth);
  uint64_t digest_text(PickleValue value, bool is_latin1);
  uint64_t digest_node(PickleValue value, int depth);
  uint64_t digest_unordered(std::span<const PickleValue> items, size_t group, int depth);
  std::string shown_alone(PickleValue value) const;

  const Pickle& pickle_;
  std::unordered_map<int64_t, uint64_t> nodes_;
  std::unordered_map<int64_t, uint64_t> texts_;
};

}  // namespace tolera::formats
