#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "cases_json.h"
#include "support/hard_pairs.h"
#include "support/random.h"

namespace tolera::test {
namespace {

// A real number, or one such as "1.0-infj".
Value parse(const nlohmann::json& item) {
  if (item.is_boolean()) return item.get<bool>() ? 1 : 0;
  const auto& text = item.get_ref<const std::string&>();
  if (text.find_first_not_of("-0123456789") == std::string::npos) return std::strtold(text.c_str(), nullptr);
  char* rest = nullptr;
  const double real = std::strtod(text.c_str(), &rest);
  return {real, std::strtod(rest, nullptr)};
}

std::vector<Value> parse_all(const nlohmann::json& items) {
  std::vector<Value> values;
  for (const nlohmann::json& item : items) values.push_back(parse(item));
  return values;
}

void bury(const HardCase& own, int64_t length, const std::vector<int64_t>& positions, const BuriedCheck& check) {
  HardCase buried = own;
  Pair& pair = buried.pair;
  pair.actual = Tensor(own.pair.actual.dtype(), {length});
  pair.expected = Tensor(own.pair.expected.dtype(), {length});
  pair.actual.fill(1);
  pair.expected.fill(1);
  for (const int64_t position : positions) {
    for (int64_t i = 0; i < own.pair.actual.count(); ++i) {
      pair.actual.set(position, own.pair.actual.get(i));
      pair.expected.set(position, own.pair.expected.get(i));
      check(buried, position, own.right[i] != Value());
    }
    pair.actual.set(position, 1);
    pair.expected.set(position, 1);
  }
}

}  // namespace

std::vector<HardCase> hard_cases() {
  std::vector<HardCase> cases;
  for (const nlohmann::json& entry : nlohmann::json::parse(kCasesJson)) {
    const auto side = [&](const std::string& name) {
      return Tensor::of(parse_dtype(entry.at("dtype_" + name).get<std::string>()), parse_all(entry.at(name)));
    };
    const Pair pair{side("actual"), side("expected"), entry.at("rtol"), entry.at("atol"), entry.at("equal_nan")};
    cases.push_back({entry.at("id"), entry.at("op"), pair, parse_all(entry.at("right"))});
  }
  return cases;
}

void for_each_buried_case(const BuriedCheck& check) {
  std::vector<int64_t> everywhere(131);
  std::iota(everywhere.begin(), everywhere.end(), 0);
  const std::vector<HardCase> cases = hard_cases();
  const size_t step = std::max(1, 100 / cases_to_run(100));
  for (size_t at = 0; at < cases.size(); at += step) {
    const HardCase& own = cases[at];
    if (own.op == "sqrt") continue;
    bury(own, std::ssize(everywhere), everywhere, check);
    bury(own, 65536 + 67, {0, 2047, 4096, 32767, 65535, 65536, 65536 + 66}, check);
  }
}

}  // namespace tolera::test
