// A report for a terminal or a log.
#include <fmt/format.h>

#include <algorithm>

#include "core/advice.h"
#include "render/character_map.h"
#include "render/explanation.h"
#include "render/pair_rules.h"
#include "render/remarks.h"
#include "render/shared_patterns.h"
#include "render/tables.h"
#include "tolera/render.h"

namespace tolera {
namespace render {
namespace {

using Status = TensorReport::Status;

// What is shown unless the style asks for all.
constexpr size_t kUnpairedRows = 20;
constexpr size_t kPassingRows = 12;
constexpr size_t kFoldedPassingRows = 3;
constexpr size_t kExplanations = 25;
constexpr size_t kElements = 5;
constexpr size_t kScreenLines = 50;
constexpr size_t kPatternLines = 6;
constexpr size_t kFewestToFold = 4;
constexpr size_t kRuleLines = 32;
constexpr size_t kUnpairedRowsBesideRules = 8;

// A model's report, or one with more failures than fit a screen, is a summary.
constexpr size_t kSummaryLines = 80;
constexpr size_t kWorstRows = 5;
constexpr size_t kSummaryUnpairedRows = 2;
constexpr size_t kLeastTemplateLines = 5;

template <class Predicate>
TensorList select(const Report& report, Predicate wanted) {
  TensorList tensors;
  for (const TensorReport& tensor : report.tensors) {
    if (wanted(tensor)) tensors.push_back(&tensor);
  }
  return tensors;
}

std::string remark_lines(const std::vector<Remark>& remarks, Painter paint) {
  std::string text;
  for (const Remark& remark : remarks)
    text += fmt::format("{} {}\n", paint(Ink::kWarning, remark.label + ':'), remark.text);
  return text;
}

size_t line_count(std::string_view text) { return std::count(text.begin(), text.end(), '\n'); }

class TextReport {
 public:
  TextReport(const Report& report, const TextStyle& style)
      : report_(report), all_(style.all), paint_{style.color}, failing_(select(report, [](const TensorReport& t) {
          return !t.ok && t.actual && t.expected;
        })) {}

  std::string render() {
    const bool is_summary = !all_ && !failing_.empty() && (is_model(report_) || failing_.size() > kScreenLines);
    if (is_summary) {
      write_summary();
    } else {
      write_list();
    }
    return std::move(text_);
  }

 private:
  void write_list() {
    const std::string start = remark_lines(start_remarks(report_), paint_);
    const std::string remarks = remark_lines(remarks_on(report_, all_), paint_);
    text_ += verdict_line();
    write_paragraph(start);
    if (!report_.tensors.empty()) write_table();
    write_rules(limit(kRuleLines));
    write_paragraph(remarks);
    const std::vector<SharedPattern> shared = patterns_to_fold();
    write_paragraph(remark_lines(pattern_remarks(shared, limit(kPatternLines)), paint_));
    write_explanations(shared);
    if (line_count(text_) <= kScreenLines) return;
    // The top has scrolled away.
    write_paragraph(remarks + start);
    write_paragraph(verdict_line());
  }

  void write_summary() {
    TensorList worst = failing_;
    std::stable_sort(worst.begin(), worst.end(), is_worse);
    const std::string start = remark_lines(start_remarks(report_), paint_);
    text_ += verdict_line();
    write_paragraph(start);
    const TensorReport* const suspect = suspect_first(worst).front();
    write_explanation(*suspect);
    std::vector<SharedPattern> shared = shared_patterns(report_);
    std::erase_if(shared, [&](const SharedPattern& own) { return own.members == TensorList{suspect}; });
    write_paragraph(remark_lines(pattern_remarks(shared, kPatternLines), paint_));

    TensorTable table(report_, false);
    table.add(worst, kWorstRows, "that differ, none worse");
    table.add(with(Status::kOnlyActual), kSummaryUnpairedRows, "only in actual");
    table.add(with(Status::kOnlyExpected), kSummaryUnpairedRows, "only in expected");
    write_paragraph(table.lines(paint_));

    std::vector<Remark> remarks = remarks_on(report_, false);
    remarks.push_back({"note", advice::for_everything() + " lists and explains every tensor"});
    const std::string ending = remark_lines(remarks, paint_) + start + '\n' + verdict_line();
    const auto lines_used = [&] { return line_count(text_) + line_count(ending) + 2; };
    // The table of templates keeps a few lines, for those that fail.
    const size_t spoken_for = lines_used() + kLeastTemplateLines + 1;
    if (spoken_for + 3 <= kSummaryLines) write_rules(std::min(kRuleLines, kSummaryLines - spoken_for));
    const size_t used = lines_used();
    const TensorList paired = select(report_, [](const TensorReport& t) { return t.actual && t.expected; });
    if (used + 3 <= kSummaryLines) write_paragraph(family_table(paired, kSummaryLines - used, paint_));
    write_paragraph(ending);
  }

  std::string verdict_line() const {
    const std::string word = report_.ok ? paint_(Ink::kGood, "PASS") : paint_(Ink::kBad, "FAIL");
    return fmt::format("{}  {}\n", word, paint_(Ink::kBold, verdict_text(report_)));
  }

  TensorList with(Status status) const {
    return select(report_, [&](const TensorReport& tensor) { return tensor.status == status; });
  }

  TensorList suspect_first(TensorList tensors) const {
    std::stable_partition(tensors.begin(), tensors.end(), [&](auto* t) { return t->name == report_.first_jump; });
    return tensors;
  }

  size_t limit(size_t rows) const { return all_ ? SIZE_MAX : rows; }

  void write_table() {
    const bool has_figures = std::any_of(report_.tensors.begin(), report_.tensors.end(), was_compared);
    TensorTable table(report_, has_figures && !shared_criterion(report_));
    table.add(failing_, SIZE_MAX, "");
    const size_t unpaired_rows = limit(report_.rules.empty() ? kUnpairedRows : kUnpairedRowsBesideRules);
    table.add(with(Status::kOnlyActual), unpaired_rows, "only in actual");
    table.add(with(Status::kOnlyExpected), unpaired_rows, "only in expected");

    TensorList passing = with(Status::kClose);
    const bool fold = passing.size() > limit(kPassingRows);
    if (fold) std::stable_sort(passing.begin(), passing.end(), is_worse);
    table.add(passing, fold ? kFoldedPassingRows : SIZE_MAX, "that agree, none with a larger rel L2");
    write_paragraph(table.lines(paint_));
  }

  void write_rules(size_t most_lines) {
    if (!report_.rules.empty()) write_paragraph(rule_lines(report_, most_lines, paint_));
  }

  // Those that many tensors share, and those of unpaired tensors, which get no explanation.
  std::vector<SharedPattern> patterns_to_fold() const {
    std::vector<SharedPattern> shared = shared_patterns(report_);
    std::erase_if(shared, [&](const SharedPattern& own) {
      const TensorReport& first = *own.members.front();
      if (!first.actual || !first.expected) return false;
      // One wrong value says too little to stand for a tensor's explanation.
      const bool says_little = first.diagnosis.patterns.front().kind == "constant";
      return all_ || says_little || !own.is_alike || own.members.size() < kFewestToFold;
    });
    return shared;
  }

  void write_explanations(const std::vector<SharedPattern>& shared) {
    TensorList ordered = suspect_first(failing_);
    for (const SharedPattern& pattern : std::span(shared).first(std::min(shared.size(), limit(kPatternLines)))) {
      const TensorList& members = pattern.members;
      std::erase_if(ordered, [&](const TensorReport* tensor) {
        return tensor->name != report_.first_jump && std::count(members.begin() + 1, members.end(), tensor) > 0;
      });
    }
    const bool suspect_is_late = !ordered.empty() && std::find(failing_.begin(), failing_.end(), ordered.front()) >=
                                                         failing_.begin() + std::min(failing_.size(), kExplanations);
    const size_t count = std::min(ordered.size(), limit(kExplanations + (suspect_is_late ? 1 : 0)));
    for (size_t i = 0; i < count; ++i) write_explanation(*ordered[i]);
    if (count == failing_.size()) return;
    const std::string rest = count_text(static_cast<int64_t>(failing_.size() - count), "more failure");
    write_paragraph(paint_(Ink::kDim, fmt::format("... and {}, which {} explains", rest, advice::for_everything())) +
                    '\n');
  }

  void write_paragraph(const std::string& lines) {
    if (!lines.empty()) text_ += '\n' + lines;
  }

  void write_paragraph(const std::vector<std::string>& lines) {
    text_ += '\n';
    for (const std::string& line : lines) text_ += line + '\n';
  }

  void write_explanation(const TensorReport& tensor) {
    const Explanation explanation = explain(tensor);
    const std::string name = tensor.name.empty() ? "" : paint_(Ink::kBad, name_text(tensor.name)) + ": ";
    text_ += fmt::format("\n{}{}\n", name, explanation.headline);

    std::vector<std::string> causes;
    for (const std::string& cause : explanation.causes) causes.push_back(paint_(Ink::kBold, cause));
    write_block("pattern", causes);
    if (!explanation.elements.empty()) {
      constexpr auto kRight = Table::Align::kRight;
      Table table({{"index"}, {"actual", kRight}, {"expected", kRight}, {"error", kRight}});
      for (size_t i = 0; i < explanation.elements.size() && (all_ || i < kElements); ++i) {
        const auto& element = explanation.elements[i];
        table.add({{element[0]}, {element[1]}, {element[2]}, {element[3]}});
      }
      write_block(explanation.elements_label, table.lines(paint_));
    }
    for (const Remark& remark : explanation.remarks) write_block(remark.label, {remark.text});
    write_block("where", character_map(tensor, paint_));
  }

  void write_block(std::string_view label, const std::vector<std::string>& lines) {
    for (const std::string& line : lines) {
      text_ += fmt::format("  {}{:{}}{}\n", paint_(Ink::kWarning, label), "", 9 - label.size(), line);
      label = "";
    }
  }

  const Report& report_;
  bool all_;
  Painter paint_;
  TensorList failing_;
  std::string text_;
};

}  // namespace
}  // namespace render

std::string render_text(const Report& report, const TextStyle& style) {
  return render::TextReport(report, style).render();
}

std::string render_caveats(const Report& report) {
  return render::remark_lines(render::caveat_remarks(report, false), {});
}

}  // namespace tolera
