#include "formats/unreadable.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "core/advice.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

constexpr size_t kMostCauses = 8;
constexpr size_t kMostOtherNames = 2;  // for one cause
constexpr size_t kMostSkips = 12;      // a longer list would bury the causes

std::string glob_for_numbers(const std::string& name) {
  if (name.find_first_of("*?[\\") != name.npos) return name;
  std::string glob;
  for (const char c : name) {
    const bool is_digit = c >= '0' && c <= '9';
    if (!is_digit || !glob.ends_with('*')) glob += is_digit ? '*' : c;
  }
  return glob;
}

bool matches_a_tensor(const std::string& glob, std::initializer_list<const TensorSet*> sets) {
  const auto matches = [&](const std::string& name) { return fnmatch(glob.c_str(), name.c_str(), 0) == 0; };
  return std::ranges::any_of(sets, [&](const TensorSet* set) {
    return std::ranges::any_of(set->tensors, [&](const TensorSource& tensor) {
      return matches(tensor.name) || (tensor.pairing_name && matches(*tensor.pairing_name));
    });
  });
}

// The names, or globs for those that differ only in their numbers. None if that still takes too many.
std::vector<std::string> short_skips(const std::vector<std::string>& names,
                                     std::initializer_list<const TensorSet*> sets) {
  if (names.size() <= kMostSkips) return names;
  std::map<std::string, std::vector<std::string>> by_glob;
  for (const std::string& name : names) {
    by_glob[glob_for_numbers(name)].push_back(name);
    if (by_glob.size() > kMostSkips) return {};
  }
  std::vector<std::string> skips;
  for (auto& [glob, own] : by_glob) {
    if (own.size() > 1 && !matches_a_tensor(glob, sets)) own = {glob};
    skips.insert(skips.end(), own.begin(), own.end());
  }
  return skips.size() <= kMostSkips ? skips : std::vector<std::string>();
}

}  // namespace

bool is_in_skipped_object(const ListedTensor& tensor, const OpenOptions& options) {
  const std::string object = tensor.object_name();
  return !object.empty() && options.skip(object);
}

void Unreadable::add(const std::string& name, const std::string& problem, size_t cause_at) {
  ++count_;
  // The two sides mostly have the same trouble under the same name, and one option settles both.
  if (!known_names_.insert(name).second) return;
  names_.push_back(name);
  // The problem of a whole file has its cause after its path.
  if (const size_t at = problem.find(name + ": "); cause_at == 0 && at != problem.npos) cause_at = at + name.size() + 2;
  const std::string text = problem.substr(cause_at);
  if (const auto known = std::ranges::find(causes_, text, &Cause::text); known != causes_.end()) {
    if (++known->others <= kMostOtherNames) known->other_names.push_back(quote(name));
  } else if (causes_.size() < kMostCauses) {
    causes_.push_back({text, problem});
  } else {
    ++untold_;
  }
}

void Unreadable::add(const ListedTensor& tensor, const OpenOptions& options) {
  const std::string& name = tensor.source.name;
  if (options.skip(name)) return;
  const bool is_wanted = options.wants(name) || (tensor.hides_tensors && options.wants_prefix(name + "."));
  if (is_wanted) add(name, tensor.problem, tensor.cause_at);
}

void Unreadable::refuse_any(std::initializer_list<const TensorSet*> sets) const {
  if (names_.empty()) return;
  std::vector<std::string> sentences;
  for (const Cause& cause : causes_) {
    sentences.push_back(cause.first_problem);
    if (cause.others == 0) continue;
    sentences.push_back(fmt::format("The same goes for {}", fmt::join(cause.other_names, ", ")));
    if (cause.others > kMostOtherNames) sentences.back() += fmt::format(" and {} more", cause.others - kMostOtherNames);
  }
  if (untold_ > 0) sentences.push_back(fmt::format("{} more cannot be read", untold_));
  const std::string causes = fmt::format("{}", fmt::join(sentences, ". "));
  const std::vector<std::string> skips = short_skips(names_, sets);
  if (names_.size() == 1) refuse("{} ({} leaves it out)", causes, advice::with_texts("--skip", skips));
  const std::string way = skips.empty() ? advice::name("--skip") + " takes names or globs to leave out"
                                        : advice::with_texts("--skip", skips) + " leaves them all out";
  refuse("{} ({}; or say what to compare with {})", causes, way, advice::name("--only"));
}

}  // namespace tolera::formats
