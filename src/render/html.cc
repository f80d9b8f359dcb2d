// Fills report.html with its data. Text is worded here, so that the page agrees with the terminal and loses no digit.
#include <algorithm>
#include <unordered_set>

#include "core/layout.h"
#include "core/number.h"
#include "render/explanation.h"
#include "render/json.h"
#include "render/pair_rules.h"
#include "render/remarks.h"
#include "render/templates.h"
#include "render/terminal.h"
#include "report_html.h"
#include "tolera/render.h"

namespace tolera {
namespace render {
namespace {

constexpr std::string_view kDataMarker = "{\"filled in by\": \"html.cc\"}";

// A map takes up to 25 KB of the page.
constexpr size_t kMostMaps = 40;
constexpr size_t kMostRules = 32;

// The suspect and the worst of the others.
std::unordered_set<const TensorReport*> tensors_with_maps(const Report& report) {
  TensorList mapped;
  for (const TensorReport& tensor : report.tensors) {
    if (!tensor.diagnosis.map.cells.empty()) mapped.push_back(&tensor);
  }
  std::stable_sort(mapped.begin(), mapped.end(), is_worse);
  std::stable_partition(mapped.begin(), mapped.end(), [&](auto* tensor) { return tensor->name == report.first_jump; });
  return {mapped.begin(), mapped.begin() + std::min(mapped.size(), kMostMaps)};
}

Json remarks_json(const std::vector<Remark>& remarks) {
  Json list = Json::array();
  for (const Remark& remark : remarks) list.push_back(Json::array({remark.label, remark.text}));
  return list;
}

// The text to show and the number to sort and plot by.
Json figure_json(const std::optional<Number>& figure) {
  return Json::array({figure_text(figure), figure ? json_of(to_double(*figure)) : Json()});
}

Json figure_json(const std::optional<Maximum>& maximum) {
  return figure_json(maximum ? std::optional(maximum->value) : std::nullopt);
}

Json map_json(const TensorReport& tensor) {
  const ErrorMap& map = tensor.diagnosis.map;
  Json json;
  if (map.cells.empty()) return json;
  const MapExtent extent = map_extent(tensor);
  json["rows"] = map.rows;
  json["columns"] = map.columns;
  json["cellHeight"] = map.cell_height;
  json["cellWidth"] = map.cell_width;
  json["height"] = extent.height;
  json["width"] = extent.width;
  json["rowShape"] = json_of(extent.row_shape);
  Json mismatches = Json::array(), errors = Json::array();
  for (const ErrorMap::Cell& cell : map.cells) {
    mismatches.push_back(cell.mismatches);
    errors.push_back(figure_text(Number(cell.max_abs)));  // three digits keep the page small
  }
  json["mismatches"] = std::move(mismatches);
  json["errors"] = std::move(errors);
  return json;
}

Json explanation_json(const TensorReport& tensor, bool has_map) {
  const Explanation explanation = explain(tensor);
  const Histogram& histogram = tensor.diagnosis.histogram;
  Json json;
  json["headline"] = explanation.headline;
  json["causes"] = explanation.causes;
  json["elementsLabel"] = explanation.elements_label;
  json["elements"] = explanation.elements;
  json["remarks"] = remarks_json(explanation.remarks);
  json["map"] = has_map ? map_json(tensor) : Json();
  json["histogram"] = {{"zeros", histogram.zeros},
                       {"firstExponent", histogram.first_exponent},
                       {"counts", histogram.counts},
                       {"sampled", histogram.sampled}};
  return json;
}

Json page_tensor_json(const TensorReport& tensor, bool has_map) {
  const bool paired = tensor.actual && tensor.expected;
  Json json;
  json["name"] = name_text(tensor.name);
  json["status"] = !tensor.ok ? "fail" : paired ? "ok" : "unpaired";
  json["dtype"] = dtype_text(tensor);
  json["shape"] =
      Json::array({shape_text(tensor), element_count((tensor.actual ? tensor.actual : tensor.expected)->shape)});
  json["mismatches"] = Json::array({mismatch_text(tensor), was_compared(tensor) ? Json(tensor.mismatches) : Json()});
  json["maxAbs"] = figure_json(tensor.figures.max_abs);
  json["maxRel"] = figure_json(tensor.figures.max_rel);
  json["relL2"] = figure_json(tensor.figures.rel_l2);
  json["criterion"] = was_compared(tensor) ? criterion_text(tensor) : "";
  json["noise"] = figure_json(is_scored(tensor) ? std::optional<Number>(tensor.noise->whole) : std::nullopt);
  const Templated place = template_of(tensor.name);
  json["module"] = name_text(place.text);
  json["layer"] = place.number;
  if (paired && !tensor.ok) json["explanation"] = explanation_json(tensor, has_map);
  return json;
}

}  // namespace
}  // namespace render

std::string render_html(const Report& report, std::string_view title) {
  using namespace render;
  Json head;
  head["title"] = printable(title);
  head["version"] = TOLERA_VERSION;
  head["ok"] = report.ok;
  head["verdict"] = verdict_text(report);
  head["firstJump"] = report.first_jump ? Json(name_text(*report.first_jump)) : Json();
  head["start"] = remarks_json(start_remarks(report));
  std::vector<Remark> remarks = remarks_on(report, false);
  for (Remark& rule : rule_remarks(report, kMostRules)) remarks.push_back(std::move(rule));
  head["remarks"] = remarks_json(remarks);
  head["isModel"] = is_model(report);
  const auto mapped = tensors_with_maps(report);
  const auto to_json = [&](const TensorReport& tensor) { return page_tensor_json(tensor, mapped.contains(&tensor)); };

  const size_t marker = kReportHtml.find(kDataMarker);
  std::string page(kReportHtml.substr(0, marker));
  // Without a literal '<', no name can end the script element or open a comment in it.
  for (const char c : dump_with_tensors(head, report.tensors, to_json)) {
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
  page += kReportHtml.substr(marker + kDataMarker.size());
  return page;
}

}  // namespace tolera
