#include "render/templates.h"

#include <fmt/format.h>

#include <cctype>
#include <unordered_map>
#include <unordered_set>

namespace tolera::render {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr size_t kFewestOfModel = 13;

std::string_view first_number(std::string_view name, bool as_word) {
  const auto is_letter = [&](size_t at) {
    return at < name.size() && std::isalpha(static_cast<unsigned char>(name[at]));
  };
  for (size_t begin = name.find_first_of(kDigits); begin != name.npos;) {
    const size_t end = std::min(name.find_first_not_of(kDigits, begin), name.size());
    if (!as_word || (!is_letter(begin - 1) && !is_letter(end))) return name.substr(begin, end - begin);
    begin = name.find_first_of(kDigits, end);
  }
  return {};
}

Templated starred(std::string_view name, std::string_view number) {
  if (number.empty()) return {std::string(name), ""};
  const size_t begin = number.data() - name.data();
  return {fmt::format("{}*{}", name.substr(0, begin), name.substr(begin + number.size())), std::string(number)};
}

}  // namespace

Templated template_of(std::string_view name) {
  const std::string_view word = first_number(name, true);
  return starred(name, word.empty() ? first_number(name, false) : word);
}

bool is_model(const Report& report) {
  if (report.tensors.size() < kFewestOfModel) return false;
  std::unordered_set<std::string> templates;
  for (const TensorReport& tensor : report.tensors) {
    templates.insert(starred(tensor.name, first_number(tensor.name, true)).text);
  }
  return 4 * templates.size() <= 3 * report.tensors.size();
}

std::vector<Family> families_of(const TensorList& tensors) {
  std::vector<Family> families;
  std::unordered_map<std::string, size_t> positions;
  for (const TensorReport* tensor : tensors) {
    const auto [position, is_new] = positions.try_emplace(template_of(tensor->name).text, families.size());
    if (is_new) families.push_back({position->first});
    families[position->second].members.push_back(tensor);
  }
  return families;
}

bool is_worse(const TensorReport* a, const TensorReport* b) {
  const auto badness = [](const TensorReport* tensor) {
    return std::tuple(tensor->status == TensorReport::Status::kShape, tensor->nonfinite_mismatches > 0,
                      tensor->figures.rel_l2.value_or(0));
  };
  return badness(a) > badness(b);
}

}  // namespace tolera::render
