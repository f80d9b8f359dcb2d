// tolera.ops: one typed Python function for each operator.
#include <fmt/core.h>

#include "layout.h"
#include "outputs.h"
#include "render/operators.h"
#include "spellings.h"

namespace tolera::generate {
namespace {

std::string declaration(const ops::Param& param) {
  std::string declared = fmt::format("{}: {}", param.name, spelling_of(param.kind).python);
  if (param.is_required()) return declared;
  if (is_omittable(param)) return declared + " | None = None";
  if (param.kind == ops::Param::Kind::kFlag) return declared + (*param.default_value != 0 ? " = True" : " = False");
  return declared + " = " + render::default_of(param);
}

std::string python_result(const ops::OpDef& op) {
  std::string types;
  for (const ops::Param& param : op.params) {
    if (param.is_output() && param.is_required()) types += types.empty() ? "Tensor" : ", Tensor";
  }
  return types == "Tensor" ? types : fmt::format("tuple[{}]", types);
}

std::string python_definition(const ops::OpDef& op) {
  std::string parameters;
  std::string outputs;
  std::string arguments;
  for (const ops::Param& param : op.params) {
    if (is_keyword_only(op, param)) {
      outputs += fmt::format("{}    {}: Tensor | None = None,\n", outputs.empty() ? "    *,\n" : "", param.name);
    } else {
      parameters += fmt::format("    {},\n", declaration(param));
    }
    arguments += fmt::format("{}{}", arguments.empty() ? "" : ", ", param.name);
  }
  const std::string call = fmt::format("_{}.call({})", op.name, arguments);
  std::string body = fmt::format("    return {}\n", python_result(op) == "Tensor" ? call : "tuple(" + call + ")");
  if (body.size() > kLineLength + 1)
    body = fmt::format("    return _{}.call(\n        {}\n    )\n", op.name, arguments);
  // PyTorch's div is its divide. In C++ the released type of the function rules out a further parameter.
  if (op.name == "div") {
    outputs += "    rounding_mode: str | None = None,\n";
    body.insert(0, "    if rounding_mode is not None:\n        return _divide.call(self, other, rounding_mode, out)\n");
  }
  const std::string dtypes = wrapped("    ", "Dtypes: " + to_string(op.dtypes));
  return fmt::format("\n\ndef {0}(\n{1}{2}) -> {6}:\n    \"\"\"\n{3}\n{4}    \"\"\"\n{5}", op.name, parameters, outputs,
                     wrapped("    ", op.doc), dtypes, body, python_result(op));
}

}  // namespace

void add_python_module(const Ops& ops, Files& files) {
  std::string text = fmt::format(
      "# {}\n\"\"\"Every operator of the registry. Results come back in the first tensor's kind of array.\"\"\"\n\n"
      "from collections.abc import Sequence\n\nfrom tolera._core import Operator\n"
      "from tolera.inputs._arrays import DTypeLike, Tensor, TensorLike\n\n__all__ = [  # noqa: RUF022\n",
      kNotice);
  for (const ops::OpDef* op : ops) text += fmt::format("    \"{}\",\n", op->name);
  text += "]\n\n";
  for (const ops::OpDef* op : ops) text += fmt::format("_{0} = Operator(\"{0}\")\n", op->name);
  for (const ops::OpDef* op : ops) text += python_definition(*op);
  files["python/tolera/ops.py"] = text;
}

}  // namespace tolera::generate
