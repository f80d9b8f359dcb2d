// Tells pickled values apart as Python's == would, whichever protocol spelled them. NaN equals NaN.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "core/other_values.h"
#include "formats/pickle/pickle.h"

namespace tolera::formats {

// Each node and each long text is visited once, however often it is shared.
class ValueDigests {
 public:
  explicit ValueDigests(const Pickle& pickle) : pickle_(pickle) {}

  uint64_t of(PickleValue value) { return digest(value, 0); }
  // It has no name yet. Unless its items may be read, a list is only digested.
  OtherValue value_of(PickleValue value, bool may_read_items);
  // Whether all are numbers, or all are texts.
  bool is_uniform(std::span<const PickleValue> items) const;

 private:
  uint64_t digest(PickleValue value, int depth);
  uint64_t digest_text(PickleValue value, bool is_latin1);
  uint64_t digest_node(PickleValue value, int depth);
  uint64_t digest_unordered(std::span<const PickleValue> items, size_t group, int depth);
  OtherValue value_of_item(PickleValue value);
  std::string description_of(PickleValue value) const;

  const Pickle& pickle_;
  std::unordered_map<int64_t, uint64_t> nodes_;
  std::unordered_map<int64_t, uint64_t> texts_;
};

}  // namespace tolera::formats
