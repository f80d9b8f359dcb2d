// Reports written by hand. The tests of the command cover real ones, the JSON Schema and the page in a browser.
#include "tolera/render.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "render/terminal.h"

namespace tolera {
namespace {

using render::printable;
using render::Table;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

TensorReport passing(const std::string& name, double rel_l2 = 0) {
  const TensorReport::Side side{DType::kF32, {2, 12}, 0, 0};
  return {.name = name,
          .actual = side,
          .expected = side,
          .criterion = {.rtol = 1e-3},
          .elements = 24,
          .figures = {.rel_l2 = rel_l2}};
}

TensorReport failing(const std::string& name) {
  TensorReport tensor = passing(name, 0.25);
  const Element worst{{1, 11}, 0.0, double{0.1F}};
  tensor.status = TensorReport::Status::kDifferent;
  tensor.ok = false;
  tensor.mismatches = 2;
  tensor.figures.max_abs = Maximum{0.1, worst};
  tensor.figures.passing_atol = 0.09991;
  tensor.diagnosis.worst = {worst};
  tensor.diagnosis.patterns = {{.kind = "constant", .text = "every mismatching value is 0", .value = 0.0}};
  tensor.diagnosis.map = {.rows = 2, .columns = 12, .cells = std::vector<ErrorMap::Cell>(24, {.elements = 1})};
  tensor.diagnosis.map.cells[11].mismatches = tensor.diagnosis.map.cells[23].mismatches = 1;
  return tensor;
}

Report failed(std::vector<TensorReport> tensors) { return {.ok = false, .tensors = std::move(tensors)}; }

TEST(Printable, SpellsOutWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\x1b[2Jb\r\n\x7f"), R"(a\x1b[2Jb\r\n\x7f)");
  EXPECT_EQ(printable(std::string("a\0b", 3)), R"(a\x00b)");
  EXPECT_EQ(printable("\u009b \u202e \u202c \u200b"), R"(\x9b \u202e \u202c \u200b)");
}

TEST(Printable, SpellsOutInvalidUtf8AndKeepsWhatFollows) {
  EXPECT_EQ(printable("a\xff.weight"), R"(a\xff.weight)");
  EXPECT_EQ(printable("\xe4\x1b[2J"), R"(\xe4\x1b[2J)");
  EXPECT_EQ(printable("ab\xe4"), R"(ab\xe4)");
  EXPECT_EQ(printable("\xc0\x9b"), R"(\xc0\x9b)");
  EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)");
  for (int byte = 0x80; byte <= 0xff; ++byte) {
    EXPECT_EQ(printable(static_cast<char>(byte) + std::string(".npy")), fmt::format("\\x{:02x}.npy", byte));
  }
}

TEST(Printable, LeavesOrdinaryTextAlone) {
  for (const char* text : {"", "层.权重 é", R"(^module\.="x"\\)"}) EXPECT_EQ(printable(text), text);
}

TEST(Table, AlignsByWidthOnScreen) {
  Table table({{"name"}, {"n", Table::Align::kRight}});
  table.add({{"权重层"}, {"10"}});
  table.add({{"é"}, {"7"}});
  table.add({{std::string(70, 'x')}, {"8"}});
  EXPECT_THAT(table.lines({}),
              ElementsAre("name     n", "权重层  10", "é        7", std::string(70, 'x'), "         8"));
}

TEST(Text, ListsFailuresFirstAndExplainsThem) {
  EXPECT_EQ(render_text(failed({passing("bias"), failing("out")})), R"(FAIL  1 of 2 tensors differs (rtol 0.001, atol 0)

      tensor  dtype  shape    mismatches  max abs  max rel  rel L2
FAIL  out     f32    [2, 12]    2 (8.3%)      0.1        -    0.25
ok    bias    f32    [2, 12]           0        -        -       0

out: 2 of 24 elements differ (rtol 0.001, atol 0)
  pattern  every mismatching value is 0
  worst    index    actual  expected  error
           [1, 11]       0       0.1    0.1
  to pass  needs rtol 0.001, atol 0.1
  where           0         11
           [0, :] ...........#
           [1, :] ...........#
                  # mismatch
)");
}

TEST(Text, FoldsManyPassingTensorsButKeepsTheWorstAndTheirWarnings) {
  Report report;
  for (int i = 0; i < 100; ++i) report.tensors.push_back(passing("t" + std::to_string(i), i == 70 ? 1e-4 : 0));
  report.tensors[50].caveats = {{.kind = "all_zero", .text = "both sides are all zero", .is_warning = true}};
  EXPECT_THAT(render_text(report),
              AllOf(StartsWith("PASS  all 100 tensors agree"), HasSubstr("t70"), HasSubstr("97 more that agree"),
                    HasSubstr("all zero in t50"), Not(HasSubstr("t99"))));
  EXPECT_THAT(render_text(report, {.all = true}), HasSubstr("t99"));
}

TEST(Text, ExplainsTheFirstJumpHoweverLateAndRepeatsTheVerdict) {
  Report report = failed({});
  for (int i = 0; i < 40; ++i) report.tensors.push_back(failing("t" + std::to_string(i)));
  report.first_jump = "t38";
  EXPECT_THAT(render_text(report),
              AllOf(HasSubstr("\nt38: 2 of 24"), Not(HasSubstr("\nt39: ")), HasSubstr("14 more failures"),
                    EndsWith("FAIL  40 of 40 tensors differ (rtol 0.001, atol 0)\n")));
}

TEST(Text, LeadsWithWhatIsMissingWhenNothingElseFails) {
  TensorReport lost = passing("lost");
  lost.status = TensorReport::Status::kOnlyExpected;
  lost.actual.reset();
  lost.ok = false;
  EXPECT_THAT(render_text(failed({passing("a"), passing("b"), lost})),
              StartsWith("FAIL  1 tensor is on one side only; the other 2 agree"));
}

TEST(Text, OffersNoToleranceForNaN) {
  TensorReport tensor = failing("out");
  tensor.nonfinite_mismatches = 1;
  EXPECT_THAT(render_text(failed({tensor})), AllOf(HasSubstr("no tolerance is enough"), Not(HasSubstr("atol 0.1"))));
}

TEST(Text, HasColourOnlyWhenAsked) {
  EXPECT_THAT(render_text(failed({failing("\x1b[31m")})), Not(HasSubstr("\x1b")));
  EXPECT_THAT(render_text(failed({failing("out")}), {.color = true}), StartsWith("\x1b[1;31mFAIL\x1b[0m"));
}

TEST(Json, WritesEveryNumberWithoutLoss) {
  TensorReport tensor = failing("out");
  tensor.first = {
      {{0}, UINT64_MAX, INT64_MIN}, {{1}, double{NAN}, double{-INFINITY}}, {{2}, std::complex(1.5, -2.0), 0.1}};
  EXPECT_THAT(render_json(failed({tensor})),
              AllOf(HasSubstr(R"("actual":18446744073709551615,"expected":-9223372036854775808)"),
                    HasSubstr(R"("actual":"nan","expected":"-inf")"),
                    HasSubstr(R"("actual":{"real":1.5,"imag":-2.0},"expected":0.1)")));
}

TEST(Json, KeepsNamesAsText) {
  EXPECT_THAT(render_json(failed({failing("\"\x1b\u009b\xff")})), HasSubstr(R"("name":"\"\u001b\u009b\ufffd")"));
}

TEST(Html, KeepsNamesOutOfTheMarkup) {
  EXPECT_THAT(
      render_html(failed({failing("</script><img src=x>")}), "<!--title"),
      AllOf(HasSubstr(R"(\u003c/script>\u003cimg src=x>)"), Not(HasSubstr("<img")), Not(HasSubstr("<!--title"))));
}

}  // namespace
}  // namespace tolera
