#include "render/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/advice.h"
#include "core/dtypes.h"
#include "core/text.h"
#include "render/terminal.h"

namespace tolera::render {
namespace {

using Status = TensorReport::Status;

template <class Describe>
std::string both_sides(const TensorReport& tensor, Describe describe) {
  const std::string actual = tensor.actual ? describe(*tensor.actual) : "";
  const std::string expected = tensor.expected ? describe(*tensor.expected) : "";
  if (actual.empty() || expected.empty()) return actual + expected;
  return actual == expected ? actual : actual + " vs " + expected;
}

// Never rounds some to none or most to all.
std::string percent_text(int64_t part, int64_t whole) {
  const double percent = 100.0 * static_cast<double>(part) / static_cast<double>(whole);
  if (percent < 0.01) return "<0.01%";
  if (percent > 99.9 && part < whole) return ">99.9%";
  return fmt::format("{:.{}g}%", percent, percent < 10 ? 2 : 3);
}

std::string_view form(int64_t count, std::string_view one, std::string_view many) { return count == 1 ? one : many; }

// What was not checked comes first, since it is most of the model.
std::string few_partners_text(const Report& report, int64_t pairs, int64_t failed, const Caveat& caveat) {
  const int64_t all = pairs + std::ranges::count(report.tensors, Status::kOnlyExpected, &TensorReport::status);
  std::string verdict = failed > 0 ? "the paired tensor differs" : "the paired tensor agrees";
  if (pairs > 1) {
    verdict = failed > 0
                  ? fmt::format("{} of the paired tensors {}", count_text(failed), form(failed, "differs", "differ"))
                  : "the paired tensors agree";
  }
  return fmt::format("only {} of {} {} a partner, so {}; {}", count_text(pairs), count_text(all, "tensor"),
                     form(pairs, "has", "have"), caveat.text, verdict);
}

}  // namespace

std::string count_text(int64_t count) {
  return count < 1000 ? fmt::to_string(count) : fmt::format("{},{:03}", count_text(count / 1000), count % 1000);
}

std::string count_text(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, form(count, "", "s"));
}

std::string figure_text(const std::optional<Number>& figure) {
  if (!figure) return "-";
  const double* real = std::get_if<double>(&*figure);
  return real && !std::isnan(*real) ? fmt::format("{:.3g}", *real) : to_string(*figure);
}

std::string figure_text(const std::optional<Maximum>& figure) { return figure ? figure_text(figure->value) : "-"; }

std::string value_text(const Number& value, DType dtype) {
  if (is_integral(dtype) || real_dtype(dtype) == DType::kF64) return to_string(value);
  const auto narrow = [](double own) { return static_cast<float>(std::isnan(own) ? std::fabs(own) : own); };
  if (const auto* complex = std::get_if<std::complex<double>>(&value)) {
    return fmt::format("{}{:+}j", narrow(complex->real()), narrow(complex->imag()));
  }
  const double* real = std::get_if<double>(&value);
  return real ? fmt::format("{}", narrow(*real)) : to_string(value);
}

std::string name_text(std::string_view name) { return name.empty() ? "(unnamed)" : printable(name); }

std::string some_of(const std::vector<std::string>& names) {
  constexpr size_t kShown = 3;
  std::string text;
  for (size_t i = 0; i < std::min(names.size(), kShown); ++i) text += (i == 0 ? "" : ", ") + name_text(names[i]);
  return names.size() > kShown ? fmt::format("{} and {} more", text, count_text(names.size() - kShown)) : text;
}

bool was_compared(const TensorReport& tensor) {
  if (tensor.fault && !(tensor.actual && tensor.actual->nan)) return false;
  return tensor.status == Status::kClose || tensor.status == Status::kDifferent;
}

std::string dtype_text(const TensorReport& tensor) {
  return both_sides(
      tensor, [](const TensorReport::Side& side) { return side.encoding.value_or(std::string(name_of(side.dtype))); });
}

std::string shape_text(const TensorReport& tensor) {
  return both_sides(tensor, [](const TensorReport::Side& side) { return to_string(side.shape); });
}

std::string mismatch_text(const TensorReport& tensor) {
  if (tensor.fault && !was_compared(tensor)) return "faulty parts";
  if (tensor.status == Status::kShape) return "shapes differ";
  if (tensor.status == Status::kOnlyActual) return "only in actual";
  if (tensor.status == Status::kOnlyExpected) return "only in expected";
  if (tensor.departure) return "wrong name or layout";
  if (tensor.mismatches == 0) return "0";
  return fmt::format("{} ({})", count_text(tensor.mismatches), percent_text(tensor.mismatches, tensor.elements));
}

std::string criterion_text(const TensorReport& tensor) {
  const Criterion& criterion = tensor.criterion;
  const std::string nan = criterion.equal_nan ? ", NaN equals NaN" : "";
  if (criterion.kind == Criterion::Kind::kLogits) return "as distributions" + nan;
  if (criterion.kind == Criterion::Kind::kEncoding) return "by the noise of the encoding" + nan;
  if (criterion.kind == Criterion::Kind::kRelL2)
    return fmt::format("rel L2 at most {}{}", tensor.gates.front().limit, nan);
  if (criterion.kind == Criterion::Kind::kNoise) {
    if (tensor.noise && tensor.noise->baseline_rel_l2) return "by the baseline's noise" + nan;
    return fmt::format("by the noise of {}{}", tensor.noise ? tensor.noise->precision : tensor.actual->dtype, nan);
  }
  if (criterion.kind == Criterion::Kind::kUlp) return fmt::format("within {} ulp{}", criterion.max_ulp, nan);
  if (criterion.kind == Criterion::Kind::kRounded) return "correctly rounded" + nan;
  if (criterion.rtol == 0 && criterion.atol == 0) return "exact" + nan;
  return fmt::format("rtol {}, atol {}{}", criterion.rtol, criterion.atol, nan);
}

std::string passed_over_text(const std::vector<std::string>& files) {
  return fmt::format("passed over {}: {}", count_text(std::ssize(files), "file"), some_of(files));
}

std::optional<std::string> shared_criterion(const Report& report) {
  std::optional<std::string> shared;
  for (const TensorReport& tensor : report.tensors) {
    if (!was_compared(tensor)) continue;
    std::string text = criterion_text(tensor);
    if (shared && *shared != text) return std::nullopt;
    shared = std::move(text);
  }
  return shared;
}

std::string verdict_text(const Report& report) {
  const int64_t settings = std::ssize(report.settings);
  const std::string of_settings =
      fmt::format("{} {}", count_text(settings, "setting"), form(settings, "differs", "differ"));
  if (report.tensors.empty())
    return (settings > 0 ? of_settings : "the chosen settings agree") + "; no tensor was chosen";
  int64_t pairs = 0, failed = 0, excused = 0;
  for (const TensorReport& tensor : report.tensors) {
    if (!tensor.actual || !tensor.expected) continue;
    ++pairs;
    failed += tensor.ok ? 0 : 1;
    excused += tensor.ok ? tensor.mismatches : 0;
  }
  const int64_t unpaired = std::ssize(report.tensors) - pairs;
  const auto one_sided = [&](std::string_view noun) {
    return fmt::format("{} {} on one side only", count_text(unpaired, noun), form(unpaired, "is", "are"));
  };
  const bool all_ok = std::all_of(report.tensors.begin(), report.tensors.end(), [](const auto& own) { return own.ok; });
  const bool fails_only_for_missing = !all_ok && failed == 0;
  const auto few_partners = std::ranges::find(report.caveats, "few_partners", &Caveat::kind);
  const bool has_few_partners = few_partners != report.caveats.end() && !fails_only_for_missing;
  std::string text;
  if (has_few_partners) {
    text = few_partners_text(report, pairs, failed, *few_partners);
  } else if (fails_only_for_missing) {
    text = fmt::format("{}; the other {}", one_sided("tensor"), pairs == 1 ? "agrees" : count_text(pairs) + " agree");
  } else if (pairs == 1) {
    text = failed ? "the tensors differ" : "the tensors agree";
  } else if (failed) {
    text =
        fmt::format("{} of {} {}", count_text(failed), count_text(pairs, "tensor"), form(failed, "differs", "differ"));
  } else {
    text = fmt::format("{} tensors agree", pairs == 2 ? "both" : "all " + count_text(pairs));
  }
  if (const auto criterion = shared_criterion(report)) text += fmt::format(" ({})", *criterion);
  if (excused) text += fmt::format(", with {} allowed", count_text(excused, "outlier"));
  if (unpaired && !fails_only_for_missing && !has_few_partners) text += "; " + one_sided("other");
  if (settings > 0) text += (all_ok ? ", but " : "; ") + of_settings;
  const auto incomplete = std::ranges::find(report.caveats, "incomplete", &Caveat::kind);
  if (incomplete != report.caveats.end()) return fmt::format("{}; {}", incomplete->text, text);
  if (!all_ok || settings > 0 || report.caveats.empty() || (has_few_partners && report.ok)) return text;
  text += fmt::format(", but with {}", count_text(std::ssize(report.caveats), "caveat"));
  return report.ok ? text : fmt::format("{}, which {} does not allow", text, advice::flag("--strict"));
}

}  // namespace tolera::render
