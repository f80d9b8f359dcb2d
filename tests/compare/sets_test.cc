// Pairing, scheduling and the report on whole sets.
#include "compare/run/sets.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "compare/pairing/pairing.h"
#include "compare/run/first_jump.h"
#include "cpu/threads.h"
#include "support/errors.h"

namespace tolera {
namespace {

using test::error_of;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Names = std::vector<std::string>;

constexpr float kValues[] = {1, 2, 3, 4, 5, 6};

// A name that ends in .npy or .pt is a file of a folder.
TensorSet set_of(const Names& names) {
  TensorSet set;
  for (const std::string& name : names) {
    set.tensors.push_back(source_of(name, View(kValues)));
    if (name.ends_with(".npy") || name.ends_with(".pt"))
      set.tensors.back().pairing_name = name.substr(0, name.rfind('.'));
  }
  return set;
}

// Each as "name: actual|expected".
Names pairs(const Names& actual, const Names& expected, const PairingOptions& options = {}) {
  const TensorSet a = set_of(actual), e = set_of(expected);
  Names result;
  for (const Pair& pair : pair_tensors(a, e, options).pairs) {
    result.push_back(fmt::format("{}: {}|{}", pair.name, pair.actual ? pair.actual->name : "-",
                                 pair.expected ? pair.expected->name : "-"));
  }
  return result;
}

std::string refusal(const Names& actual, const Names& expected, const PairingOptions& options = {}) {
  return error_of([&] { pairs(actual, expected, options); });
}

Names hints(const Names& actual, const Names& expected, const PairingOptions& options = {}) {
  return pair_tensors(set_of(actual), set_of(expected), options).hints;
}

Names numbered(int count) {
  Names names(count);
  for (int i = 0; i < count; ++i) names[i] = fmt::format("t{}", i);
  return names;
}

TEST(Pairing, FollowsTheOrderOfActual) {
  EXPECT_THAT(pairs({"b", "x", "a"}, {"y", "a", "b"}), ElementsAre("b: b|b", "x: x|-", "a: a|a", "y: -|y"));
}

TEST(Pairing, IgnoresExtensionsButRefusesTwoOfOneStem) {
  EXPECT_THAT(pairs({"d/x.pt"}, {"d/x.npy"}), ElementsAre("d/x.pt: d/x.pt|d/x.npy"));
  EXPECT_THAT(refusal({"x.npy", "x.pt"}, {"x.npy"}), HasSubstr("'x.npy' and 'x.pt'"));
  EXPECT_THAT(pairs({"x.pt", "x.npy"}, {"x.npy"}, {.skip = {"*.pt"}}), ElementsAre("x.npy: x.npy|x.npy"));
}

TEST(Pairing, ANamelessTensorMeetsAnOnlyTensor) {
  EXPECT_THAT(pairs({""}, {""}), ElementsAre(": |"));
  EXPECT_THAT(pairs({""}, {"w"}), ElementsAre("w: |w"));
  EXPECT_THAT(pairs({"v", "w"}, {""}, {.only = {"w"}}), ElementsAre("w: w|"));
  EXPECT_THAT(refusal({""}, {"v", "w"}), HasSubstr("--only"));
  EXPECT_THAT(refusal({""}, {""}, {.only = {"w"}}), HasSubstr("nothing to compare"));
  EXPECT_THAT(refusal({"v"}, {"w"}, {.allow_missing = true}), HasSubstr("actual has 'v', and expected has 'w'"));
}

TEST(Pairing, RenamesBothSidesRuleByRule) {
  EXPECT_THAT(pairs({"m.h.1"}, {"layer1"}, {.rename = {R"(^m\.=)", R"(h\.(\d)=L\1)", R"(layer(\d)=L$1)"}}),
              ElementsAre("L1: m.h.1|layer1"));
  EXPECT_THAT(pairs({"a=1"}, {"b=2"}, {.rename = {R"(a(?=\=)\=1=b=2)"}}), ElementsAre("b=2: a=1|b=2"));
  for (const char* rule : {"_npu$=", R"(_npu\.pt$=.pt)"}) {
    EXPECT_THAT(pairs({"x_npu.pt"}, {"x.npy"}, {.rename = {rule}}), ElementsAre("x.pt: x_npu.pt|x.npy"));
  }
}

TEST(Pairing, RefusesARenameThatMakesTwoNamesOne) {
  EXPECT_THAT(refusal({"a"}, {"a1", "a2"}, {.rename = {R"(\d=)"}}), HasSubstr("'a1' and 'a2' of the expected side"));
}

TEST(Pairing, RenamesLongNamesUpToALimit) {
  const PairingOptions options{.rename = {"^(a|b)*$=x"}};
  EXPECT_EQ(pairs({std::string(2048, 'a')}, {"x"}, options).size(), 1);
  EXPECT_THAT(refusal({std::string(65536, 'a')}, {"x"}, options), HasSubstr("up to 2048 bytes"));
}

TEST(Pairing, AGlobTakesThePartnerAlong) {
  const Names actual{"m.a", "m.b"}, expected{"a", "b"};
  EXPECT_THAT(pairs(actual, expected, {.rename = {"m.="}, .only = {"m.a"}}), ElementsAre("a: m.a|a"));
  EXPECT_THAT(pairs(actual, expected, {.rename = {"m.="}, .skip = {"m.a"}}), ElementsAre("b: m.b|b"));
  EXPECT_THAT(pairs({"x[0]", "y"}, {"x[0]"}, {.only = {"x[0]"}}), ElementsAre("x[0]: x[0]|x[0]"));
  EXPECT_THAT(refusal(expected, expected, {.only = {"a"}, .skip = {"?"}}), HasSubstr("leave no tensor"));
  EXPECT_THAT(hints(expected, expected, {.only = {"a", "typo"}}), ElementsAre("--only 'typo' matches no tensor"));
}

TEST(Pairing, SuggestsARenameOnlyWhereItWorks) {
  EXPECT_THAT(hints({"head", "h.0.w", "h.1.w"}, {"head", "transformer.h.0.w", "transformer.h.1.w"}),
              ElementsAre(R"(--rename '^transformer\.=' would pair 2 more names)"));
  EXPECT_THAT(refusal({"net.a", "net.b"}, {"model.a", "model.b"}), HasSubstr(R"('^model\.=net.')"));
  EXPECT_THAT(refusal({"model.model.a"}, {"model.a"}), HasSubstr(R"('^model\.model\.=model.')"));
  EXPECT_THAT(hints({"l1.w", "l1.b", "l2.b"}, {"l2.w", "l1.b", "l2.b"}), IsEmpty());
  EXPECT_THAT(hints({"a", "b"}, {"a", "c"}), IsEmpty());
}

TEST(Sets, ShapelessDataTakesItsPartnersShape) {
  TensorSet raw = set_of({""});
  raw.tensors[0].shapeless = true;
  raw.tensors[0].open = [](const Dims& shape) { return std::make_unique<ViewReader>(View(kValues, shape)); };
  EXPECT_TRUE(compare_sets(raw, {{source_of("w", View(kValues, {2, 3}))}}, {}).ok);
  EXPECT_THAT(error_of([&] {
                compare_sets({{source_of("w", View(kValues, {2, 2}))}}, raw, {});
              }),
              HasSubstr("holds 6 values of f32, but its partner's shape [2, 2] needs 4"));
}

TEST(Sets, ThrowsTheErrorOfTheFirstListedTensor) {
  cpu::set_thread_count(4);
  TensorSet set = set_of(numbered(400));
  set.tensors[200].shape = {1 << 30};  // large tensors are taken last
  for (int i = 200; i < 400; ++i) {
    set.tensors[i].open = [i](const Dims&) -> std::unique_ptr<TensorReader> {
      throw Error(ErrorKind::kFile, fmt::to_string(i));
    };
  }
  EXPECT_EQ(error_of([&] { compare_sets(set, set, {}); }), "200");
}

TEST(Sets, ReportsProgressAndStopsWhenItThrows) {
  cpu::set_thread_count(4);
  const TensorSet set = set_of(numbered(1000));
  std::pair<int64_t, int64_t> last;
  compare_sets(set, set, {}, {}, [&](int64_t done, int64_t total) { last = {done, total}; });
  EXPECT_THAT(last, ::testing::Pair(6000, 6000));

  int calls = 0;
  const auto cancel = [&](int64_t, int64_t) {
    if (++calls == 10) throw Error(ErrorKind::kCancelled, "stop");
  };
  EXPECT_EQ(error_of([&] { compare_sets(set, set, {}, {}, cancel); }), "stop");
  EXPECT_EQ(calls, 10);
}

struct Layer {
  double rel_l2;
  bool fails = true;
  int64_t nonfinite_mismatches = 0;
};

std::string first_jump(const std::vector<Layer>& layers) {
  std::vector<TensorReport> tensors;
  Sequence::Stack one_by_one;
  for (const Layer& layer : layers) {
    one_by_one.push_back({tensors.size()});
    tensors.push_back({.name = fmt::to_string(tensors.size()),
                       .status = layer.fails ? TensorReport::Status::kDifferent : TensorReport::Status::kClose,
                       .actual = TensorReport::Side{DType::kF32},
                       .expected = TensorReport::Side{DType::kF16},
                       .nonfinite_mismatches = layer.nonfinite_mismatches,
                       .figures = {.rel_l2 = layer.rel_l2}});
  }
  return find_first_jump(tensors, {Order::kExecution, {one_by_one}}).value_or("none");
}

TEST(FirstJump, IsTheFirstSharpRiseAboveRounding) {
  EXPECT_EQ(first_jump({{0.01}, {0.02}, {0.001}, {0.04}, {0.081}, {1}}), "5");
  EXPECT_EQ(first_jump({{0, false}, {0x1p-10}, {0x1p-8}}), "2");
  EXPECT_EQ(first_jump({{0, false}, {0.5, false}, {0.9}}), "2");
  EXPECT_EQ(first_jump({{1}, {1}}), "none");
}

TEST(FirstJump, IsTheFirstNaN) {
  EXPECT_EQ(first_jump({{0.1}, {0, true, 3}, {1}}), "1");
  EXPECT_EQ(first_jump({{0.1, true, 1}, {0.1, true, 3}}), "none");
}

}  // namespace
}  // namespace tolera
