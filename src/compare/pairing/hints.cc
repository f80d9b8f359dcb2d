#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "compare/pairing/names.h"
#include "compare/pairing/steps.h"
#include "core/advice.h"
#include "core/layout.h"

namespace tolera::pairing {
namespace {

using Names = std::vector<std::string_view>;
using PrefixChange = std::pair<std::string_view, std::string_view>;  // from, to

constexpr std::string_view kSeparators = "./:_-";
constexpr int64_t kSamples = 4;

Names without(const Names& names, const Names& others) {
  const std::unordered_set<std::string_view> excluded(others.begin(), others.end());
  Names rest;
  std::copy_if(names.begin(), names.end(), std::back_inserter(rest), [&](auto name) { return !excluded.count(name); });
  return rest;
}

// The length of the longest common ending that is made of whole words in both names.
size_t shared_ending(std::string_view a, std::string_view b) {
  const auto starts_word = [](std::string_view name, size_t length) {
    return length == name.size() || kSeparators.find(name[name.size() - length - 1]) != kSeparators.npos;
  };
  size_t length = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
  while (length > 0 && !(starts_word(a, length) && starts_word(b, length))) --length;
  return length;
}

// For a few of `names`, what sets each apart from the most similar of `others`.
void add_candidates(const Names& names, const Names& others, std::set<PrefixChange>& candidates) {
  for (size_t i = 0; i < names.size(); i += ceil_div(std::ssize(names), kSamples)) {
    const std::string_view name = names[i];
    const std::string_view other = *std::max_element(
        others.begin(), others.end(), [&](auto a, auto b) { return shared_ending(name, a) < shared_ending(name, b); });
    const auto add = [&](size_t ending) {
      const std::string_view a = name.substr(0, name.size() - ending), b = other.substr(0, other.size() - ending);
      candidates.insert(std::pair(a.size(), a) > std::pair(b.size(), b) ? PrefixChange(a, b) : PrefixChange(b, a));
    };
    const size_t ending = shared_ending(name, other);
    if (ending == 0) continue;
    add(ending);
    // A rule rewrites both sides, so "model.model.x" meets "model.x" only through a prefix of one more word.
    const size_t word_end = name.find_first_of(kSeparators, name.size() - ending);
    if (word_end != name.npos) add(name.size() - word_end - 1);
  }
}

// How many pairs there are after the change; none if it makes two names one.
int64_t pairs_after(const PrefixChange& change, const Names& actual, const Names& expected) {
  const auto renamed = [&](const Names& names) {
    std::unordered_set<std::string> result;
    for (const std::string_view name : names) {
      const bool changes = name.starts_with(change.first);
      result.insert(changes ? fmt::format("{}{}", change.second, name.substr(change.first.size())) : std::string(name));
    }
    return result;
  };
  const auto a = renamed(actual), e = renamed(expected);
  if (a.size() < actual.size() || e.size() < expected.size()) return 0;
  return std::count_if(a.begin(), a.end(), [&](const std::string& name) { return e.count(name) != 0; });
}

// Advice on a --rename, when a prefix explains why many of these names do not pair. The rule has been tried on them.
std::optional<std::string> rename_hint(const Names& actual, const Names& expected) {
  const Names only_actual = without(actual, expected), only_expected = without(expected, actual);
  if (only_actual.empty() || only_expected.empty()) return std::nullopt;
  std::set<PrefixChange> candidates;
  add_candidates(only_actual, only_expected, candidates);
  add_candidates(only_expected, only_actual, candidates);

  const int64_t pairs = std::ssize(actual) - std::ssize(only_actual);
  int64_t best_gain = 0;
  PrefixChange best;
  for (const PrefixChange& change : candidates) {
    const int64_t gain = pairs_after(change, actual, expected) - pairs;
    if (gain <= best_gain) continue;
    best_gain = gain;
    best = change;
  }
  if (2 * best_gain < std::min(std::ssize(only_actual), std::ssize(only_expected))) return std::nullopt;
  return fmt::format("{} would pair {}{} name{}", advice::with_text("--rename", prefix_rule(best.first, best.second)),
                     best_gain, pairs ? " more" : "", best_gain == 1 ? "" : "s");
}

bool is_unpaired(const Member& member) { return !member.partner && !member.is_left_out; }

// Fused, stacked or split weights keep their values, but in another number of tensors.
std::optional<std::string> join_hint(const Links& links) {
  if (std::ranges::none_of(links.side(kActual), [](const Member& own) { return own.partner.has_value(); }))
    return std::nullopt;
  std::array<int64_t, 2> tensors{}, values{};
  for (const int side : kSides) {
    for (const Member& member : links.side(side)) {
      if (!is_unpaired(member)) continue;
      ++tensors[side];
      values[side] += element_count(member.source->shape);
    }
  }
  if (tensors[kActual] == tensors[kExpected] || values[kActual] != values[kExpected] || values[kActual] == 0)
    return std::nullopt;
  return fmt::format(
      "the tensors without a partner hold the same number of values on both sides; if they were fused, stacked or "
      "split, give {}",
      advice::with_word("--pair", "content"));
}

}  // namespace

std::optional<std::string> hint_on_unpaired(const Links& links) {
  if (std::ranges::none_of(links.side(kActual), is_unpaired)) return std::nullopt;
  if (auto hint = join_hint(links)) return hint;
  return rename_hint(reported_names(links, kActual), reported_names(links, kExpected));
}

std::string unused_glob_hint(const std::string& glob) {
  return advice::with_text("--only", glob) + " matches no tensor";
}

}  // namespace tolera::pairing
