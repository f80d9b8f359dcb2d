#include "compare/run/order.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

namespace tolera {
namespace {

constexpr std::string_view kDigits = "0123456789";

struct Numeral {
  std::string_view before;
  uint64_t value;
  size_t end;
};

std::vector<Numeral> numerals_in(std::string_view name) {
  std::vector<Numeral> numerals;
  for (size_t at = name.find_first_of(kDigits); at != name.npos; at = name.find_first_of(kDigits, at)) {
    uint64_t value = UINT64_MAX;
    const char* const end = std::from_chars(name.data() + at, name.data() + name.size(), value).ptr;
    numerals.push_back({name.substr(0, at), value, static_cast<size_t>(end - name.data())});
    at = numerals.back().end;
  }
  return numerals;
}

// A block is told by the first number that varies between names, not by the 2 of "gpt2.h.7". Numbers that follow it
// directly, as in "layer3.1", divide it.
Sequence by_blocks(std::span<const Pair> pairs, const std::vector<size_t>& numbers) {
  std::map<std::string_view, std::set<uint64_t>> values_after;
  for (const size_t number : numbers) {
    for (const Numeral& numeral : numerals_in(pairs[number].name)) values_after[numeral.before].insert(numeral.value);
  }

  Sequence sequence;
  std::map<std::string_view, std::map<std::vector<uint64_t>, Sequence::Stage>> stacks;
  for (const size_t number : numbers) {
    const std::vector<Numeral> numerals = numerals_in(pairs[number].name);
    const auto varies = [&](const Numeral& numeral) { return values_after[numeral.before].size() > 1; };
    const auto first = std::find_if(numerals.begin(), numerals.end(), varies);
    if (first == numerals.end()) {
      sequence.unplaced.push_back(number);
      continue;
    }
    std::vector<uint64_t> rank{first->value};
    for (auto next = first + 1; next != numerals.end() && next->before.size() == next[-1].end + 1; ++next) {
      rank.push_back(next->value);
    }
    // A block that has divisions ends after them.
    rank.push_back(UINT64_MAX);
    stacks[first->before][rank].push_back(number);
  }

  for (auto& [prefix, stages] : stacks) {
    Sequence::Stack& stack = sequence.stacks.emplace_back();
    for (auto& [rank, stage] : stages) stack.push_back(std::move(stage));
  }
  sequence.order = sequence.stacks.empty() ? Order::kNone : Order::kBlocks;
  return sequence;
}

// A mapping that was loaded from safetensors has "layers.10" before "layers.2", as no program runs them.
bool is_alphabetical(std::span<const Pair> pairs, const std::vector<size_t>& numbers) {
  std::map<std::string_view, std::vector<std::string_view>> seen_after;
  for (const size_t number : numbers) {
    const std::string_view name = pairs[number].name;
    for (const Numeral& numeral : numerals_in(name)) {
      const std::string_view digits = name.substr(numeral.before.size(), numeral.end - numeral.before.size());
      std::vector<std::string_view>& seen = seen_after[numeral.before];
      if (seen.empty() || seen.back() != digits) seen.push_back(digits);
    }
  }
  const auto is_shorter = [](std::string_view a, std::string_view b) { return a.size() < b.size(); };
  return std::any_of(seen_after.begin(), seen_after.end(), [&](const auto& entry) {
    const std::vector<std::string_view>& seen = entry.second;
    return std::is_sorted(seen.begin(), seen.end()) && !std::is_sorted(seen.begin(), seen.end(), is_shorter);
  });
}

Sequence one_by_one(const std::vector<size_t>& numbers) {
  Sequence::Stack stack;
  for (const size_t number : numbers) stack.push_back({number});
  return {Order::kExecution, {std::move(stack)}};
}

}  // namespace

Sequence Sequence::as_listed(size_t count) {
  std::vector<size_t> numbers(count);
  for (size_t i = 0; i < count; ++i) numbers[i] = i;
  return one_by_one(numbers);
}

std::vector<size_t> Sequence::flat() const {
  std::vector<size_t> numbers;
  for (const Stack& stack : stacks) {
    for (const Stage& stage : stack) numbers.insert(numbers.end(), stage.begin(), stage.end());
  }
  numbers.insert(numbers.end(), unplaced.begin(), unplaced.end());
  return numbers;
}

Sequence sequence_of(std::span<const Pair> pairs, const TensorSet& actual, const TensorSet& expected) {
  std::vector<size_t> numbers;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i].actual != nullptr && pairs[i].expected != nullptr) numbers.push_back(i);
  }
  if (actual.keeps_order && !is_alphabetical(pairs, numbers)) return one_by_one(numbers);
  // The tensors of a set lie in one vector, so addresses give their order.
  std::vector<size_t> as_expected = numbers;
  std::ranges::sort(as_expected, [&](size_t a, size_t b) { return pairs[a].expected < pairs[b].expected; });
  if (expected.keeps_order && !is_alphabetical(pairs, as_expected)) return one_by_one(as_expected);
  return by_blocks(pairs, numbers);
}

}  // namespace tolera
