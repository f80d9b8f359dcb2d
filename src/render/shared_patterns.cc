#include "render/shared_patterns.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "render/terminal.h"

namespace tolera::render {
namespace {

std::string first_kind_of(const Diagnosis& found) { return found.patterns.empty() ? "" : found.patterns.front().kind; }

}  // namespace

std::vector<std::string> pattern_texts(const TensorReport& tensor) {
  std::vector<std::string> texts;
  texts.reserve(tensor.diagnosis.patterns.size());
  for (const Pattern& pattern : tensor.diagnosis.patterns) texts.push_back(printable(pattern.text));
  return texts;
}

std::vector<SharedPattern> shared_patterns(const Report& report) {
  std::vector<SharedPattern> shared;
  std::map<std::tuple<std::string, std::string, TensorReport::Status>, size_t> positions;
  for (const TensorReport& tensor : report.tensors) {
    const std::string kind = first_kind_of(tensor.diagnosis);
    if (kind.empty()) continue;
    const std::string name = template_of(tensor.name).text;
    const auto [position, is_new] = positions.try_emplace({name, kind, tensor.status}, shared.size());
    if (is_new) shared.push_back({name});
    SharedPattern& own = shared[position->second];
    own.members.push_back(&tensor);
    own.is_alike = own.is_alike && pattern_texts(tensor) == pattern_texts(*own.members.front());
  }
  std::stable_sort(shared.begin(), shared.end(),
                   [](const SharedPattern& a, const SharedPattern& b) { return a.members.size() > b.members.size(); });
  return shared;
}

std::vector<Remark> pattern_remarks(const std::vector<SharedPattern>& patterns, size_t most) {
  std::vector<Remark> remarks;
  int64_t rest = 0;
  for (const SharedPattern& pattern : patterns) {
    if (remarks.size() == most) {
      rest += std::ssize(pattern.members);
      continue;
    }
    const TensorReport& first = *pattern.members.front();
    std::string whose = name_text(first.name);
    if (pattern.members.size() > 1) {
      const std::string example = pattern.is_alike ? "" : ", such as " + whose;
      whose =
          fmt::format("{} ({}{})", name_text(pattern.name), count_text(std::ssize(pattern.members), "tensor"), example);
    }
    remarks.push_back({"pattern", fmt::format("{}: {}", whose, pattern_texts(first).front())});
  }
  if (rest > 0) remarks.push_back({"pattern", fmt::format("... and those of {}", count_text(rest, "more tensor"))});
  return remarks;
}

}  // namespace tolera::render
