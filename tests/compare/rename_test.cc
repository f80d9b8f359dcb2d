#include <gmock/gmock.h>

#include <regex>

#include "compare/pairing/names.h"
#include "support/errors.h"

namespace tolera {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

std::string renamed(const std::string& rule, const std::string& name) { return Renamer({rule})({name}).key; }

TEST(Rename, AgreesWithTheStandardLibrary) {
  const char* patterns[] = {
      R"(^m\.)",    R"((\d+))",  "x*",        "",     "$",  R"(\b)", R"((a)|(b))", R"((\w)\1)",
      R"(\.(?=w))", R"(l(?!a))", "[^.]+$",    "a|ab", ".*", ".*?",   R"((x)?\d)",  R"([[:alpha:]]{2,3})",
      R"(\_)",      R"(\u0061)", R"([\w-]+)", "é",    "."};
  const char* replacements[] = {"", "<$&>", "$&1", "$$1", "$$&", "a\\b"};
  const char* names[] = {"m.m.layer.10.w", "aab_ll-2", "", "café\n", "ab\rx"};
  for (const std::string pattern : patterns) {
    for (const char* replacement : replacements) {
      for (const char* name : names) {
        EXPECT_EQ(renamed(pattern + "=" + replacement, name),
                  std::regex_replace(name, std::regex(pattern), replacement))
            << pattern << "=" << replacement << " on " << name;
      }
    }
  }
}

TEST(Rename, TakesGroupsAndLookbehind) {
  EXPECT_EQ(renamed(R"((\w+)\.(\w+)=\2.\1)", "a.b"), "b.a");
  EXPECT_EQ(renamed(R"((\w+)\.(\w+)=$2_x$1y)", "a.b"), "b_xay");
  EXPECT_EQ(renamed("(a)|(b)=<$2$1>", "abc"), "<a><b>c");
  EXPECT_EQ(renamed(R"((?<=ln\.)gamma=weight)", "gamma.ln.gamma"), "gamma.ln.weight");
}

TEST(Rename, RefusesAGroupThatDoesNotExist) {
  for (const char* rule : {"(a)=$2", R"(a=\1)", "a=$x", "a=$", "a=$`"}) {
    EXPECT_THAT(test::error_of([&] { renamed(rule, "a"); }), HasSubstr("group that does not exist")) << rule;
  }
}

TEST(Rename, RefusesWhatTakesTooManySteps) {
  std::string name(61, 'a');
  name.back() = 'b';
  const std::string error = test::error_of([&] { renamed(R"(^(a+)+\1$=x)", name); });
  EXPECT_THAT(error, AllOf(HasSubstr(R"(--rename '^(a+)+\1$=x')"), HasSubstr("aaab"), HasSubstr("limit of 10000000")));
}

TEST(NameFilter, KnowsWhatMayLieBelowAPrefix) {
  const auto wants = [](const char* glob, const char* prefix) {
    return NameFilter({.only = {glob}}).wants_prefix(prefix);
  };
  for (const char* glob : {"model.*", "model.fc.weight", "*.weight", "m?del.[a-z]*", "[lm]od*"}) {
    EXPECT_TRUE(wants(glob, "model.")) << glob;
  }
  for (const char* glob : {"state_dict.*", "model", "models.*", "[a-l]*"}) EXPECT_FALSE(wants(glob, "model.")) << glob;
  EXPECT_TRUE(NameFilter({.rename = {R"(^model\.=net.)"}, .only = {"net.*"}}).wants_prefix("model."));
}

}  // namespace
}  // namespace tolera
