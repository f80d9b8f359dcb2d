#include "compare/run/setting_judge.h"

#include <fmt/format.h>

#include "compare/run/tensor.h"
#include "core/advice.h"
#include "core/dtypes.h"
#include "core/number.h"
#include "core/text.h"
#include "core/words.h"

namespace tolera {
namespace {

constexpr int64_t kMostOfAKind = 10;
// Each row has the names of one function.
constexpr std::string_view kSynonyms[] = {R"("silu" "swish")", R"("gelu_new" "gelu_pytorch_tanh" "gelu_fast")",
                                          R"("longrope" "su")"};

bool are_synonyms(const OtherValue& actual, const OtherValue& expected) {
  return std::ranges::any_of(kSynonyms, [&](std::string_view names) {
    return is_among(actual.json, names) && is_among(expected.json, names);
  });
}

// As two scalar tensors do. A whole number beside a float is a float that was written without a point.
bool scalars_agree(const Scalar& actual, const Scalar& expected, const std::string& name,
                   const CompareOptions& options) {
  if (actual.value == expected.value) return true;
  if (is_integral(actual.dtype) && is_integral(expected.dtype))
    return to_string(actual.value) == to_string(expected.value);
  std::array<std::complex<double>, 2> storage{};
  const auto tensor_of = [&](const Scalar& number, void* memory) {
    const DType dtype = is_integral(number.dtype) ? DType::kF64 : number.dtype;
    store_number(number.value, dtype, memory);
    return source_of(name, View(memory, dtype, {}));
  };
  return compare_tensor(tensor_of(actual, &storage[0]), tensor_of(expected, &storage[1]), options).ok;
}

std::string json_or_null(const OtherValue* value) { return value != nullptr ? value->json : "null"; }

std::optional<Setting> difference_in(const SettingPair& pair, const CompareOptions& for_results) {
  Setting setting{pair.names[0], json_or_null(pair.actual), json_or_null(pair.expected)};
  if (pair.actual == nullptr || pair.expected == nullptr) return setting;
  if (pair.actual->digest == pair.expected->digest || are_synonyms(*pair.actual, *pair.expected)) return std::nullopt;
  const std::vector<Scalar>& numbers = pair.actual->numbers;
  if (numbers.empty() || numbers.size() != pair.expected->numbers.size()) return setting;
  const auto agree = [&](const Scalar& actual, const Scalar& expected) {
    if (pair.may_be_result) return scalars_agree(actual, expected, pair.names[0], for_results);
    // A zero that someone chose is no residue of rounding, so it has no absolute tolerance.
    const bool has_one_zero = (to_double(actual.value) == 0) != (to_double(expected.value) == 0);
    return !has_one_zero && scalars_agree(actual, expected, "", {.equal_nan = true, .diagnose = false});
  };
  const auto [first, second] = std::ranges::mismatch(numbers, pair.expected->numbers, agree);
  if (first == numbers.end()) return std::nullopt;
  if (setting.actual == setting.expected) {  // the lists are too long to be shown
    setting.actual = fmt::format(R"("{} at index {}")", to_string(first->value), first - numbers.begin());
    setting.expected = fmt::format(R"("{} at index {}")", to_string(second->value), first - numbers.begin());
  }
  return setting;
}

// A setting goes by its name with or without its file, and by that of anything that holds it.
std::vector<Name> spellings_of(const std::vector<std::string>& names) {
  std::vector<Name> spellings;
  for (const std::string& name : names) {
    const size_t start_of_key = name.rfind(':') + 1;
    for (size_t end = 1; end <= name.size(); ++end) {
      if (end < name.size() && name[end] != '.' && name[end] != ':') continue;
      spellings.push_back({name.substr(0, end)});
      if (start_of_key > 0 && end > start_of_key) spellings.push_back({name.substr(start_of_key, end - start_of_key)});
    }
  }
  return spellings;
}

}  // namespace

SettingJudge::SettingJudge(const CompareOptions& options, const PairingOptions& pairing)
    : for_results_{.rtol = options.rtol,
                   .atol = options.atol,
                   .rtol_for = options.rtol_for,
                   .atol_for = options.atol_for,
                   .exact = options.exact,
                   .max_ulp = options.max_ulp,
                   .max_rel_l2 = options.max_rel_l2,
                   .equal_nan = true,
                   .diagnose = false},
      pairing_(pairing),
      choice_(pairing) {}

bool SettingJudge::takes(const std::vector<std::string>& names) const {
  return choice_.takes_all() || choice_.takes(spellings_of(names));
}

void SettingJudge::compare(const SettingPair& pair) {
  if (!takes(pair.names)) return;
  std::vector<std::string>& used = outcome_.used_globs;
  for (const std::string& glob : pairing_.only) {
    if (std::ranges::count(used, glob) == 0 && choice_.matches(glob, spellings_of(pair.names))) used.push_back(glob);
  }
  for (const auto* const tolerances : {&for_results_.rtol_for, &for_results_.atol_for}) {
    for (const GlobTolerance& each : *tolerances) {
      const bool is_new = pair.may_be_result && std::ranges::count(used, each.glob) == 0;
      if (is_new && matches_glob(each.glob, {pair.names[0]})) used.push_back(each.glob);
    }
  }
  if (std::optional<Setting> setting = difference_in(pair, for_results_)) add(std::move(*setting));
}

void SettingJudge::note_files(const SettingsFile& actual, const SettingsFile& expected) {
  for (const std::string& path : {actual.path, expected.path}) {
    const auto skips = [&](const std::string& glob) { return choice_.matches(glob, spellings_of({path})); };
    if (std::ranges::none_of(pairing_.skip, skips)) outcome_.compared_files.insert(path);
  }
}

void SettingJudge::compare_ops(std::vector<std::string> names, std::string_view actual, std::string_view expected) {
  const auto value_of = [](std::string_view op, uint64_t digest) {
    std::string json(op);
    std::ranges::replace_if(
        json, [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '?');
    return OtherValue{.json = '"' + json + '"', .digest = digest};
  };
  const OtherValue first = value_of(actual, 0);
  const OtherValue second = value_of(expected, 1);
  compare({std::move(names), &first, &second});
}

void SettingJudge::note_difference(const SettingPair& pair) {
  if (pair.actual->digest == pair.expected->digest || !takes(pair.names)) return;
  const std::string& first = pair.actual->json;
  const std::string& second = pair.expected->json;
  notes_.push_back(
      fmt::format("'{}' was not judged, as it is neither a tensor nor a number: {}", pair.names[0],
                  first == second ? first + " on both sides, with other contents" : first + " against " + second));
}

void SettingJudge::note_lone(const SettingPair& pair) {
  if (pairing_.allow_missing || !takes(pair.names)) return;
  const bool is_in_actual = pair.actual != nullptr;
  notes_.push_back(fmt::format("'{}' was not compared, as only {} has it: {}", pair.names[0],
                               is_in_actual ? "actual" : "expected",
                               (is_in_actual ? pair.actual : pair.expected)->json));
}

void SettingJudge::note_lone_node(const std::string& name, bool is_in_actual) {
  if (pairing_.allow_missing || !takes({name})) return;
  if (first_lone_node_.empty()) first_lone_node_ = name;
  ++lone_nodes_[is_in_actual ? 0 : 1];
}

void SettingJudge::note_other_wiring(const std::string& name) {
  if (pairing_.allow_missing || !takes({name})) return;
  outcome_.caveats.push_back({"other_values",
                              "the graphs have the same nodes, but their order or their inputs' names differ, "
                              "so tolera did not check that each node takes the same weights"});
}

void SettingJudge::note_lone_in_config(const SettingPair& pair) {
  if (takes(pair.names)) lone_in_configs_[pair.actual != nullptr ? 0 : 1].push_back(pair.names[0]);
}

SettingsOutcome SettingJudge::finish() && {
  add_few_caveats("other_values", notes_, "value", outcome_.caveats);
  if (lone_nodes_[0] + lone_nodes_[1] > 0) {
    outcome_.caveats.push_back(
        {"other_values", fmt::format("the graphs are built differently, so their nodes without a partner were not "
                                     "compared: {} in actual and {} in expected, such as '{}'",
                                     lone_nodes_[0], lone_nodes_[1], first_lone_node_)});
  }
  for (const int side : {0, 1}) {
    const std::vector<std::string>& names = lone_in_configs_[side];
    if (names.empty()) continue;
    outcome_.hints.push_back(fmt::format("not compared, as only {} has the setting: '{}'{}",
                                         side == 0 ? "actual" : "expected", names[0],
                                         names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : ""));
  }
  if (!outcome_.settings.empty()) {
    outcome_.hints.push_back(fmt::format("if a setting is meant to differ, leave it out, as with {}",
                                         advice::with_text("--skip", outcome_.settings[0].name)));
  }
  return std::move(outcome_);
}

void add_few_caveats(const char* kind, const std::vector<std::string>& texts, std::string_view noun,
                     std::vector<Caveat>& caveats) {
  const int64_t rest = std::ssize(texts) - kMostOfAKind;
  for (int64_t i = 0; i < std::min(std::ssize(texts), kMostOfAKind); ++i) caveats.push_back({kind, texts[i]});
  if (rest > 0)
    caveats.push_back({kind, fmt::format("the same goes for {} more {}{}", rest, noun, rest == 1 ? "" : "s")});
}

}  // namespace tolera
