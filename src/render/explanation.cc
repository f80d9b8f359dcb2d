#include "render/explanation.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/advice.h"
#include "core/dtypes.h"
#include "core/layout.h"
#include "core/number.h"
#include "core/text.h"
#include "render/pair_rules.h"
#include "render/remarks.h"
#include "render/shared_patterns.h"
#include "render/terminal.h"

namespace tolera::render {
namespace {

// In units of the data's root mean square. A larger one would let zeros pass for a third of normal values.
constexpr double kLargestUsefulAtol = 0.5;

// long double holds every 64-bit integer, so that neighbours are 1 apart and not 0.
std::complex<long double> widen(const Number& number) {
  return std::visit([](auto value) { return std::complex<long double>(value); }, number);
}

std::array<std::string, 4> element_row(const Element& element, DType actual_dtype, DType expected_dtype) {
  std::string actual = value_text(element.actual, actual_dtype);
  std::string expected = value_text(element.expected, expected_dtype);
  if (actual == expected) {  // 0.1 in f32 is not 0.1 in f64
    actual = value_text(element.actual, DType::kF64);
    expected = value_text(element.expected, DType::kF64);
  }
  const auto error = static_cast<double>(std::abs(widen(element.actual) - widen(element.expected)));
  return {to_string(element.index), actual, expected, figure_text(Number(error))};
}

// Three digits that are no less than `value`, so that a tolerance copied from the report does pass.
std::string rounded_up(double value) {
  for (double candidate = value;; candidate = std::nextafter(candidate * 1.0005, INFINITY)) {
    std::string text = fmt::format("{:.3g}", candidate);
    double parsed = INFINITY;
    std::from_chars(text.data(), text.data() + text.size(), parsed);
    if (!(parsed < value)) return text;
  }
}

// Beyond a few digits a distance in ulp only says "far".
std::string ulp_text(const Number& ulp) { return figure_text(to_double(ulp) < 1e6 ? ulp : Number(to_double(ulp))); }

std::string figures_text(const Figures& figures) {
  std::vector<std::string> parts;
  if (figures.mean_abs) parts.push_back("mean " + figure_text(*figures.mean_abs));
  if (figures.rmse) parts.push_back("rmse " + figure_text(*figures.rmse));
  if (figures.max_ulp) parts.push_back(fmt::format("up to {} ulp", ulp_text(*figures.max_ulp)));
  if (figures.cosine) parts.push_back(fmt::format("cosine {:.6f}", *figures.cosine));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string nonfinite_text(const TensorReport::Side& side) {
  return fmt::format("{} NaN and {} Inf", count_text(side.nan.value_or(0)), count_text(side.inf.value_or(0)));
}

std::string remedy_text(const TensorReport& tensor) {
  if (tensor.nonfinite_mismatches > 0 && tensor.criterion.kind != Criterion::Kind::kLogits) {
    const bool nan_on_both = tensor.actual->nan > 0 && tensor.actual->nan == tensor.expected->nan;
    const std::string on_nan = fmt::format(" (NaN equals NaN only with {})", advice::flag("--equal-nan"));
    return fmt::format("no tolerance is enough: NaN or Inf is involved at {}{}",
                       count_text(tensor.nonfinite_mismatches, "position"),
                       nan_on_both && !tensor.criterion.equal_nan ? on_nan : "");
  }
  if (!tensor.criterion.is_by_element() && !tensor.criterion.has_usual_tolerance()) return "";
  // No tolerance was exceeded.
  if (tensor.figures.passing_atol <=
          (tensor.criterion.kind == Criterion::Kind::kTolerance ? tensor.criterion.atol : 0) &&
      !tensor.gates.empty()) {
    return "";
  }
  if (tensor.criterion.kind == Criterion::Kind::kUlp && tensor.figures.max_ulp) {
    return fmt::format("needs {} ulp", to_string(*tensor.figures.max_ulp));
  }
  if (!tensor.figures.passing_atol) return "";
  const double atol = *tensor.figures.passing_atol;
  const bool may_be_residue = tensor.criterion.has_usual_tolerance() && atol <= tensor.criterion.atol;
  if (!may_be_residue && atol >= kLargestUsefulAtol * tensor.figures.expected_rms.value_or(INFINITY)) {
    return "no tolerance would help: it would have to be about as large as the data";
  }
  return fmt::format("needs rtol {}, atol {}", tensor.criterion.rtol, rounded_up(atol));
}

std::string mismatch_sentence(const TensorReport& tensor) {
  const bool one = tensor.mismatches == 1;
  const char* verb = one ? "differs" : "differ";
  if (!tensor.criterion.is_by_element() && !tensor.criterion.has_usual_tolerance() &&
      tensor.criterion.kind != Criterion::Kind::kLogits)
    verb = one ? "stands out" : "stand out";
  return fmt::format("{} of {} {}", count_text(tensor.mismatches), count_text(tensor.elements, "element"), verb);
}

std::string partner_text(const TensorReport& tensor) {
  const std::string name = name_text(tensor.partner.value_or(tensor.name));
  return tensor.layout ? fmt::format("{} after {}", name, layout_text(*tensor.layout)) : name;
}

// What has failed, the most telling first.
std::vector<std::string> findings_of(const TensorReport& tensor) {
  std::vector<std::string> findings;
  if (tensor.departure) findings.push_back(printable(*tensor.departure));
  // A single wrong element fails its row or block too, but is best named itself.
  const auto fails_by_element = [](const Gate& gate) { return !gate.ok && gate.name == "element"; };
  const bool is_one_element = tensor.mismatches == 1 && std::ranges::any_of(tensor.gates, fails_by_element);
  for (const Gate& gate : tensor.gates) {
    if (gate.ok || (is_one_element && gate.name == "block")) continue;
    findings.push_back(gate.text);
    // Whatever else fails with the whole tensor follows from that, and would read as a lead of its own.
    if (gate.name == "whole") break;
  }
  if (findings.empty()) return {fmt::format("{} ({})", mismatch_sentence(tensor), criterion_text(tensor))};
  if (tensor.criterion.has_usual_tolerance() && tensor.mismatches > 0 && !tensor.departure) {
    findings.front().insert(0, mismatch_sentence(tensor) + "; ");
  }
  return findings;
}

}  // namespace

Explanation explain(const TensorReport& tensor) {
  const TensorReport::Side& actual = *tensor.actual;
  const TensorReport::Side& expected = *tensor.expected;
  Explanation result;
  if (tensor.fault) return {.headline = printable(*tensor.fault)};
  result.causes = pattern_texts(tensor);
  if (!was_compared(tensor)) {
    result.headline = fmt::format("the shape is {}, but {} was expected", actual.shape, expected.shape);
    if (tensor.departure) result.remarks.push_back({"also", printable(*tensor.departure)});
    if (tensor.partner || tensor.layout) result.remarks.push_back({"partner", partner_text(tensor)});
    return result;
  }
  const std::vector<std::string> findings = findings_of(tensor);
  result.headline = findings.front();
  // Its values agree, and so have nothing to tell.
  if (tensor.departure && tensor.mismatches == 0 && findings.size() == 1) return result;
  const bool diagnosed = !tensor.diagnosis.worst.empty();
  result.elements_label = diagnosed ? "worst" : "first";
  for (const Element& element : diagnosed ? tensor.diagnosis.worst : tensor.first) {
    result.elements.push_back(element_row(element, actual.dtype, expected.dtype));
  }

  const auto remark = [&](const char* label, std::string text) {
    if (!text.empty()) result.remarks.push_back({label, std::move(text)});
  };
  for (size_t i = 1; i < findings.size(); ++i) remark(i == 1 ? "also" : "", findings[i]);
  if (tensor.partner || tensor.layout) remark("partner", partner_text(tensor));
  for (const Caveat& caveat : tensor.caveats) {
    if (!caveat.is_warning || is_on_calibration(caveat)) remark("note", printable(caveat.text));
  }
  remark("error", figures_text(tensor.figures));
  if (actual.nan > 0 || actual.inf > 0 || expected.nan > 0 || expected.inf > 0) {
    remark("special", fmt::format("actual has {}, expected has {}", nonfinite_text(actual), nonfinite_text(expected)));
  }
  if (!tensor.departure) remark("to pass", remedy_text(tensor));
  return result;
}

MapExtent map_extent(const TensorReport& tensor) {
  // The side that kept its layout.
  const bool actual_moved = tensor.layout && tensor.expected->encoding && !tensor.actual->encoding;
  const Dims& shape = actual_moved ? tensor.expected->shape : tensor.actual->shape;
  if (shape.empty()) return {1, 1, {}};
  const Dims row_shape(std::span(shape.begin(), shape.end() - 1));
  return {element_count(row_shape), shape.back(), row_shape};
}

}  // namespace tolera::render
