#include "compare/run/order.h"

#include <algorithm>
#include <map>

#include "core/layer_names.h"

namespace tolera {
namespace {

// The numbers that directly follow that of a layer, as in "layer3.1", divide its block. The block ends after them.
std::vector<int64_t> rank_of(const LayerName& name) {
  std::vector<int64_t> rank{name.number.value()};
  size_t end = 0;
  for (const Numeral& next : numerals_in(name.rest)) {
    if (next.before.size() != end + 1) break;
    rank.push_back(next.value);
    end += 1 + next.digits.size();
  }
  rank.push_back(INT64_MAX);
  return rank;
}

Sequence by_blocks(std::span<const Pair> pairs, const std::vector<size_t>& numbers) {
  std::vector<std::string> texts(numbers.size());
  std::ranges::transform(numbers, texts.begin(), [&](size_t number) { return pairs[number].name; });
  const std::vector<LayerName> names = layer_names_of(texts);

  Sequence sequence;
  std::map<std::string_view, std::map<std::vector<int64_t>, Sequence::Stage>> stacks;
  for (size_t i = 0; i < names.size(); ++i) {
    (names[i].number ? stacks[names[i].stack][rank_of(names[i])] : sequence.unplaced).push_back(numbers[i]);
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
    for (const Numeral& numeral : numerals_in(pairs[number].name)) {
      std::vector<std::string_view>& seen = seen_after[numeral.before];
      if (seen.empty() || seen.back() != numeral.digits) seen.push_back(numeral.digits);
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
  std::vector<size_t> as_expected = numbers;
  std::ranges::stable_sort(as_expected, {}, [&](size_t number) { return pairs[number].place_in_expected; });
  if (expected.keeps_order && !is_alphabetical(pairs, as_expected)) return one_by_one(as_expected);
  return by_blocks(pairs, numbers);
}

}  // namespace tolera
