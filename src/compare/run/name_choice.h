// What `rename`, `only` and `skip` say of things that are no tensors, and how such things pair.
#pragma once

#include <span>
#include <unordered_map>

#include "compare/pairing/names.h"
#include "core/interruption.h"
#include "tolera/error.h"

namespace tolera {

// A rule is written for the names of tensors. One that is past its limits on another name must not stop the run.
class NameChoice {
 public:
  explicit NameChoice(const PairingOptions& options) : options_(options), renamer_(options.rename) {}

  Name renamed(const Name& name) const {
    try {
      return renamer_(name);
    } catch (const Error&) {
      return name;
    }
  }

  bool takes_all() const { return options_.only.empty() && options_.skip.empty(); }

  bool matches(const std::string& glob, std::span<const Name> names) const {
    return std::ranges::any_of(
        names, [&](const Name& name) { return matches_glob(glob, name) || matches_glob(glob, renamed(name)); });
  }

  // Of one thing that has all these names.
  bool takes(std::span<const Name> names) const {
    const auto fits = [&](const std::string& glob) { return matches(glob, names); };
    return (options_.only.empty() || std::ranges::any_of(options_.only, fits)) &&
           std::ranges::none_of(options_.skip, fits);
  }

 private:
  const PairingOptions& options_;
  Renamer renamer_;
};

template <class Item>
struct Partners {
  const Item* actual = nullptr;
  const Item* expected = nullptr;

  bool has_both() const { return actual != nullptr && expected != nullptr; }
  const Item& either() const { return actual != nullptr ? *actual : *expected; }
  std::string_view only_side() const { return actual != nullptr ? "actual" : "expected"; }
};

// In actual's order, followed by those that only expected has. Items of one side that share a key pair in their order.
template <class Item, class KeyOf>
std::vector<Partners<Item>> pair_by_key(const std::vector<Item>& actual, const std::vector<Item>& expected,
                                        const KeyOf& key_of) {
  struct Namesakes {
    std::vector<size_t> pairs;
    size_t taken = 0;
  };
  std::vector<Partners<Item>> pairs;
  std::unordered_map<std::decay_t<std::invoke_result_t<KeyOf, const Item&>>, Namesakes> by_key;
  for (const Item& item : actual) {
    allow_interruption();
    by_key[key_of(item)].pairs.push_back(pairs.size());
    pairs.push_back({&item, nullptr});
  }
  for (const Item& item : expected) {
    allow_interruption();
    Namesakes& namesakes = by_key[key_of(item)];
    if (namesakes.taken < namesakes.pairs.size()) {
      pairs[namesakes.pairs[namesakes.taken++]].expected = &item;
    } else {
      pairs.push_back({nullptr, &item});
    }
  }
  return pairs;
}

}  // namespace tolera
