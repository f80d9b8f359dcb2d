// The only file that sees RapidCheck, whose headers are slow to compile.
#include <gtest/gtest.h>
#include <rapidcheck/Check.h>
#include <rapidcheck/Gen.h>
#include <rapidcheck/detail/TestListenerAdapter.h>
#include <rapidcheck/gen/Arbitrary.h>
#include <rapidcheck/gen/Numeric.h>
#include <rapidcheck/gen/Transform.h>

#include <algorithm>
#include <cstdlib>

#include "support/random.h"

namespace tolera::test {
namespace {

// Each test has its own cases, whichever tests run before it.
uint64_t seed_of_current_test() {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const char* const chosen = std::getenv("TOLERA_TEST_SEED");
  return std::hash<std::string>()(std::string(test.test_suite_name()) + test.name() + (chosen ? chosen : ""));
}

}  // namespace

int cases_to_run(int cases) {
  const char* const percent = std::getenv("TOLERA_TEST_PERCENT");
  return percent == nullptr ? cases : std::max(1, cases * std::stoi(percent) / 100);
}

int64_t Random::ask_rapidcheck(int64_t low, int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

void for_all(int cases, const std::function<void(Random&)>& property) {
  const auto one_case = [&] {
    Random random(*rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint64_t>())));
    random.shrinks_ = true;
    property(random);
  };
  rc::detail::TestParams params;
  params.seed = seed_of_current_test();
  params.maxSuccess = cases_to_run(cases);
  rc::detail::TestListenerAdapter silent;
  const auto result = rc::detail::checkTestable(one_case, rc::detail::TestMetadata(), params, silent,
                                                std::unordered_map<std::string, rc::detail::Reproduce>());
  if (result.is<rc::detail::SuccessResult>()) return;
  rc::detail::FailureResult failure;
  ADD_FAILURE() << (result.match(failure) ? failure.description : "RapidCheck gave up");
}

}  // namespace tolera::test
