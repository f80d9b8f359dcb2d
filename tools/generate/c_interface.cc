// The headers under include/aclnnop, and the entry points that they declare.
#include <fmt/core.h>

#include <cctype>

#include "layout.h"
#include "outputs.h"

namespace tolera::generate {
namespace {

using Kind = ops::Param::Kind;

bool has(const ops::Entry& entry, ops::Quirks quirk) { return (entry.quirks & quirk) != 0; }

std::string camel_case(std::string_view name) {
  std::string result;
  for (size_t i = 0; i < name.size(); ++i) {
    if (name[i] != '_') result += i > 0 && name[i - 1] == '_' ? static_cast<char>(std::toupper(name[i])) : name[i];
  }
  return result;
}

std::string_view c_type(const ops::Param& param, int position, const ops::Entry& entry) {
  const bool is_written = param.kind == Kind::kOutput || (position == 0 && has(entry, ops::kInPlace));
  if (is_written) return has(entry, ops::kConstOutput) ? "const aclTensor*" : "aclTensor*";
  switch (param.kind) {
    case Kind::kInput:
      return position == 1 && has(entry, ops::kScalarOther) ? "const aclScalar*" : "const aclTensor*";
    case Kind::kScalar:
      return "const aclScalar*";
    case Kind::kTolerance:
      return "double";
    case Kind::kFloat:
      return "float";
    case Kind::kFlag:
      return "bool";
    case Kind::kDType:
      return "aclDataType";
    default:
      return "const aclIntArray*";
  }
}

struct Prototype {
  std::vector<std::string> parameters;
  std::vector<std::string> names;
};

Prototype prototype_of(const ops::OpDef& op, const ops::Entry& entry) {
  Prototype prototype;
  for (int i = 0; i < op.params.size(); ++i) {
    if (op.params[i].kind == Kind::kOutput && has(entry, ops::kInPlace)) continue;
    prototype.names.push_back(camel_case(op.params[i].name));
    prototype.parameters.push_back(fmt::format("{} {}", c_type(op.params[i], i, entry), prototype.names.back()));
  }
  prototype.parameters.insert(prototype.parameters.end(), {"uint64_t* workspaceSize", "aclOpExecutor** executor"});
  return prototype;
}

std::string phase_one(const ops::OpDef& op, const ops::Entry& entry, std::string_view close) {
  return listed(fmt::format("aclnnStatus {}GetWorkspaceSize(", entry.name), prototype_of(op, entry).parameters, close);
}

std::string phase_two(const ops::Entry& entry, std::string_view close) {
  return listed(fmt::format("aclnnStatus {}(", entry.name),
                {"void* workspace", "uint64_t workspaceSize", "aclOpExecutor* executor", "aclrtStream stream"}, close);
}

std::string declarations(const ops::OpDef& op, const ops::Entry& entry) {
  const std::string_view note = has(entry, ops::kInPlace) ? " The result replaces the first argument." : "";
  return wrapped("// ", fmt::format("{}{}", op.doc, note)) + phase_one(op, entry, ");") + phase_two(entry, ");") + "\n";
}

std::string definitions(const ops::OpDef& op, int index) {
  const ops::Entry& entry = op.c_entries[index];
  const std::string constant = fmt::format("k{}", entry.name.substr(std::string_view("aclnn").size()));
  std::vector<std::string> arguments = prototype_of(op, entry).names;
  arguments.front().insert(0, "{");
  arguments.back() += "}";
  arguments.insert(arguments.begin(), constant);
  arguments.insert(arguments.end(), {"workspaceSize", "executor"});
  return fmt::format("\nconstinit const EntryPoint {}(\"{}\", \"{}\", {});\n\n", constant, entry.name, op.name, index) +
         phase_one(op, entry, ") {") + listed("  return prepare(", arguments, ");") + "}\n\n" +
         phase_two(entry, ") {") +
         fmt::format("  return enqueue({}, workspace, workspaceSize, executor, stream);\n}}\n", constant);
}

// A macro guards it, because the installed tree has a second copy under level2/.
std::string header(std::string_view name, std::string_view body) {
  std::string guard = "TOLERA_ACLNNOP_";
  for (const char letter : name) guard += letter == '.' ? '_' : static_cast<char>(std::toupper(letter));
  return fmt::format("// {0}\n#ifndef {1}_\n#define {1}_\n\n{2}\n#endif  // {1}_\n", kNotice, guard, body);
}

}  // namespace

void add_c_interface(const Ops& ops, Files& files) {
  std::map<std::string_view, std::string> declared;
  std::string source = fmt::format(
      "// {}\n#include \"acl/executor.h\"\n#include \"aclnnop/aclnn_ops_math.h\"\n\nusing namespace tolera::acl;\n",
      kNotice);
  for (const ops::OpDef* op : ops) {
    for (int index = 0; index < op->c_entries.size(); ++index) {
      declared[op->c_entries[index].header] += declarations(*op, op->c_entries[index]);
      source += definitions(*op, index);
    }
  }
  std::string includes;
  for (const auto& [name, text] : declared) {
    files[fmt::format("include/aclnnop/{}", name)] =
        header(name, fmt::format("#include \"aclnn/aclnn_base.h\"\n\nTOLERA_C_BEGIN\n\n{}TOLERA_C_END\n", text));
    includes += fmt::format("#include \"aclnnop/{}\"\n", name);
  }
  files["include/aclnnop/aclnn_ops_math.h"] = header("aclnn_ops_math.h", includes);
  files["src/acl/ops.gen.cc"] = source;
}

}  // namespace tolera::generate
