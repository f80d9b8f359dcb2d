#include "render/overview.h"

#include <algorithm>

#include "core/layout.h"
#include "core/text.h"
#include "render/json.h"
#include "render/wording.h"

namespace tolera::render {

std::string overview_text(const Overview& overview, Painter paint) {
  constexpr auto kRight = Table::Align::kRight;
  Table table({{"tensor"}, {"dtype"}, {"shape"}, {"min", kRight}, {"max", kRight}, {"NaN", kRight}, {"Inf", kRight}});
  int64_t elements = 0;
  for (const Overview::Tensor& tensor : overview.tensors) {
    const auto bound = [&](const std::optional<Number>& value) {
      return value ? value_text(*value, tensor.dtype) : "-";
    };
    const auto special = [](int64_t count) { return Table::Cell{count_text(count), count ? Ink::kBad : Ink::kDim}; };
    table.add({{name_text(tensor.name)},
               {tensor.encoding.value_or(std::string(name_of(tensor.dtype)))},
               {to_string(tensor.shape)},
               {bound(tensor.min)},
               {bound(tensor.max)},
               special(tensor.nan),
               special(tensor.inf)});
    elements += element_count(tensor.shape);
  }

  std::string text;
  for (const std::string& line : table.lines(paint)) text += line + '\n';
  const auto has_fault = [](const Overview::Tensor& tensor) { return !tensor.fault.empty(); };
  if (const auto faulty = std::ranges::find_if(overview.tensors, has_fault); faulty != overview.tensors.end()) {
    text += fmt::format("\n{} cannot be decoded: {}\n", name_text(faulty->name), name_text(faulty->fault));
    const int64_t others = std::count_if(faulty + 1, overview.tensors.end(), has_fault);
    if (others > 0) text += fmt::format("Nor can {}; --json gives each fault\n", count_text(others, "other weight"));
  }
  text += fmt::format("\n{}, {}", count_text(std::ssize(overview.tensors), "tensor"), count_text(elements, "element"));
  if (!overview.passed_over.empty()) text += "; " + passed_over_text(overview.passed_over);
  if (overview.is_incomplete) text += "; the recording is incomplete: its run did not finish";
  return text + '\n';
}

std::string overview_json(const Overview& overview) {
  Json head;
  head["schema"] = kJsonSchema;
  head["passed_over"] = overview.passed_over;
  if (overview.is_incomplete) head["incomplete"] = true;
  const bool has_encodings =
      std::ranges::any_of(overview.tensors, [](const auto& each) { return each.encoding.has_value(); });
  return dump_with_tensors(head, overview.tensors, [&](const Overview::Tensor& tensor) {
    Json json;
    json["name"] = tensor.name;
    json["dtype"] = name_of(tensor.dtype);
    json["shape"] = json_of(tensor.shape);
    json["min"] = json_of(tensor.min);
    json["max"] = json_of(tensor.max);
    json["nan"] = tensor.nan;
    json["inf"] = tensor.inf;
    if (has_encodings) json["encoding"] = tensor.encoding ? Json(*tensor.encoding) : Json();
    if (!tensor.fault.empty()) json["fault"] = tensor.fault;
    return json;
  });
}

}  // namespace tolera::render
