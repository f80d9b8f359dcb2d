// tolera.ops: one typed Python function for each operator.
#include <fmt/core.h>

#include "layout.h"
#include "outputs.h"

namespace tolera::generate {
namespace {

using Kind = ops::Param::Kind;

// An output that comes first is written in place, and so must be given.
bool is_optional_output(const ops::OpDef& op, const ops::Param& param) {
  return param.kind == Kind::kOutput && &param != op.params.begin();
}

std::string declaration(const ops::Param& param) {
  const auto declared = [&](std::string_view type, std::string_view if_defaulted) {
    return fmt::format("{}: {}{}", param.name, type, param.default_value ? if_defaulted : "");
  };
  switch (param.kind) {
    case Kind::kInput:
      return declared("TensorLike", " = None");
    case Kind::kOutput:
      return declared("Tensor", "");
    case Kind::kScalar:
      return declared("complex", " | None = None");
    case Kind::kFlag:
      return declared("bool", param.default_value.value_or(0) != 0 ? " = True" : " = False");
    case Kind::kDType:
      return declared("DTypeLike", " = None");
    case Kind::kInts:
      return declared("int | Sequence[int]", " | None = None");
    default:
      return declared("float", fmt::format(" = {}", param.default_value.value_or(0)));
  }
}

std::string definition(const ops::OpDef& op) {
  std::string parameters;
  std::string output;
  std::string arguments;
  for (const ops::Param& param : op.params) {
    if (is_optional_output(op, param)) {
      output = fmt::format("    *,\n    {}: Tensor | None = None,\n", param.name);
    } else {
      parameters += fmt::format("    {},\n", declaration(param));
    }
    arguments += fmt::format("{}{}", arguments.empty() ? "" : ", ", param.name);
  }
  const std::string dtypes = wrapped("    ", "Dtypes: " + to_string(op.dtypes));
  return fmt::format("\n\ndef {0}(\n{1}{2}) -> Tensor:\n    \"\"\"\n{3}\n{4}    \"\"\"\n    return _{0}.call({5})\n",
                     op.name, parameters, output, wrapped("    ", op.doc), dtypes, arguments);
}

}  // namespace

void add_python_module(const Ops& ops, Files& files) {
  std::string text = fmt::format(
      "# {}\n\"\"\"Every operator of the registry. Results come back in the first tensor's kind of array.\"\"\"\n\n"
      "from collections.abc import Sequence\n\nfrom tolera._arrays import DTypeLike, Tensor, TensorLike\n"
      "from tolera._core import Operator\n\n__all__ = [  # noqa: RUF022\n",
      kNotice);
  for (const ops::OpDef* op : ops) text += fmt::format("    \"{}\",\n", op->name);
  text += "]\n\n";
  for (const ops::OpDef* op : ops) text += fmt::format("_{0} = Operator(\"{0}\")\n", op->name);
  for (const ops::OpDef* op : ops) text += definition(*op);
  files["python/tolera/ops.py"] = text;
}

}  // namespace tolera::generate
