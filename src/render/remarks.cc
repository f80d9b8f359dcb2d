#include "render/remarks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/dtypes.h"
#include "core/words.h"
#include "render/templates.h"
#include "render/terminal.h"

namespace tolera::render {
namespace {

constexpr size_t kShownOfOneKind = 4;
constexpr size_t kShownSettings = 10;

std::vector<Remark> shortened(std::vector<Remark> remarks, bool all, size_t most = kShownOfOneKind) {
  if (all || remarks.size() <= most) return remarks;
  const size_t rest = remarks.size() - (most - 1);
  remarks.resize(most);
  remarks.back().text = fmt::format("... and {} more", count_text(static_cast<int64_t>(rest)));
  return remarks;
}

std::string prefix_for(std::string_view name) { return name.empty() ? "" : name_text(name) + ": "; }

std::vector<Remark> setting_remarks(const Report& report) {
  const auto shown = [](const std::string& json) { return json == "null" ? "not set" : printable(json); };
  std::vector<Remark> remarks;
  remarks.reserve(report.settings.size());
  for (const auto& [name, actual, expected] : report.settings) {
    const std::string values = actual == expected
                                   ? shown(actual) + " on both sides, with other contents"
                                   : fmt::format("{} in actual, but {} in expected", shown(actual), shown(expected));
    remarks.push_back({"setting", fmt::format("{} is {}", name_text(name), values)});
  }
  return remarks;
}

std::vector<Remark> logit_remarks(const Report& report) {
  std::vector<Remark> remarks;
  for (const TensorReport& tensor : report.tensors) {
    if (!tensor.logits) continue;
    const LogitFigures& own = *tensor.logits;
    const std::string divergence =
        std::isnan(own.mean_kl) ? "no KL divergence because of NaN or Inf"
                                : fmt::format("mean KL divergence {:.3g}, largest {:.3g}", own.mean_kl, own.max_kl);
    const std::string whose = report.tensors.size() == 1 ? "" : fmt::format(" of '{}'", name_text(tensor.name));
    remarks.push_back(
        {"logits", fmt::format("{}, same top entry in {:.4g}% of the rows{}", divergence, 100 * own.top1, whose)});
  }
  return remarks;
}

std::string share_text(double share) {
  if (share < 1e-4) return fmt::format("{:.0e} of the values", share);
  return share < 0.095 ? fmt::format("{:.1g}%", 100 * share) : fmt::format("{:.0f}%", 100 * share);
}

std::vector<Remark> floor_remark(const Report& report) {
  std::vector<const TensorReport*> judged;
  for (const TensorReport& tensor : report.tensors) {
    const bool differs = tensor.figures.rel_l2 > 0;
    if (tensor.noise && tensor.noise->floor > 0 && differs) judged.push_back(&tensor);
  }
  if (judged.empty()) return {};
  std::stable_sort(judged.begin(), judged.end(), [](auto* a, auto* b) { return a->noise->floor < b->noise->floor; });
  const NoiseFigures& typical = *judged[judged.size() / 2]->noise;
  const TensorReport& blindest = *judged.back();
  std::string text = fmt::format("an error under about {} would not show", share_text(typical.floor));
  if (blindest.noise->floor > 2 * typical.floor) {
    text += fmt::format(" ({} in {})", share_text(blindest.noise->floor), name_text(blindest.name));
  }
  const DType precision = real_dtype(typical.precision);
  if (precision != DType::kF64 && !is_checkpoint(report))
    text += fmt::format("; to find smaller errors, run in {}", precision == DType::kF32 ? "f64" : "f32");
  return {{"floor", text}};
}

// What the limit on the whole tensor leaves for a fault, beside the noise.
std::vector<Remark> encoding_floor_remark(const Report& report) {
  std::vector<double> floors;
  for (const TensorReport& tensor : report.tensors) {
    if (tensor.criterion.kind != Criterion::Kind::kEncoding || !tensor.ok || tensor.gates.empty()) continue;
    const Gate& gate = tensor.gates.front();
    if (gate.limit == 1 || gate.value == 0) continue;
    floors.push_back(tensor.figures.rel_l2.value_or(0) * std::sqrt(std::pow(gate.limit / gate.value, 2) - 1));
  }
  if (floors.empty()) return {};
  std::sort(floors.begin(), floors.end());
  const double typical = floors[floors.size() / 2];
  std::string text =
      fmt::format("in the quantised tensors, an error under about {} would not show", share_text(typical));
  if (floors.back() > 2 * typical) text += fmt::format(" (up to {})", share_text(floors.back()));
  return {{"floor", text}};
}

std::vector<Remark> baseline_remark(const Report& report) {
  std::vector<std::pair<double, std::string_view>> errors;
  for (const TensorReport& tensor : report.tensors) {
    if (tensor.noise && tensor.noise->baseline_rel_l2) errors.emplace_back(*tensor.noise->baseline_rel_l2, tensor.name);
  }
  if (errors.empty()) return {};
  std::ranges::sort(errors);
  std::string text = fmt::format("its own rel L2 is {:.3g}", errors[(errors.size() - 1) / 2].first);
  if (errors.size() > 1) {
    text +=
        fmt::format(" in the median tensor, and {:.3g} in {}", errors.back().first, name_text(errors.back().second));
  }
  return {{"baseline", text}};
}

// What the verdict has allowed for in a calibrated model.
constexpr std::pair<std::string_view, std::string_view> kAllowances[] = {
    {"rescaled", "factors for each channel that a neighbouring norm or layer undoes, as after AWQ or SmoothQuant"},
    {"moved",
     "values that were not rounded to their nearest levels, as after GPTQ or clipping, so it has wider limits"}};

std::vector<Remark> calibration_remarks(const Report& report) {
  std::vector<Remark> remarks;
  for (const auto& allowance : kAllowances) {
    const int64_t count = std::ranges::count_if(report.tensors, [&](const TensorReport& tensor) {
      return std::ranges::count(tensor.caveats, allowance.first, &Caveat::kind) > 0;
    });
    if (count == 0) continue;
    remarks.push_back(
        {"calibrated", fmt::format("in {}, the verdict allows for {}", count_text(count, "tensor"), allowance.second)});
  }
  return remarks;
}

std::vector<Remark> warning_remarks(const Report& report) {
  std::map<std::string, std::vector<std::string>> names_by_text;
  for (const TensorReport& tensor : report.tensors) {
    // Any other caveat says the same, and more.
    if (tensor.caveats.size() == 1 && tensor.caveats[0].is_warning && !is_on_calibration(tensor.caveats[0])) {
      names_by_text[tensor.caveats[0].text].push_back(tensor.name);
    }
  }
  std::vector<Remark> remarks;
  remarks.reserve(names_by_text.size());
  for (const auto& [text, names] : names_by_text) {
    remarks.push_back({"warning", text + (report.tensors.size() == 1 ? "" : " in " + some_of(names))});
  }
  return remarks;
}

std::vector<Remark> notes_on(const Report& report) {
  int64_t masked_tensors = 0;
  int64_t masked = 0;
  for (const TensorReport& tensor : report.tensors) {
    masked_tensors += tensor.masked ? 1 : 0;
    masked += tensor.masked.value_or(0);
  }
  std::vector<Remark> notes;
  if (masked_tensors > 0) {
    notes.push_back(
        {"note", fmt::format("the mask fits {} of {}, and leaves out {}", count_text(masked_tensors),
                             count_text(std::ssize(report.tensors), "tensor"), count_text(masked, "position"))});
  }
  if (report.skipped) notes.push_back({"note", count_text(report.skipped, "tensor") + " left out as asked"});
  if (!report.passed_over.empty()) notes.push_back({"note", passed_over_text(report.passed_over)});
  return notes;
}

std::string start_text(const Report& report) {
  const std::string name = name_text(*report.first_jump);
  const int64_t failures = std::ranges::count(report.tensors, false, &TensorReport::ok);
  // One weight does not hand its error on to the next.
  if (is_checkpoint(report)) {
    if (failures == 1) return name + " is the only tensor that fails";
    return fmt::format("{} is one of {} that fail", name, count_text(failures, "tensor"));
  }
  const auto by_noise = [](const TensorReport& tensor) {
    return tensor.criterion.is_by_expected_error() && !tensor.criterion.has_usual_tolerance();
  };
  const char* const what =
      std::ranges::any_of(report.tensors, by_noise) ? "the error first exceeds the noise" : "the error first jumps";
  if (report.order != Order::kBlocks || failures == 1) return fmt::format("{} at {}", what, name);
  const std::string layer = template_of(*report.first_jump).number;
  return fmt::format("{} {}; the order of the tensors there is not known, and the worst is {}", what,
                     layer.empty() ? "outside the numbered layers" : "in layer " + layer, name);
}

}  // namespace

bool is_on_calibration(const Caveat& caveat) { return is_among(caveat.kind, "rescaled moved not_undone"); }

std::vector<Remark> start_remarks(const Report& report) {
  if (!report.first_jump) return {};
  std::vector<Remark> remarks{{"start here", start_text(report)}};
  for (const std::string& hint : report.first_jump_hints) remarks.push_back({"hint", printable(hint)});
  return remarks;
}

std::vector<Remark> caveat_remarks(const Report& report, bool all) {
  std::vector<Remark> remarks;
  remarks.reserve(report.caveats.size());
  for (const Caveat& caveat : report.caveats) {
    remarks.push_back({"caveat", prefix_for(caveat.tensor.value_or("")) + printable(caveat.text)});
  }
  return shortened(std::move(remarks), all);
}

std::vector<Remark> remarks_on(const Report& report, bool all) {
  std::vector<Remark> hints;
  hints.reserve(report.hints.size());
  for (const std::string& hint : report.hints) hints.push_back({"hint", printable(hint)});
  std::vector<Remark> caveats = caveat_remarks(report, true);
  // The verdict starts with this one.
  const auto incomplete = std::ranges::find(report.caveats, "incomplete", &Caveat::kind);
  if (incomplete != report.caveats.end()) caveats.erase(caveats.begin() + (incomplete - report.caveats.begin()));
  std::vector<Remark> remarks;
  for (const std::vector<Remark>& group :
       {shortened(setting_remarks(report), all, kShownSettings), shortened(logit_remarks(report), all),
        baseline_remark(report), calibration_remarks(report), floor_remark(report), encoding_floor_remark(report),
        shortened(caveats, all), warning_remarks(report), shortened(hints, all), notes_on(report)}) {
    remarks.insert(remarks.end(), group.begin(), group.end());
  }
  return remarks;
}

}  // namespace tolera::render
