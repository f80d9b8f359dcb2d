// One synchronous C++ function for each operator.
#include <fmt/core.h>

#include "layout.h"
#include "outputs.h"
#include "render/operators.h"
#include "spellings.h"

namespace tolera::generate {
namespace {

using Kind = ops::Param::Kind;

// The type of a result that is a single value, and so is returned; empty for any other.
std::string_view returned_type(const ops::OpDef& op) {
  return op.loop == ops::Loop::kNoneTrue ? "bool" : op.loop == ops::Loop::kCount ? "float" : "";
}

std::string_view cpp_type(const ops::Param& param, int position) {
  // A scalar may stand for any input but the first.
  const Spelling spelling = spelling_of(position == 0 && param.kind == Kind::kInput ? Kind::kTensor : param.kind);
  return is_omittable(param) ? spelling.cpp_omittable : spelling.cpp;
}

std::string cpp_default(const ops::Param& param) { return is_omittable(param) ? "{}" : render::default_of(param); }

// Those with a default come last.
std::vector<std::string> parameters_of(const ops::OpDef& op, bool with_defaults) {
  std::vector<std::string> parameters;
  for (const bool optional : {false, true}) {
    for (int i = 0; i < op.params.size(); ++i) {
      const ops::Param& param = op.params[i];
      if (param.is_required() == optional) continue;
      if (param.kind == Kind::kOutput && !returned_type(op).empty()) continue;
      parameters.push_back(fmt::format("{} {}", cpp_type(param, i), param.name));
      if (optional && with_defaults) parameters.back() += " = " + cpp_default(param);
    }
  }
  return parameters;
}

std::string opening(const ops::OpDef& op) {
  return fmt::format("{} {}(", returned_type(op).empty() ? "void" : returned_type(op), op.name);
}

std::string definition(const ops::OpDef& op) {
  const std::string_view returned = returned_type(op);
  std::string text = "\n" + listed(opening(op), parameters_of(op, false), ") {") +
                     fmt::format("  static const ops::OpDef& op = api::op_named(\"{}\");\n", op.name);
  if (!returned.empty()) text += fmt::format("  {} result{{}};\n", returned);
  std::vector<std::string> arguments;
  for (const ops::Param& param : op.params) {
    const bool is_returned = param.kind == Kind::kOutput && !returned.empty();
    arguments.emplace_back(is_returned ? "MutableView(&result, Dims{1})" : param.name);
  }
  return text + listed("  api::run(op, {", arguments, "});") + (returned.empty() ? "}\n" : "  return result;\n}\n");
}

}  // namespace

void add_cpp_api(const Ops& ops, Files& files) {
  std::string header = fmt::format(
      "// {}\n// Each function has done its work when it returns. docs/operators.md gives dtypes and defaults.\n"
      "#pragma once\n\n#include <optional>\n#include <string_view>\n#include <vector>\n\n#include "
      "\"tolera/input.h\"\n\nnamespace tolera {{\n",
      kNotice);
  std::string source =
      fmt::format("// {}\n#include \"tolera/ops.gen.h\"\n\n#include \"api/run.h\"\n\nnamespace tolera {{\n", kNotice);
  for (const ops::OpDef* op : ops) {
    header += "\n" + wrapped("// ", op->doc) + listed("TOLERA_API " + opening(*op), parameters_of(*op, true), ");");
    source += definition(*op);
  }
  constexpr const char* kClosing = "\n}  // namespace tolera\n";
  files["include/tolera/ops.gen.h"] = header + kClosing;
  files["src/api/ops.gen.cc"] = source + kClosing;
}

}  // namespace tolera::generate
