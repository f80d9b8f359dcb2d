#include "render/templates.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <unordered_map>
#include <unordered_set>

#include "core/layer_names.h"
#include "core/words.h"

namespace tolera::render {
namespace {

constexpr size_t kFewestOfModel = 13;

bool is_word(const Numeral& numeral) {
  const auto is_letter = [](char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; };
  return (numeral.before.empty() || !is_letter(numeral.before.back())) &&
         (numeral.after.empty() || !is_letter(numeral.after.front()));
}

bool is_weight(const TensorReport& tensor) {
  const std::string_view last = std::string_view(tensor.name).substr(tensor.name.find_last_of("./") + 1);
  return (tensor.actual && tensor.actual->encoding) || last.starts_with("weight") ||
         is_among(last, "bias biases kernel embedding scale scales qweight qzeros g_idx");
}

}  // namespace

Templated template_of(std::string_view name) {
  const std::vector<Numeral> numerals = numerals_in(name);
  if (numerals.empty()) return {std::string(name), ""};
  const auto word = std::ranges::find_if(numerals, is_word);
  const Numeral& starred = word != numerals.end() ? *word : numerals.front();
  return {fmt::format("{}*{}", starred.before, starred.after), std::string(starred.digits)};
}

bool is_model(const Report& report) {
  if (report.tensors.size() < kFewestOfModel) return false;
  std::unordered_set<std::string> templates;
  for (const TensorReport& tensor : report.tensors) {
    const bool has_layer = std::ranges::any_of(numerals_in(tensor.name), is_word);
    templates.insert(has_layer ? template_of(tensor.name).text : tensor.name);
  }
  return 4 * templates.size() <= 3 * report.tensors.size();
}

bool is_checkpoint(const Report& report) {
  return report.tensors.size() > 1 && 2 * std::ranges::count_if(report.tensors, is_weight) > std::ssize(report.tensors);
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
