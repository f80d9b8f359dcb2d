#include "render/operators.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "core/fail.h"
#include "ops/registry.h"

namespace tolera::render {
namespace {

using Kind = ops::Param::Kind;

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string chip_names(ops::Chips chips) {
  if (chips == ops::kAllChips) return "every chip";
  constexpr std::pair<ops::Chips, const char*> kNames[] = {{ops::k910, "910"},   {ops::k310P, "310P"},
                                                           {ops::k310B, "310B"}, {ops::kA2, "A2"},
                                                           {ops::kA3, "A3"},     {ops::k950, "950"}};
  std::vector<std::string> names;
  for (const auto& [chip, name] : kNames) {
    if ((chips & chip) != 0) names.emplace_back(name);
  }
  return joined(names, ", ");
}

void add_chip_fact(std::vector<Fact>& facts, const char* label, std::span<const ops::DTypesOnChips> rows,
                   DTypeSet own) {
  std::vector<std::string> parts;
  for (const ops::DTypesOnChips& row : rows) {
    if ((row.dtypes & own).empty()) continue;
    const std::string dtypes = row.dtypes == kAllDTypes ? "everything" : to_string(row.dtypes & own);
    parts.push_back(fmt::format("{} on {}", dtypes, chip_names(row.chips)));
  }
  if (!parts.empty()) facts.push_back({label, joined(parts, "; ")});
}

std::string entry_text(const ops::OpDef& op, const ops::Entry& entry) {
  constexpr std::pair<ops::Quirks, const char*> kNotes[] = {{ops::kInPlace, "in place"},
                                                            {ops::kScalarOther, "the second input is a scalar"},
                                                            {ops::kOneDType, "inputs of one dtype"},
                                                            {ops::kPromotable, "inputs with a common dtype"},
                                                            {ops::kRoundedTolerances, "tolerances rounded to f32"}};
  std::vector<std::string> parts{entry.header.empty() ? fmt::format("called by name")
                                                      : fmt::format("aclnnop/{}", entry.header)};
  for (const auto& [quirk, note] : kNotes) {
    if ((entry.quirks & quirk) != 0) parts.emplace_back(note);
  }
  if ((op.dtypes & entry.dtypes) != op.dtypes) parts.push_back("only " + to_string(op.dtypes & entry.dtypes));
  return joined(parts, "; ");
}

bool answers_to(const ops::OpDef& op, std::string_view name) {
  return std::any_of(op.c_entries.begin(), op.c_entries.end(),
                     [&](const ops::Entry& entry) { return entry.name == name; });
}

}  // namespace

std::string default_of(const ops::Param& param) {
  const double value = param.default_value.value_or(0);
  if (param.kind == Kind::kFlag) return value != 0 ? "true" : "false";
  if (param.kind == Kind::kInts) return "[]";
  return param.kind == Kind::kDType ? "inferred" : fmt::format("{}", value);
}

std::string signature_of(const ops::OpDef& op) {
  std::vector<std::string> parts;
  std::string_view output;
  for (const ops::Param& param : op.params) {
    if (param.kind == Kind::kOutput) {
      output = param.name;
    } else {
      parts.push_back(param.default_value ? fmt::format("{}={}", param.name, default_of(param))
                                          : std::string(param.name));
    }
  }
  return fmt::format("{}({}) -> {}", op.name, joined(parts, ", "), output);
}

std::vector<Fact> facts_of(const ops::OpDef& op) {
  std::vector<Fact> facts{{"dtypes", to_string(op.dtypes)}};
  for (const ops::Param& param : op.params) {
    const bool is_tensor = param.kind == Kind::kInput || param.kind == Kind::kOutput;
    if (is_tensor && !param.dtypes.empty()) facts.push_back({std::string(param.name), to_string(param.dtypes)});
  }
  for (const ops::Entry& entry : op.c_entries) facts.push_back({std::string(entry.name), entry_text(op, entry)});
  if (!op.by_name.name.empty()) facts.push_back({fmt::format("\"{}\"", op.by_name.name), entry_text(op, op.by_name)});
  add_chip_fact(facts, "chips refuse", {op.refused.begin(), op.refused.end()}, op.dtypes);
  add_chip_fact(facts, "on the AI CPU", {op.on_ai_cpu.begin(), op.on_ai_cpu.end()}, op.dtypes);
  return facts;
}

std::string list_operators() {
  std::string text;
  for (const ops::OpDef* op : ops::all_ops()) text += signature_of(*op) + "\n";
  return text;
}

std::string describe_operator(std::string_view name) {
  const ops::OpDef* op = ops::find_op(name);
  for (const ops::OpDef* candidate : ops::all_ops()) {
    if (op == nullptr && answers_to(*candidate, name)) op = candidate;
  }
  if (op == nullptr) fail(ErrorKind::kValue, "there is no operator '{}'; `tolera ops` lists them", name);

  const std::vector<Fact> facts = facts_of(*op);
  size_t width = 0;
  for (const Fact& fact : facts) width = std::max(width, fact.label.size());
  std::string text = fmt::format("{}\n\n{}\n\n", signature_of(*op), op->doc);
  for (const Fact& fact : facts) text += fmt::format("  {:<{}}  {}\n", fact.label, width, fact.text);
  return text;
}

}  // namespace tolera::render
