#include "render/json.h"

#include <cmath>

#include "render/wording.h"
#include "tolera/render.h"

namespace tolera {
namespace render {
namespace {

Json real_json(double value) {
  if (std::isfinite(value)) return value;
  return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
}

void add_element(Json& json, const Element& element) {
  json["index"] = json_of(element.index);
  json["actual"] = json_of(element.actual);
  json["expected"] = json_of(element.expected);
}

Json elements_json(const std::vector<Element>& elements) {
  Json list = Json::array();
  for (const Element& element : elements) add_element(list.emplace_back(), element);
  return list;
}

Json maximum_json(const std::optional<Maximum>& maximum) {
  Json json;
  if (!maximum) return json;
  json["value"] = json_of(maximum->value);
  add_element(json, maximum->at);
  return json;
}

Json side_json(const std::optional<TensorReport::Side>& side) {
  Json json;
  if (!side) return json;
  json["dtype"] = name_of(side->dtype);
  json["shape"] = json_of(side->shape);
  json["nan"] = json_of(side->nan);
  json["inf"] = json_of(side->inf);
  json["encoding"] = side->encoding ? Json(*side->encoding) : Json();
  return json;
}

Json pattern_json(const Pattern& pattern) {
  Json json{{"kind", pattern.kind}};
  if (pattern.axis) json["axis"] = *pattern.axis;
  if (pattern.axes) json["axes"] = json_of(*pattern.axes);
  if (pattern.period) json["period"] = *pattern.period;
  if (pattern.phase) json["phase"] = *pattern.phase;
  if (pattern.by) json["by"] = *pattern.by;
  if (pattern.factor) json["factor"] = real_json(*pattern.factor);
  if (pattern.value) json["value"] = json_of(*pattern.value);
  if (pattern.ulp) json["ulp"] = *pattern.ulp;
  if (pattern.dtype) json["dtype"] = name_of(*pattern.dtype);
  if (pattern.mode) json["mode"] = *pattern.mode;
  if (pattern.ranges) json["ranges"] = *pattern.ranges;
  if (!pattern.boxes.empty()) json["boxes"] = pattern.boxes;
  if (pattern.name) json["name"] = *pattern.name;
  if (pattern.group) json["group"] = json_of(*pattern.group);
  if (pattern.rank) json["rank"] = *pattern.rank;
  json["text"] = pattern.text;
  return json;
}

void add_criterion(Json& json, const TensorReport& tensor) {
  constexpr const char* kKinds[] = {"tolerance", "ulp", "rounded", "noise", "encoding", "rel_l2", "logits"};
  const Criterion& criterion = tensor.criterion;
  const bool tolerance = criterion.kind == Criterion::Kind::kTolerance;
  json["criterion"] = kKinds[static_cast<int>(criterion.kind)];
  json["rtol"] = tolerance || criterion.has_usual_tolerance() ? real_json(criterion.rtol) : Json();
  json["atol"] = tolerance ? real_json(criterion.atol) : Json();
  json["allowed_ulp"] = criterion.kind == Criterion::Kind::kUlp ? Json(criterion.max_ulp) : Json();
  json["equal_nan"] = criterion.equal_nan;
}

Json noise_json(const NoiseFigures& noise) {
  return {{"whole", real_json(noise.whole)},
          {"block", real_json(noise.block)},
          {"element", real_json(noise.element)},
          {"bias", json_of(noise.bias)},
          {"baseline_rel_l2", json_of(noise.baseline_rel_l2)}};
}

Json logits_json(const LogitFigures& logits) {
  return {{"mean_kl", real_json(logits.mean_kl)}, {"max_kl", real_json(logits.max_kl)}, {"top1", logits.top1}};
}

void add_judgement(Json& json, const TensorReport& tensor) {
  json["sqnr_db"] = json_of(tensor.figures.sqnr_db);
  json["masked"] = json_of(tensor.masked);
  json["noise"] = is_scored(tensor) ? noise_json(*tensor.noise) : Json();
  json["noise_floor"] = tensor.noise ? real_json(tensor.noise->floor) : Json();
  json["logits"] = tensor.logits ? logits_json(*tensor.logits) : Json();
  json["gates"] = Json::array();
  for (const Gate& gate : tensor.gates) {
    json["gates"].push_back(
        {{"figure", gate.name}, {"value", real_json(gate.value)}, {"limit", real_json(gate.limit)}, {"ok", gate.ok}});
  }
}

Json caveats_json(const std::vector<Caveat>& caveats) {
  Json list = Json::array();
  for (const Caveat& caveat : caveats) {
    list.push_back({{"kind", caveat.kind}, {"text", caveat.text}});
    if (caveat.tensor) list.back()["tensor"] = *caveat.tensor;
  }
  return list;
}

Json text_json(const std::optional<std::string>& text) { return text ? Json(*text) : Json(); }

Json rules_json(const std::vector<PairRule>& rules) {
  Json list = Json::array();
  for (const PairRule& rule : rules) {
    list.push_back({{"actual", rule.actual},
                    {"expected", rule.expected},
                    {"layout", text_json(rule.layout)},
                    {"tensors", rule.tensors}});
  }
  return list;
}

Json settings_json(const std::vector<Setting>& settings) {
  const auto value_json = [](const std::string& text) { return Json::accept(text) ? Json::parse(text) : Json(text); };
  Json list = Json::array();
  for (const Setting& setting : settings) {
    list.push_back(
        {{"name", setting.name}, {"actual", value_json(setting.actual)}, {"expected", value_json(setting.expected)}});
  }
  return list;
}

void add_figures(Json& json, const Figures& figures) {
  json["max_abs"] = maximum_json(figures.max_abs);
  json["max_rel"] = maximum_json(figures.max_rel);
  json["max_ulp"] = json_of(figures.max_ulp);
  json["mean_abs"] = json_of(figures.mean_abs);
  json["rmse"] = json_of(figures.rmse);
  json["rel_l2"] = json_of(figures.rel_l2);
  json["cosine"] = json_of(figures.cosine);
  json["passing_atol"] = json_of(figures.passing_atol);
}

Json tensor_json(const TensorReport& tensor) {
  constexpr const char* kStatuses[] = {"close", "different", "shape", "only_actual", "only_expected"};
  Json json;
  json["name"] = tensor.name;
  json["status"] = kStatuses[static_cast<int>(tensor.status)];
  json["ok"] = tensor.ok;
  json["actual"] = side_json(tensor.actual);
  json["expected"] = side_json(tensor.expected);
  add_criterion(json, tensor);
  json["warnings"] = Json::array();
  for (const Caveat& caveat : tensor.caveats) {
    if (caveat.is_warning) json["warnings"].push_back(caveat.text);
  }
  // A count of 0 where nothing was compared would read as agreement.
  const auto count = [&](int64_t value) { return was_compared(tensor) ? Json(value) : Json(); };
  json["elements"] = count(tensor.elements);
  json["mismatches"] = count(tensor.mismatches);
  json["nonfinite_mismatches"] = count(tensor.nonfinite_mismatches);
  add_figures(json, tensor.figures);
  json["first"] = elements_json(tensor.first);
  json["worst"] = elements_json(tensor.diagnosis.worst);
  json["patterns"] = Json::array();
  for (const Pattern& pattern : tensor.diagnosis.patterns) json["patterns"].push_back(pattern_json(pattern));
  add_judgement(json, tensor);
  json["partner"] = text_json(tensor.partner);
  json["layout"] = text_json(tensor.layout);
  json["departure"] = text_json(tensor.departure);
  json["fault"] = text_json(tensor.fault);
  return json;
}

}  // namespace

Json json_of(const std::optional<Number>& number) {
  if (!number) return nullptr;
  return std::visit(
      []<class T>(T value) -> Json {
        if constexpr (std::is_integral_v<T>) {
          return value;
        } else if constexpr (std::is_floating_point_v<T>) {
          return real_json(value);
        } else {
          return {{"real", real_json(value.real())}, {"imag", real_json(value.imag())}};
        }
      },
      *number);
}

Json json_of(const Dims& dims) { return Json::array_t(dims.begin(), dims.end()); }

std::string dump(const Json& json) { return json.dump(-1, ' ', true, Json::error_handler_t::replace); }

}  // namespace render

std::string render_json(const Report& report) {
  render::Json head;
  head["schema"] = render::kJsonSchema;
  head["ok"] = report.ok;
  head["first_jump"] = report.first_jump ? render::Json(*report.first_jump) : render::Json();
  head["passed_over"] = report.passed_over;
  head["skipped"] = report.skipped;
  head["hints"] = report.first_jump_hints;
  for (const std::string& hint : report.hints) head["hints"].push_back(hint);
  head["caveats"] = render::caveats_json(report.caveats);
  constexpr const char* kOrders[] = {"execution", "blocks", "none"};
  head["order"] = kOrders[static_cast<int>(report.order)];
  head["rules"] = render::rules_json(report.rules);
  head["settings"] = render::settings_json(report.settings);
  return render::dump_with_tensors(head, report.tensors, render::tensor_json);
}

}  // namespace tolera
