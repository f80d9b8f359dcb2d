// A report for a terminal or a log.
#include <fmt/format.h>

#include <algorithm>

#include "render/character_map.h"
#include "render/explanation.h"
#include "render/terminal.h"
#include "tolera/render.h"

namespace tolera {
namespace render {
namespace {

using Status = TensorReport::Status;
using Tensors = std::vector<const TensorReport*>;

// What is shown unless the style asks for all.
constexpr size_t kFailingRows = 100;
constexpr size_t kUnpairedRows = 20;
constexpr size_t kPassingRows = 12;
constexpr size_t kFoldedPassingRows = 3;
constexpr size_t kExplanations = 25;
constexpr size_t kElements = 5;

constexpr int kScreenLines = 50;

template <class Predicate>
Tensors select(const Report& report, Predicate wanted) {
  Tensors tensors;
  for (const TensorReport& tensor : report.tensors) {
    if (wanted(tensor)) tensors.push_back(&tensor);
  }
  return tensors;
}

class TextReport {
 public:
  TextReport(const Report& report, const TextStyle& style)
      : report_(report),
        all_(style.all),
        paint_{style.color},
        criteria_vary_(!shared_criterion(report) &&
                       std::any_of(report.tensors.begin(), report.tensors.end(), was_compared)),
        failing_(select(report, [](const TensorReport& t) { return !t.ok && t.actual && t.expected; })) {}

  std::string render() {
    write_verdict();
    write_table();
    write_remarks();
    write_explanations();
    if (std::count(text_.begin(), text_.end(), '\n') > kScreenLines) {  // the top has scrolled away
      write_remarks();
      text_ += '\n';
      write_verdict();
    }
    return std::move(text_);
  }

 private:
  size_t shown(const Tensors& tensors, size_t limit) const {
    return all_ ? tensors.size() : std::min(tensors.size(), limit);
  }

  void write_verdict() {
    text_ += report_.ok ? paint_(Ink::kGood, "PASS") : paint_(Ink::kBad, "FAIL");
    text_ += fmt::format("  {}\n", paint_(Ink::kBold, verdict_text(report_)));
  }

  std::vector<Table::Cell> row_of(const TensorReport& tensor) const {
    const bool paired = tensor.actual && tensor.expected;
    std::vector<Table::Cell> row{{!tensor.ok ? "FAIL"
                                  : paired   ? "ok"
                                             : "-",
                                  tensor.ok ? Ink::kGood : Ink::kBad},
                                 {name_text(tensor.name), tensor.ok ? Ink::kPlain : Ink::kBold},
                                 {dtype_text(tensor)},
                                 {shape_text(tensor)},
                                 {mismatch_text(tensor)}};
    if (!was_compared(tensor)) return row;
    row.push_back({figure_text(tensor.figures.max_abs)});
    row.push_back({figure_text(tensor.figures.max_rel)});
    row.push_back({figure_text(tensor.figures.rel_l2)});
    if (criteria_vary_) row.push_back({criterion_text(tensor.criterion), Ink::kDim});
    return row;
  }

  void add_rows(Table& table, const Tensors& tensors, size_t limit, std::string_view rest) const {
    const size_t count = shown(tensors, limit);
    for (size_t i = 0; i < count; ++i) table.add(row_of(*tensors[i]));
    if (count == tensors.size()) return;
    table.add({{}, {fmt::format("... and {} more {}", count_text(tensors.size() - count), rest), Ink::kDim}});
  }

  void write_table() {
    constexpr auto kRight = Table::Align::kRight;
    std::vector<Table::Column> columns{{},
                                       {"tensor"},
                                       {"dtype"},
                                       {"shape"},
                                       {"mismatches", kRight},
                                       {"max abs", kRight},
                                       {"max rel", kRight},
                                       {"rel L2", kRight}};
    if (criteria_vary_) columns.push_back({"criterion"});
    Table table(std::move(columns));
    const auto with = [&](Status status) {
      return select(report_, [&](const TensorReport& tensor) { return tensor.status == status; });
    };
    add_rows(table, failing_, kFailingRows, "that differ");
    add_rows(table, with(Status::kOnlyActual), kUnpairedRows, "only in actual");
    add_rows(table, with(Status::kOnlyExpected), kUnpairedRows, "only in expected");
    Tensors passing = with(Status::kClose);
    const bool fold = !all_ && passing.size() > kPassingRows;
    if (fold) {
      std::stable_sort(passing.begin(), passing.end(), [](const TensorReport* a, const TensorReport* b) {
        return a->figures.rel_l2 > b->figures.rel_l2;
      });
    }
    add_rows(table, passing, fold ? kFoldedPassingRows : kPassingRows, "that agree, none with a larger rel L2");

    text_ += '\n';
    for (const std::string& line : table.lines(paint_)) text_ += line + '\n';
  }

  void write_remarks() {
    const std::vector<Remark> remarks = remarks_on(report_);
    if (!remarks.empty()) text_ += '\n';
    for (const Remark& remark : remarks) {
      text_ += fmt::format("{} {}\n", paint_(Ink::kWarning, remark.label + ':'), remark.text);
    }
  }

  void write_explanations() {
    const size_t count = shown(failing_, kExplanations);
    int64_t unexplained = 0;
    for (size_t i = 0; i < failing_.size(); ++i) {
      if (i < count || failing_[i]->name == report_.first_jump) {
        write_explanation(*failing_[i]);
      } else {
        ++unexplained;
      }
    }
    if (unexplained == 0) return;
    const std::string rest = count_text(unexplained, "more failure");
    text_ += fmt::format("\n{}\n", paint_(Ink::kDim, fmt::format("... and {}, which --all explains", rest)));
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
  bool criteria_vary_;
  Tensors failing_;
  std::string text_;
};

}  // namespace
}  // namespace render

std::string render_text(const Report& report, const TextStyle& style) {
  return render::TextReport(report, style).render();
}

}  // namespace tolera
