#include "acl/entries/entries.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "acl/entries/adapters.h"
#include "ops/call.h"
#include "ops/registry.h"
#include "ops/type_rules.h"

namespace tolera::acl {
namespace {

using Kind = ops::Param::Kind;

void require_common_dtype(const ops::Call& call) { ops::promoted_dtype(call, call.inputs()[0], call.inputs()[1]); }

CParameter parameter_at(int position, const CEntry& entry) {
  const ops::Param& param = entry.op.params[position];
  const bool is_tensor = param.reads_tensors() || param.is_output();
  const Kind own = param.is_list() ? Kind::kTensorList : param.kind;
  return {.name = param.name,
          .kind = position == 1 && entry.has(kScalarOther) ? Kind::kScalar : own,
          .position = position,
          .is_written = param.is_output() || (position == 0 && entry.has(kInPlace)),
          .may_be_null = is_tensor && param.is_optional};
}

CParameter unused_parameter(std::string_view name, std::string_view type, const CEntry& entry) {
  if (type.empty()) throw std::logic_error(fmt::format("{} lists '{}', which its operator lacks", entry.name, name));
  if (type.ends_with('*')) return {.name = name, .kind = Kind::kTensor, .type = type, .may_be_null = true};
  const size_t equals = name.find('=');
  CParameter parameter{name.substr(0, equals), type == "float" || type == "double" ? Kind::kFloat : Kind::kInteger,
                       type};
  if (equals != name.npos) parameter.only_value = std::stoll(std::string(name.substr(equals + 1)));
  return parameter;
}

// From "eps" or "float eps".
CParameter parse_parameter(std::string_view text, const CEntry& entry) {
  const size_t space = text.rfind(' ');
  const std::string_view type = space == text.npos ? "" : text.substr(0, space);
  const std::string_view name = text.substr(space + 1);
  for (int position = 0; position < entry.op.params.size(); ++position) {
    if (entry.op.params[position].name != name) continue;
    CParameter parameter = parameter_at(position, entry);
    parameter.type = type;
    if (type == "const aclScalar*") parameter.kind = Kind::kScalar;
    return parameter;
  }
  return unused_parameter(name, type, entry);
}

std::vector<CParameter> parameters_of(std::string_view list, const CEntry& entry) {
  constexpr std::string_view kSeparator = ", ";
  std::vector<CParameter> parameters;
  for (int position = 0; list.empty() && position < entry.op.params.size(); ++position) {
    const bool is_left_out = entry.has(kInPlace) && position == entry.op.output_position();
    if (!is_left_out) parameters.push_back(parameter_at(position, entry));
  }
  for (size_t start = 0; start < list.size();) {
    const size_t end = std::min(list.find(kSeparator, start), list.size());
    parameters.push_back(parse_parameter(list.substr(start, end - start), entry));
    start = end + kSeparator.size();
  }
  return parameters;
}

void add_plain_entry(const ops::OpDef& op, Entries& entries) {
  const std::string name = camel_case(fmt::format("aclnn_{}", op.name));
  entries.c_entries.emplace_back(op, entries.row, Prototype{name, fmt::format("aclnn_{}.h", op.name)});
}

using EntriesByOp = std::map<std::string_view, Entries>;

const EntriesByOp& built_in_entries() {
  static const auto* const table = [] {
    auto by_op = std::make_unique<EntriesByOp>();
    for (const Row& row : rows()) {
      const ops::OpDef* const op = ops::find_op(row.op);
      if (op == nullptr) throw std::logic_error(fmt::format("the C entries name no operator: '{}'", row.op));
      Entries& entries = (*by_op)[row.op];
      entries.row = row;
      for (const Prototype& prototype : row.c_entries) entries.c_entries.emplace_back(*op, row, prototype);
      if (!row.by_name.name.empty()) entries.by_name.emplace(*op, row, row.by_name);
      if (!row.other_name.empty())
        entries.by_other_name.emplace(*op, row, Prototype{row.other_name, {}, row.by_name.quirks, row.by_name.dtypes});
    }
    for (const ops::OpDef* op : ops::built_in_ops()) {
      if (!by_op->contains(op->name)) add_plain_entry(*op, (*by_op)[op->name]);
    }
    return by_op.release();
  }();
  return *table;
}

}  // namespace

std::string camel_case(std::string_view name) {
  std::string result;
  for (size_t i = 0; i < name.size(); ++i) {
    if (name[i] != '_') result += i > 0 && name[i - 1] == '_' ? static_cast<char>(std::toupper(name[i])) : name[i];
  }
  return result;
}

std::string fate_of_unused(const CParameter& parameter) {
  if (parameter.only_value) return fmt::format("must be {}", *parameter.only_value);
  return parameter.may_be_null ? "must be null" : "is ignored";
}

CEntry::CEntry(const ops::OpDef& definition, const Row& row, const Prototype& prototype)
    : op(prototype.adapter != nullptr ? *prototype.adapter : definition),
      own_name(prototype.name),
      header(prototype.header),
      quirks(prototype.quirks) {
  name = own_name;
  dtypes = row.dtypes & prototype.dtypes;
  out_dtypes = row.out_dtypes;
  rounds_tolerances = has(kRoundedTolerances);
  casts_result = has(kAnyOutput);
  for (int position = 0; position < op.params.size(); ++position) {
    if (op.params[position].name == kHalfBytes) half_bytes = position;
  }
  if (has(kPromotable)) check = require_common_dtype;
  if (has(kOneDType)) check = ops::require_one_dtype;
  if (has(kInPlace)) {
    own_param_names.resize(op.params.size());
    own_param_names[op.output_position()] = op.params[0].name;
    param_names = own_param_names;
  }
  parameters = parameters_of(prototype.parameters, *this);
}

const Entries& entries_of(const ops::OpDef& op) {
  static const auto* const none = new Entries;
  const auto found = built_in_entries().find(op.name);
  return found != built_in_entries().end() ? found->second : *none;
}

const ops::OpDef* find_op(std::string_view name) {
  if (const ops::OpDef* op = ops::find_op(name)) return op;
  for (const Row& row : rows()) {
    if (!name.empty() && (row.by_name.name == name || row.other_name == name)) return ops::find_op(row.op);
  }
  return nullptr;
}

}  // namespace tolera::acl
