// The headers under include/aclnnop, and the entry points that they declare.
#include <fmt/core.h>

#include <cctype>

#include "acl/entries/entries.h"
#include "layout.h"
#include "outputs.h"
#include "spellings.h"

namespace tolera::generate {
namespace {

using acl::CEntry;
using acl::CParameter;

// The one function of these headers that has a single phase. src/acl/weight_size.cc defines it.
constexpr std::string_view kWeightSize =
    "// The number of elements that a weight of this shape takes after aclnnTransMatmulWeight: its own.\n"
    "aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* shape, aclDataType dtype, uint64_t* size);\n\n";

std::string_view c_type(const CParameter& parameter, const CEntry& entry) {
  if (!parameter.type.empty()) return parameter.type;
  if (parameter.is_written) return entry.has(acl::kConstOutput) ? "const aclTensor*" : "aclTensor*";
  return spelling_of(parameter.kind).c;
}

// As an acl::CArgument.
std::string forwarded(const CParameter& parameter) {
  const std::string name = acl::camel_case(parameter.name);
  const bool is_integer = spelling_of(parameter.kind).c == "int64_t";
  return is_integer && !parameter.type.empty() ? fmt::format("static_cast<int64_t>({})", name) : name;
}

std::string phase_one(const CEntry& entry, std::string_view close) {
  std::vector<std::string> parameters;
  for (const CParameter& parameter : entry.parameters) {
    parameters.push_back(fmt::format("{} {}", c_type(parameter, entry), acl::camel_case(parameter.name)));
  }
  parameters.insert(parameters.end(), {"uint64_t* workspaceSize", "aclOpExecutor** executor"});
  return listed(fmt::format("aclnnStatus {}GetWorkspaceSize(", entry.name), parameters, close);
}

std::string phase_two(const CEntry& entry, std::string_view close) {
  return listed(fmt::format("aclnnStatus {}(", entry.name),
                {"void* workspace", "uint64_t workspaceSize", "aclOpExecutor* executor", "aclrtStream stream"}, close);
}

std::string declarations(const CEntry& entry) {
  std::string doc(entry.op.doc);
  if (entry.has(acl::kInPlace)) doc += " The result replaces the first argument.";
  for (const CParameter& parameter : entry.parameters) {
    const std::string name = acl::camel_case(parameter.name);
    if (parameter.position == CParameter::kUnused) {
      doc += fmt::format(" {} {}.", name, acl::fate_of_unused(parameter));
    } else if (parameter.may_be_null) {
      doc += fmt::format(" {} may be null.", name);
    }
  }
  return wrapped("// ", doc) + phase_one(entry, ");") + phase_two(entry, ");") + "\n";
}

std::string definitions(const CEntry& entry, int index) {
  const std::string constant = fmt::format("k{}", entry.name.substr(std::string_view("aclnn").size()));
  std::vector<std::string> arguments;
  for (const CParameter& parameter : entry.parameters) arguments.push_back(forwarded(parameter));
  arguments.front().insert(0, "{");
  arguments.back() += "}";
  arguments.insert(arguments.begin(), constant);
  arguments.insert(arguments.end(), {"workspaceSize", "executor"});
  return fmt::format("\nconstinit const EntryPoint {}(\"{}\", \"{}\", {});\n\n", constant, entry.name, entry.op.name,
                     index) +
         phase_one(entry, ") {") + listed("  return prepare(", arguments, ");") + "}\n\n" + phase_two(entry, ") {") +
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
    int index = 0;
    for (const CEntry& entry : acl::entries_of(*op).c_entries) {
      declared[entry.header] += declarations(entry);
      source += definitions(entry, index++);
    }
  }
  declared["aclnn_trans_matmul_weight.h"] += kWeightSize;
  for (const std::string_view name : acl::empty_headers())
    declared[name] += "// Programs include this header, but tolera offers none of its functions.\n\n";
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
