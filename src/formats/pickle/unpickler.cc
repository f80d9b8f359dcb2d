// The stack machine that turns a pickle's opcodes into nodes.
#include <algorithm>
#include <charconv>

#include "formats/limits.h"
#include "formats/pickle/pickle.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

using Value = PickleValue;
using Kind = PickleValue::Kind;

// clang-format off
enum class Opcode : uint8_t {
  kProto = 0x80, kFrame = 0x95, kStop = '.', kMark = '(', kPop = '0', kPopMark = '1',
  kNone = 'N', kNewTrue = 0x88, kNewFalse = 0x89, kBinFloat = 'G',
  kInt = 'I', kLong = 'L', kBinInt = 'J', kBinInt1 = 'K', kBinInt2 = 'M', kLong1 = 0x8a, kLong4 = 0x8b,
  kShortBinUnicode = 0x8c, kBinUnicode = 'X', kBinUnicode8 = 0x8d, kShortBinString = 'U', kBinString = 'T',
  kShortBinBytes = 'C', kBinBytes = 'B', kBinBytes8 = 0x8e, kByteArray8 = 0x96,
  kEmptyTuple = ')', kTuple = 't', kTuple1 = 0x85, kTuple2 = 0x86, kTuple3 = 0x87,
  kEmptyList = ']', kAppend = 'a', kAppends = 'e', kEmptyDict = '}', kSetItem = 's', kSetItems = 'u',
  kList = 'l', kDict = 'd', kEmptySet = 0x8f, kAddItems = 0x90, kFrozenSet = 0x91,
  kBinPut = 'q', kLongBinPut = 'r', kMemoize = 0x94, kBinGet = 'h', kLongBinGet = 'j',
  kGlobal = 'c', kStackGlobal = 0x93, kReduce = 'R', kNewObj = 0x81, kNewObjEx = 0x92, kBuild = 'b', kBinPersId = 'Q',
  kObj = 'o',
};
// clang-format on

// A longer string stays in the file. Reading further ahead than this would mostly load such strings.
constexpr int64_t kLongestLoadedString = 16 << 10;

}  // namespace

class Unpickler {
 public:
  Unpickler(Pickle& pickle, const Bytes& bytes, int64_t offset, int64_t memory_limit)
      : pickle_(pickle), bytes_(bytes), offset_(offset), memory_limit_(memory_limit) {}

  void run() {
    for (Opcode opcode{}; (opcode = static_cast<Opcode>(number(1))) != Opcode::kStop;) execute(opcode);
    pickle_.root_ = pop();
    if (!stack_.empty()) damaged("it leaves values unused");
    pickle_.data_.resize(position_);
    pickle_.size_ = consumed();
  }

 private:
  void execute(Opcode opcode) {
    // clang-format off
    switch (opcode) {
      case Opcode::kProto: take(1); return;
      case Opcode::kFrame: take(8); return;
      case Opcode::kMark: return mark();
      case Opcode::kPop: pop(); return;
      case Opcode::kPopMark: return stack_.resize(stack_.size() - count_to_mark());

      case Opcode::kNone: return push({});
      case Opcode::kNewTrue: return push({Kind::kBool, 0, 1});
      case Opcode::kNewFalse: return push({Kind::kBool, 0, 0});
      case Opcode::kBinFloat: return push({Kind::kFloat, 0, static_cast<int64_t>(__builtin_bswap64(number(8)))});
      case Opcode::kInt: case Opcode::kLong: return push(decimal_integer());
      case Opcode::kBinInt: return push(signed_integer(4));
      case Opcode::kBinInt1: return push({Kind::kInteger, 0, static_cast<int64_t>(number(1))});
      case Opcode::kBinInt2: return push({Kind::kInteger, 0, static_cast<int64_t>(number(2))});
      case Opcode::kLong1: return push(signed_integer(number(1)));
      case Opcode::kLong4: return push(signed_integer(number(4)));

      case Opcode::kShortBinUnicode: return push(string(Kind::kText, number(1)));
      case Opcode::kBinUnicode: return push(string(Kind::kText, number(4)));
      case Opcode::kBinUnicode8: return push(string(Kind::kText, number(8)));
      case Opcode::kShortBinString: case Opcode::kShortBinBytes: return push(string(Kind::kBytes, number(1)));
      case Opcode::kBinString: case Opcode::kBinBytes: return push(string(Kind::kBytes, number(4)));
      case Opcode::kBinBytes8: case Opcode::kByteArray8: return push(string(Kind::kBytes, number(8)));

      case Opcode::kEmptyTuple: return collect(Kind::kTuple, 0);
      case Opcode::kTuple1: return collect(Kind::kTuple, 1);
      case Opcode::kTuple2: return collect(Kind::kTuple, 2);
      case Opcode::kTuple3: return collect(Kind::kTuple, 3);
      case Opcode::kTuple: return collect(Kind::kTuple, count_to_mark());
      case Opcode::kEmptyList: return collect(Kind::kList, 0);
      case Opcode::kEmptyDict: return collect(Kind::kDict, 0);
      case Opcode::kList: return collect(Kind::kList, count_to_mark());
      case Opcode::kDict: return collect(Kind::kDict, count_to_mark());
      case Opcode::kEmptySet: return collect(Kind::kSet, 0);
      case Opcode::kFrozenSet: return collect(Kind::kSet, count_to_mark());
      case Opcode::kAppend: return extend(Kind::kList, 1);
      case Opcode::kAppends: return extend(Kind::kList, count_to_mark());
      case Opcode::kSetItem: return extend(Kind::kDict, 2);
      case Opcode::kSetItems: return extend(Kind::kDict, count_to_mark());
      case Opcode::kAddItems: return extend(Kind::kSet, count_to_mark());

      case Opcode::kBinPut: return remember(number(1));
      case Opcode::kLongBinPut: return remember(number(4));
      case Opcode::kMemoize: return remember(memo_.size());
      case Opcode::kBinGet: return recall(number(1));
      case Opcode::kLongBinGet: return recall(number(4));

      case Opcode::kGlobal: push(line()); push(line()); return global();
      case Opcode::kStackGlobal: return global();
      case Opcode::kNewObjEx: collect(Kind::kTuple, 2); return call();
      case Opcode::kReduce: case Opcode::kNewObj: return call();
      case Opcode::kObj: collect(Kind::kTuple, std::max<size_t>(count_to_mark(), 1) - 1); return call();
      case Opcode::kBuild: return build();
      case Opcode::kBinPersId: return persistent_id();
      default: break;
    }
    // clang-format on
    refuse("the pickle is damaged, or of protocol 0: unknown opcode 0x{:02x} at byte {}", static_cast<int>(opcode),
           consumed() - 1);
  }

  int64_t consumed() const { return position_ + skipped_; }

  [[noreturn]] void damaged(std::string_view cause) const {
    refuse("the pickle is damaged at byte {}: {}", consumed(), cause);
  }

  void charge(int64_t bytes) {
    memory_used_ += bytes;
    if (memory_used_ > memory_limit_) {
      refuse("the pickle unfolds to more than {} MiB, the limit for a file of this size", memory_limit_ >> 20);
    }
  }

  void require_present(uint64_t count) const {
    if (count > static_cast<uint64_t>(bytes_.size() - offset_ - consumed())) {
      refuse("the file is truncated inside its pickle");
    }
  }

  // Nothing tells a pickle's length beforehand, so it is loaded as far as it turns out to go.
  std::string_view take(uint64_t count) {
    std::string& data = pickle_.data_;
    if (count > data.size() - position_) {
      require_present(count);
      const int64_t present = bytes_.size() - offset_ - skipped_;
      const int64_t needed = position_ + static_cast<int64_t>(count);
      if (needed > kMaxPickleBytes) refuse("the pickle is longer than the limit of {} bytes (1 GiB)", kMaxPickleBytes);
      const int64_t loaded = std::ssize(data);
      data.resize(std::min({needed + kLongestLoadedString, present, kMaxPickleBytes}));
      bytes_.read(offset_ + skipped_ + loaded, std::ssize(data) - loaded, data.data() + loaded);
    }
    position_ += static_cast<int64_t>(count);
    return {data.data() + position_ - count, count};
  }

  uint64_t number(int bytes) { return little_endian(take(bytes)); }

  Value long_string(Kind kind, uint64_t size) {
    require_present(size);
    pickle_.long_strings_.push_back({offset_ + consumed(), static_cast<int64_t>(size)});
    pickle_.data_.resize(position_);
    skipped_ += static_cast<int64_t>(size);
    return {kind, static_cast<uint32_t>(std::min<uint64_t>(size, INT32_MAX)), -std::ssize(pickle_.long_strings_)};
  }

  Value string(Kind kind, uint64_t size) {
    if (size > kLongestLoadedString) return long_string(kind, size);
    const int64_t start = position_;
    take(size);
    return {kind, static_cast<uint32_t>(size), start};
  }

  Value line() {
    const int64_t start = position_;
    while (take(1)[0] != '\n') {
      if (position_ - start > kMaxNameBytes) damaged("a name does not end");
    }
    return {Kind::kText, static_cast<uint32_t>(position_ - 1 - start), start};
  }

  Value signed_integer(uint64_t size) {
    const std::string_view bytes = take(size);
    if (size > 8) return {Kind::kHugeInteger, static_cast<uint32_t>(size), position_ - std::ssize(bytes)};
    const uint64_t unused = size == 0 ? 0 : 64 - 8 * size;
    return {Kind::kInteger, 0, static_cast<int64_t>(little_endian(bytes) << unused) >> unused};
  }

  // Protocol 1 writes bools and large integers as text.
  Value decimal_integer() {
    const Value text = line();
    std::string_view digits = pickle_.text(text);
    if (digits == "00" || digits == "01") return {Kind::kBool, 0, digits == "01" ? 1 : 0};
    if (digits.ends_with('L')) digits.remove_suffix(1);
    Value value{Kind::kInteger};
    const char* end = digits.data() + digits.size();
    const auto result = std::from_chars(digits.data(), end, value.number);
    if (result.ec == std::errc::result_out_of_range) return {Kind::kHugeInteger, text.size, text.number};
    if (result.ec != std::errc() || result.ptr != end) damaged("expected an integer");
    return value;
  }

  void push(Value value) {
    charge(2 * sizeof(Value));  // once on the stack and once in a container
    stack_.push_back(value);
  }

  void require(size_t count) const {
    if (stack_.size() - (marks_.empty() ? 0 : marks_.back()) < count) damaged("an opcode lacks its operands");
  }

  Value pop() {
    require(1);
    const Value value = stack_.back();
    stack_.pop_back();
    return value;
  }

  void mark() {
    charge(2 * sizeof(size_t));
    marks_.push_back(stack_.size());
  }

  size_t count_to_mark() {
    if (marks_.empty()) damaged("an opcode lacks its mark");
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return count;
  }

  void push_node(Kind kind, PickleNode node) {
    charge(sizeof(PickleNode));
    push({kind, 0, std::ssize(pickle_.nodes_)});
    pickle_.nodes_.push_back(std::move(node));
  }

  void move_items(size_t count, std::vector<Value>& to) {
    require(count);
    to.insert(to.end(), stack_.end() - count, stack_.end());
    stack_.resize(stack_.size() - count);
  }

  void collect(Kind kind, size_t count) {
    if (kind == Kind::kDict && count % 2 != 0) damaged("a key lacks its value");
    PickleNode node{.has_keys = kind == Kind::kDict};
    move_items(count, node.items);
    push_node(kind, std::move(node));
  }

  void extend(Kind kind, size_t count) {
    require(count + 1);
    const Value target = stack_[stack_.size() - count - 1];
    if (target.kind != kind && target.kind != Kind::kObject) damaged("items are added to what cannot hold them");
    if (kind == Kind::kDict && count % 2 != 0) damaged("a key lacks its value");
    PickleNode& node = pickle_.nodes_[target.number];
    const bool has_keys = kind == Kind::kDict;
    if (!node.items.empty() && node.has_keys != has_keys) damaged("an object gets items with and without keys");
    node.has_keys = has_keys;
    move_items(count, node.items);
  }

  void remember(uint64_t slot) {
    require(1);
    if (slot > static_cast<uint64_t>(position_)) damaged("it numbers more values than it has");
    if (slot >= memo_.size()) {
      charge(2 * sizeof(Value) * (slot + 1 - memo_.size()));
      memo_.resize(slot + 1, kUnset);
    }
    memo_[slot] = stack_.back();
  }

  void recall(uint64_t slot) {
    if (slot >= memo_.size() || memo_[slot].size == kUnset.size) damaged("it refers to a value that it never stored");
    push(memo_[slot]);
  }

  void global() {
    collect(Kind::kGlobal, 2);
    for (const Value part : pickle_.nodes_.back().items) {
      if (part.kind != Kind::kText) damaged("a global's name is not text");
    }
  }

  void call() {
    const Value arguments = pop();
    push_node(Kind::kObject, {.callee = pop(), .arguments = arguments});
  }

  // A second state would replace the first, along with any tensor in it.
  void build() {
    const Value state = pop();
    require(1);
    const Value target = stack_.back();
    if (target.kind != Kind::kObject || pickle_.node(target).state.kind != Kind::kNone) {
      damaged("state is given to what cannot take it");
    }
    // Its raw data follows here, in the middle of the pickle.
    if (pickle_.callee_name(target) == "joblib.numpy_pickle.NumpyArrayWrapper") {
      refuse("it was written by joblib, which is not supported; save it with pickle.dump or np.savez");
    }
    pickle_.nodes_[target.number].state = state;
  }

  void persistent_id() {
    push_node(Kind::kPersistentId, {.arguments = pop()});
    pickle_.persistent_ids_.push_back(stack_.back());
  }

  static constexpr Value kUnset{Kind::kNone, UINT32_MAX};

  Pickle& pickle_;
  const Bytes& bytes_;
  int64_t offset_;
  int64_t memory_limit_;
  int64_t memory_used_ = 0;
  int64_t position_ = 0;  // in the loaded data
  int64_t skipped_ = 0;
  std::vector<Value> stack_;
  std::vector<Value> memo_;
  std::vector<size_t> marks_;
};

Pickle::Pickle(const Bytes& bytes, int64_t offset, int64_t memory_limit) : file_(bytes.reopener()) {
  Unpickler(*this, bytes, offset, memory_limit).run();
}

}  // namespace tolera::formats
