#include "render/operators.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "ops/registry.h"

namespace tolera::render {

using Kind = ops::Param::Kind;

std::string default_of(const ops::Param& param) {
  if (param.kind == Kind::kInts) return "[]";
  if (param.kind == Kind::kDType) return "inferred";
  if (!param.default_value) return "none";
  const double value = *param.default_value;
  if (param.kind == Kind::kFlag) return value != 0 ? "true" : "false";
  if (param.kind == Kind::kEnum) return fmt::format("\"{}\"", param.choices[static_cast<size_t>(value)]);
  return fmt::format("{}", value);
}

std::string signature_of(const ops::OpDef& op) {
  std::string arguments;
  std::string outputs;
  for (const ops::Param& param : op.params) {
    std::string& list = param.is_output() ? outputs : arguments;
    list.append(list.empty() ? "" : ", ").append(param.name);
    if (!param.is_required()) list += "=" + default_of(param);
  }
  return fmt::format("{}({}) -> {}", op.name, arguments, outputs);
}

std::vector<Fact> facts_of(const ops::OpDef& op) {
  std::vector<Fact> facts{{"dtypes", to_string(op.dtypes)}};
  for (const ops::Param& param : op.params) {
    const std::string name(param.name);
    const bool is_tensor = param.reads_tensors() || param.is_output();
    if (is_tensor && !param.dtypes.empty()) facts.push_back({name, to_string(param.dtypes)});
    if (param.kind == Kind::kEnum)
      facts.push_back({name, fmt::format("{}; in C, from 0", fmt::join(param.choices, ", "))});
  }
  return facts;
}

std::string list_operators() {
  std::string text;
  for (const ops::OpDef* op : ops::all_ops()) text += signature_of(*op) + "\n";
  return text;
}

std::string describe_operator(const ops::OpDef& op, const std::vector<Fact>& facts) {
  size_t width = 0;
  for (const Fact& fact : facts) width = std::max(width, fact.label.size());
  std::string text = fmt::format("{}\n\n{}\n\n", signature_of(op), op.doc);
  for (const Fact& fact : facts) text += fmt::format("  {:<{}}  {}\n", fact.label, width, fact.text);
  return text;
}

}  // namespace tolera::render
