#include "compare/run/other_contents.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>
#include <unordered_set>

#include "compare/pairing/names.h"
#include "core/interruption.h"
#include "tolera/error.h"

namespace tolera {
namespace {

constexpr int64_t kMostOfAKind = 10;
constexpr int64_t kChunkBytes = 1 << 20;
constexpr int64_t kMostBytesCompared = int64_t{1} << 30;  // of each side, which takes about a second

void add_few(const char* kind, const std::vector<std::string>& texts, std::string_view noun,
             std::vector<Caveat>& caveats) {
  const int64_t rest = std::ssize(texts) - kMostOfAKind;
  for (int64_t i = 0; i < std::min(std::ssize(texts), kMostOfAKind); ++i) caveats.push_back({kind, texts[i]});
  if (rest > 0)
    caveats.push_back({kind, fmt::format("the same goes for {} more {}{}", rest, noun, rest == 1 ? "" : "s")});
}

Name name_of(const OtherValue& value) { return {value.name}; }

Name name_of(const UnreadFile& file) {
  const std::string extension = std::filesystem::path(file.path).extension();
  return {file.path.substr(0, file.path.size() - extension.size()), extension};
}

struct Choice {
  std::string key;
  bool wanted;
  bool skipped;
};

// A rule is written for the names of tensors. One that is past its limits on another name must not stop the run.
class Chooser {
 public:
  explicit Chooser(const PairingOptions& options)
      : with_rules_(options), without_rules_({.only = options.only, .skip = options.skip}) {}

  Choice operator()(const Name& name) const {
    try {
      return choose(with_rules_, name);
    } catch (const Error&) {
      return choose(without_rules_, name);
    }
  }

 private:
  static Choice choose(const NameFilter& filter, const Name& name) {
    return {filter.renamed(name).text(), filter.wants(name), filter.skips(name)};
  }

  NameFilter with_rules_;
  NameFilter without_rules_;
};

template <class Item>
struct Partners {
  const Item* actual = nullptr;
  const Item* expected = nullptr;
  bool wanted = false;
  bool skipped = false;

  const Item& either() const { return actual ? *actual : *expected; }
  std::string_view only_side() const { return actual ? "actual" : "expected"; }
};

// As with tensors, a glob takes the partner along. Items of one side that share a name pair in their order.
template <class Item>
std::vector<Partners<Item>> pair_items(const std::vector<Item>& actual, const std::vector<Item>& expected,
                                       const Chooser& choose) {
  std::vector<Partners<Item>> pairs;
  std::unordered_map<std::string, std::vector<size_t>> positions;
  for (const bool is_actual : {true, false}) {
    std::unordered_map<std::string, size_t> seen;
    for (const Item& item : is_actual ? actual : expected) {
      allow_interruption();
      const Choice choice = choose(name_of(item));
      std::vector<size_t>& namesakes = positions[choice.key];
      const size_t turn = seen[choice.key]++;
      if (turn == namesakes.size()) {
        namesakes.push_back(pairs.size());
        pairs.emplace_back();
      }
      Partners<Item>& partners = pairs[namesakes[turn]];
      (is_actual ? partners.actual : partners.expected) = &item;
      partners.wanted |= choice.wanted;
      partners.skipped |= choice.skipped;
    }
  }
  std::erase_if(pairs, [](const Partners<Item>& partners) { return !partners.wanted || partners.skipped; });
  return pairs;
}

std::string difference_text(const OtherValue& actual, const OtherValue& expected) {
  if (actual.shown == expected.shown) return fmt::format("{} on both sides, with other contents", actual.shown);
  return fmt::format("{} against {}", actual.shown, expected.shown);
}

// A checkpoint against its export to safetensors is an ordinary pass, and so is a whole model against its state.
std::unordered_set<std::string_view> kinds_of_values(const TensorSet& set) {
  std::unordered_set<std::string_view> kinds;
  for (const OtherValue& value : set.other_values) {
    if (!value.extra_kind.empty()) kinds.insert(value.extra_kind);
  }
  if (set.can_hold_other_values) kinds.insert("");
  return kinds;
}

void add_value_caveats(const TensorSet& actual, const TensorSet& expected, const Chooser& choose, bool allow_missing,
                       std::vector<Caveat>& caveats) {
  const auto in_actual = kinds_of_values(actual);
  const auto in_expected = kinds_of_values(expected);
  if (in_actual.empty() || in_expected.empty()) return;
  std::vector<std::string> found;
  for (const Partners<OtherValue>& values : pair_items(actual.other_values, expected.other_values, choose)) {
    const OtherValue& value = values.either();
    if (values.actual && values.expected) {
      if (values.actual->digest == values.expected->digest) continue;
      found.push_back(fmt::format("'{}' differs, but is no tensor and was not judged: {}", value.name,
                                  difference_text(*values.actual, *values.expected)));
    } else if (!allow_missing && (values.actual ? in_expected : in_actual).contains(value.extra_kind)) {
      found.push_back(fmt::format("'{}' is only in {}, but is no tensor and was not judged: {}", value.name,
                                  values.only_side(), value.shown));
    }
  }
  add_few("other_values", found, "value", caveats);
}

// What is to be said of the two; nothing if they are the same.
std::string_view compare_files(const UnreadFile& actual, const UnreadFile& expected, int64_t& bytes_left) {
  if (actual.size != expected.size) return "differs";
  try {
    for (int64_t offset = 0; offset < actual.size; offset += kChunkBytes) {
      allow_interruption();
      const int64_t count = std::min(kChunkBytes, actual.size - offset);
      if (count > bytes_left) return "lies past the 1 GiB of such files that are checked for a difference";
      bytes_left -= count;
      if (actual.read(offset, count) != expected.read(offset, count)) return "differs";
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kFile) throw;
    return "changed during the run";
  }
  return {};
}

void add_file_caveats(const TensorSet& actual, const TensorSet& expected, const Chooser& choose,
                      std::vector<Caveat>& caveats) {
  using Paths = std::unordered_set<std::string_view>;
  const Paths in_actual(actual.passed_over.begin(), actual.passed_over.end());
  const Paths in_expected(expected.passed_over.begin(), expected.passed_over.end());
  std::vector<std::string> found;
  int64_t bytes_left = kMostBytesCompared;
  for (const Partners<UnreadFile>& files : pair_items(actual.unread_files, expected.unread_files, choose)) {
    const std::string& path = files.either().path;
    std::string finding;
    if (files.actual && files.expected) {
      finding = compare_files(*files.actual, *files.expected, bytes_left);
    } else if (in_actual.contains(path) && in_expected.contains(path)) {
      finding = "differs";  // its partner holds no numbers
    } else {
      finding = fmt::format("is only in {}", files.only_side());
    }
    if (!finding.empty())
      found.push_back(fmt::format("'{}' was passed over, but may hold numbers and {}", path, finding));
  }
  add_few("unread_file", found, "file", caveats);
}

bool holds_only_tensors(const TensorSet& set) { return set.other_values.empty() && set.unread_files.empty(); }

}  // namespace

std::vector<Caveat> caveats_beside_tensors(const TensorSet& actual, const TensorSet& expected,
                                           const PairingOptions& options) {
  std::vector<Caveat> caveats;
  for (const auto& [side, set] : {std::pair("actual", &actual), {"expected", &expected}}) {
    if (!set->is_incomplete) continue;
    caveats.push_back({"incomplete", fmt::format("the recording of {} is incomplete: its run did not finish", side)});
  }
  if (holds_only_tensors(actual) && holds_only_tensors(expected)) return caveats;
  const Chooser choose(options);
  add_value_caveats(actual, expected, choose, options.allow_missing, caveats);
  add_file_caveats(actual, expected, choose, caveats);
  return caveats;
}

}  // namespace tolera
