// Python pickles as plain data. Nothing that a pickle names is imported or called: a call is only written down.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/bytes.h"
#include "tolera/dims.h"

namespace tolera::formats {

struct PickleValue {
  enum class Kind : uint8_t {
    kNone,
    kBool,
    kInteger,
    kHugeInteger,
    kFloat,
    kText,
    kBytes,
    // The rest are nodes, which values share by reference.
    kTuple,
    kList,
    kSet,
    kDict,
    kGlobal,
    kObject,
    kPersistentId,
  };
  Kind kind = Kind::kNone;
  uint32_t size = 0;   // of text, bytes or a huge integer
  int64_t number = 0;  // the value or its bits; where those three start, or below 0 which long string; which node

  bool is_node() const { return kind >= Kind::kTuple; }
};

struct PickleNode {
  // Of a dict, keys and values in turn. Of a global, its module and name. Of an object, what was appended or set.
  std::vector<PickleValue> items;
  PickleValue callee;     // an object's class, or the function that makes it
  PickleValue arguments;  // for the callee; or the contents of a persistent id
  PickleValue state;
  bool has_keys = false;  // among its items
};

// The accessors refuse a value of the wrong kind.
class Pickle {
 public:
  struct Extent {
    int64_t offset = 0;
    int64_t size = 0;
  };

  // Reads the pickle that starts at `offset`, in no more than `memory_limit` bytes.
  Pickle(const Bytes& bytes, int64_t offset, int64_t memory_limit);

  int64_t size() const { return size_; }
  PickleValue root() const { return root_; }
  const std::deque<PickleNode>& nodes() const { return nodes_; }
  const std::vector<PickleValue>& persistent_ids() const { return persistent_ids_; }

  const PickleNode& node(PickleValue value) const;
  int64_t integer(PickleValue value) const;
  // Of text or bytes: Python 2 does not tell them apart.
  std::string_view text(PickleValue value) const;
  // Of a long string, such as the data of an array, which is not loaded unless `text` is asked for it.
  std::optional<Extent> extent_in_file(PickleValue value) const;
  const Reopen& file() const { return file_; }
  // Of a tuple or list that has at least so many.
  std::span<const PickleValue> items(PickleValue value, size_t at_least = 0) const;
  // Of a tuple of integers or a torch.Size.
  Dims dims(PickleValue value) const;
  // "module.name" of a global, and empty for any other value.
  std::string global_name(PickleValue value) const;
  // The global name of an object's callee, and empty for any other value.
  std::string callee_name(PickleValue value) const;

 private:
  friend class Unpickler;

  Reopen file_;
  int64_t size_ = 0;
  std::string data_;  // without the long strings
  std::vector<Extent> long_strings_;
  mutable std::unordered_map<int64_t, std::string> loaded_strings_;
  mutable int64_t loaded_bytes_ = 0;
  std::deque<PickleNode> nodes_;
  std::vector<PickleValue> persistent_ids_;
  PickleValue root_;
};

}  // namespace tolera::formats
