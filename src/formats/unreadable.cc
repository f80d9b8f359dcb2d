#include "formats/unreadable.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/advice.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

constexpr size_t kMostCauses = 20;   // about a screenful
constexpr size_t kMostNames = 1000;  // a longer list would not be pasted

}  // namespace

bool is_in_skipped_object(const ListedTensor& tensor, const OpenOptions& options) {
  const std::string object = tensor.object_name();
  return !object.empty() && options.skip(object);
}

void Unreadable::add(const std::string& name, const std::string& problem) {
  ++count_;
  // The two sides mostly have the same trouble under the same name, and one option settles both.
  if (!known_names_.insert(name).second) return;
  if (first_problems_.size() < kMostCauses) first_problems_.push_back(problem);
  if (names_.size() < kMostNames) names_.push_back(name);
}

void Unreadable::add(const ListedTensor& tensor, const OpenOptions& options) {
  const std::string& name = tensor.source.name;
  if (options.skip(name)) return;
  const bool is_wanted = options.wants(name) || (tensor.hides_tensors && options.wants_prefix(name + "."));
  if (is_wanted) add(name, tensor.problem);
}

void Unreadable::refuse_any() const {
  if (names_.empty()) return;
  const std::string skips = advice::with_texts("--skip", names_);
  if (names_.size() == 1) refuse("{} ({} leaves it out)", first_problems_[0], skips);
  std::string causes = fmt::format("{}", fmt::join(first_problems_, ". "));
  const size_t total = known_names_.size();
  if (total > kMostCauses) causes += fmt::format(". {} more cannot be read", total - kMostCauses);
  const std::string which = total > kMostNames ? fmt::format("the first {}", kMostNames) : "them all";
  refuse("{} ({} leaves {} out; or say what to compare with {})", causes, skips, which, advice::name("--only"));
}

}  // namespace tolera::formats
