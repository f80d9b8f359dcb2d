#include "acl/entries/facts.h"

#include <fmt/ranges.h>

#include <map>

#include "acl/entries/entries.h"
#include "core/fail.h"
#include "ops/registry.h"

namespace tolera::acl {
namespace {

using render::Fact;

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string chip_names(Chips chips) {
  if (chips == kAllChips) return "every chip";
  constexpr std::pair<Chips, const char*> kNames[] = {{k910, "910"}, {k310P, "310P"}, {k310B, "310B"},
                                                      {kA2, "A2"},   {kA3, "A3"},     {k950, "950"}};
  std::vector<std::string> names;
  for (const auto& [chip, name] : kNames) {
    if ((chips & chip) != 0) names.emplace_back(name);
  }
  return joined(names, ", ");
}

void add_chip_fact(std::vector<Fact>& facts, const char* label, std::span<const DTypesOnChips> rows, DTypeSet own) {
  std::vector<std::string> parts;
  for (const DTypesOnChips& row : rows) {
    if ((row.dtypes & own).empty()) continue;
    const std::string dtypes = row.dtypes == kAllDTypes ? "everything" : to_string(row.dtypes & own);
    parts.push_back(fmt::format("{} on {}", dtypes, chip_names(row.chips)));
  }
  if (!parts.empty()) facts.push_back({label, joined(parts, "; ")});
}

std::string entry_text(const ops::OpDef& op, const CEntry& entry) {
  constexpr std::pair<Quirks, const char*> kNotes[] = {
      {kInPlace, "in place"},
      {kScalarOther, "the second input is a scalar"},
      {kOneDType, "inputs of one dtype"},
      {kPromotable, "inputs with a common dtype"},
      {kRoundedTolerances, "tolerances rounded to f32"},
      {kAnyOutput, "out may have any dtype"},
      {kWholeQuotient, "i32 or i64 inputs may have such an out, and then round toward 0"},
      {kBlockedWeights, "takes ACL_FORMAT_FRACTAL_NZ"},
      {kUnaligned, "mean and rstd need no alignment"},
      {kPlainAlpha, "bool tensors take an integer alpha of 1"}};
  std::vector<std::string> parts{entry.header.empty() ? fmt::format("called by name")
                                                      : fmt::format("aclnnop/{}", entry.header)};
  for (const auto& [quirk, note] : kNotes) {
    if (entry.has(quirk)) parts.emplace_back(note);
  }
  if ((op.dtypes & entry.dtypes) != op.dtypes) parts.push_back("only " + to_string(op.dtypes & entry.dtypes));
  std::map<std::string, std::vector<std::string>> unused;
  for (const CParameter& parameter : entry.parameters) {
    if (parameter.position == CParameter::kUnused) unused[fate_of_unused(parameter)].emplace_back(parameter.name);
  }
  for (const auto& [fate, names] : unused) parts.push_back(fmt::format("{} {}", joined(names, ", "), fate));
  const std::string text = joined(parts, "; ");
  return &entry.op == &op ? text : fmt::format("{}. {}", text, entry.op.doc);
}

const ops::OpDef& op_or_entry_named(std::string_view name) {
  if (const ops::OpDef* op = find_op(name)) return *op;
  for (const ops::OpDef* op : ops::all_ops()) {
    for (const CEntry& entry : entries_of(*op).c_entries) {
      if (entry.name == name) return *op;
    }
  }
  fail(ErrorKind::kValue, "there is no operator '{}'; `tolera ops` lists them", name);
}

}  // namespace

std::vector<Fact> facts_of(const ops::OpDef& op) {
  std::vector<Fact> facts = render::facts_of(op);
  const Entries& entries = entries_of(op);
  for (const CEntry& entry : entries.c_entries) facts.push_back({std::string(entry.name), entry_text(op, entry)});
  for (const std::optional<CEntry>* named : {&entries.by_name, &entries.by_other_name}) {
    if (*named) facts.push_back({fmt::format("\"{}\"", (*named)->name), entry_text(op, **named)});
  }
  const Row& row = entries.row;
  if (!row.other_dtype_name.empty())
    facts.push_back({std::string(row.other_dtype_name), "by name, another word for dtype"});
  add_chip_fact(facts, "chips refuse", {row.refused.begin(), row.refused.end()}, op.dtypes & row.dtypes);
  add_chip_fact(facts, "on the AI CPU", {row.on_ai_cpu.begin(), row.on_ai_cpu.end()}, op.dtypes & row.dtypes);
  return facts;
}

std::string describe_operator(std::string_view name) {
  const ops::OpDef& op = op_or_entry_named(name);
  return render::describe_operator(op, facts_of(op));
}

}  // namespace tolera::acl
