#include "compare/pairing/by_name.h"

#include <algorithm>
#include <unordered_map>

#include "compare/pairing/names.h"
#include "compare/pairing/rename_hint.h"
#include "compare/pairing/sides.h"
#include "core/advice.h"
#include "core/fail.h"

namespace tolera::pairing {
namespace {

constexpr std::string_view kSideNames[] = {"actual", "expected"};

// Everything that goes by one name, once renamed.
struct Slot {
  Name name;
  const TensorSource* tensors[2] = {};
  const TensorSource* rivals[2] = {};  // a second tensor on that side
  bool skipped = false;                // some tensor of this name was
  bool wanted = false;

  bool paired() const { return tensors[kActual] && tensors[kExpected]; }
  bool nameless() const { return name.key.empty(); }
  // Skipping a tensor takes its partner along, unless another stands in: x.npy for a skipped x.pt.
  bool left_out() const { return !wanted || (skipped && !paired()); }
};

class Slots {
 public:
  explicit Slots(const PairingOptions& options)
      : options_(options), renamer_(options.rename), only_matched_(options.only.size()) {}

  void add(const TensorSource& tensor, int side) {
    const Name original = name_of(tensor);
    const Name renamed = tensor.name.empty() ? original : renamer_(original);
    const auto [position, is_new] = positions_.try_emplace(renamed.key, slots_.size());
    if (is_new) slots_.push_back({.name = renamed, .wanted = options_.only.empty()});
    Slot& slot = slots_[position->second];

    for (size_t i = 0; i < options_.only.size(); ++i) {
      if (matches_glob(options_.only[i], original) || matches_glob(options_.only[i], renamed)) {
        slot.wanted = only_matched_[i] = true;
      }
    }
    if (matches_any_glob(options_.skip, original) || matches_any_glob(options_.skip, renamed)) {
      slot.skipped = true;
      return;
    }
    if (!slot.tensors[kActual] && !slot.tensors[kExpected]) slot.name = renamed;
    (slot.tensors[side] ? slot.rivals : slot.tensors)[side] = &tensor;
  }

  // `only` and `skip` may cut a file down to the one tensor that a nameless one then meets.
  void pair_nameless(int side) {
    const auto nameless = positions_.find("");
    if (nameless == positions_.end() || !slots_[nameless->second].tensors[side]) return;
    const auto candidate = [](const Slot& slot) { return !slot.left_out() && !slot.nameless(); };
    if (slots_[nameless->second].paired() || std::count_if(slots_.begin(), slots_.end(), candidate) != 1) return;
    std::find_if(slots_.begin(), slots_.end(), candidate)->tensors[side] = slots_[nameless->second].tensors[side];
    slots_.erase(slots_.begin() + static_cast<ptrdiff_t>(nameless->second));
    positions_.clear();
  }

  std::vector<std::string> idle_glob_hints() const {
    std::vector<std::string> hints;
    for (size_t i = 0; i < options_.only.size(); ++i) {
      if (!only_matched_[i]) hints.push_back(advice::with_text("--only", options_.only[i]) + " matches no tensor");
    }
    return hints;
  }

  const std::vector<Slot>& all() const { return slots_; }

 private:
  const PairingOptions& options_;
  Renamer renamer_;
  std::vector<bool> only_matched_;
  std::vector<Slot> slots_;
  std::unordered_map<std::string, size_t> positions_;
};

void refuse_clash(const Slot& slot, int side) {
  if (!slot.rivals[side]) return;
  const TensorSource &first = *slot.tensors[side], &second = *slot.rivals[side];
  if (name_of(first).key != name_of(second).key) {
    fail(ErrorKind::kValue, "{} gives '{}' and '{}' of the {} side the same name, '{}'", advice::name("--rename"),
         first.name, second.name, kSideNames[side], slot.name.key);
  }
  if (first.name == second.name) {
    fail(ErrorKind::kValue, "the {} side has two tensors named '{}'", kSideNames[side], first.name);
  }
  fail(ErrorKind::kFile, "'{}' and '{}' of the {} side both pair as '{}': leave one out with {}", first.name,
       second.name, kSideNames[side], slot.name.key, advice::name("--skip"));
}

std::string describe(const std::vector<std::string>& names) {
  if (names.empty()) return "no tensor";
  if (names[0].empty()) return "a nameless tensor";
  return names.size() == 1 ? fmt::format("'{}'", names[0])
                           : fmt::format("'{}' and {} more", names[0], names.size() - 1);
}

}  // namespace

void refuse_no_pair(const Pairing& pairing, const PairingOptions& options, bool may_go_by_values) {
  const Renamer renamer(options.rename);
  std::vector<std::string> names[2];
  for (const Pair& pair : pairing.pairs) {
    const TensorSource& tensor = pair.actual ? *pair.actual : *pair.expected;
    names[pair.actual ? kActual : kExpected].push_back(tensor.name.empty() ? "" : renamer(name_of(tensor)).key);
  }
  std::string message = "nothing to compare: ";
  if (pairing.pairs.empty() && pairing.skipped > 0) {
    message += fmt::format("{} and {} leave no tensor", advice::name("--only"), advice::name("--skip"));
  } else {
    message += fmt::format("actual has {}, and expected has {}", describe(names[kActual]), describe(names[kExpected]));
  }
  for (const std::string& hint : pairing.hints) message += "; " + hint;
  if (names[kActual].empty() || names[kExpected].empty() || !options.map.empty())
    fail(ErrorKind::kValue, "{}", message);
  if (may_go_by_values && options.pair == PairBy::kContent)
    fail(ErrorKind::kValue, "{}; none pair by name or by their values", message);

  const auto nameless = [](const Pair& pair) { return pair.name.empty(); };
  if (pairing.pairs.size() > 2 && std::any_of(pairing.pairs.begin(), pairing.pairs.end(), nameless)) {
    message += "; choose its partner with " + advice::name("--only");
  } else if (pairing.hints.empty()) {
    message += fmt::format("; tensors pair by name, which {} can change", advice::name("--rename"));
  }
  if (may_go_by_values)
    message += fmt::format("; {} pairs them by their values", advice::with_word("--pair", "content"));
  fail(ErrorKind::kValue, "{}", message);
}

Pairing pair_by_name(const TensorSet& actual, const TensorSet& expected, const PairingOptions& options) {
  Slots slots(options);
  for (const TensorSource& tensor : actual.tensors) slots.add(tensor, kActual);
  for (const TensorSource& tensor : expected.tensors) slots.add(tensor, kExpected);
  if (actual.tensors.size() == 1) slots.pair_nameless(kActual);
  if (expected.tensors.size() == 1) slots.pair_nameless(kExpected);

  Pairing pairing{.hints = slots.idle_glob_hints()};
  std::vector<std::string_view> names[2];
  size_t paired = 0;
  for (const Slot& slot : slots.all()) {
    if (slot.left_out()) {
      ++pairing.skipped;
      continue;
    }
    for (const int side : kSides) {
      refuse_clash(slot, side);
      if (slot.tensors[side]) names[side].push_back(slot.name.key);
    }
    pairing.pairs.push_back({slot.name.text(), slot.tensors[kActual], slot.tensors[kExpected]});
    paired += slot.paired() ? 1 : 0;
  }

  const bool names_decide = options.pair == PairBy::kName && options.map.empty();
  if (names_decide && paired < std::min(names[kActual].size(), names[kExpected].size())) {
    if (auto hint = rename_hint(names[kActual], names[kExpected])) pairing.hints.push_back(std::move(*hint));
  }
  return pairing;
}

}  // namespace tolera::pairing
