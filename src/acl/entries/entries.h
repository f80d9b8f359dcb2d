// The rows of table.h, joined with the operators' definitions.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "acl/entries/table.h"
#include "ops/op_def.h"

namespace tolera::acl {

struct CParameter {
  static constexpr int kUnused = -1;

  std::string_view name;
  ops::Param::Kind kind;   // as C passes it
  std::string_view type;   // empty for the usual one of its kind
  int position = kUnused;  // among the operator's parameters
  bool is_written = false;
  bool may_be_null = false;
  std::optional<int64_t> only_value;  // of an unused integer
};

// It points into itself, and so never moves.
struct CEntry : ops::Entry {
  const ops::OpDef& op;  // or its adapter
  std::string own_name;
  std::string header;
  Quirks quirks;
  std::vector<CParameter> parameters;
  std::vector<std::string_view> own_param_names;
  std::optional<int> half_bytes;  // the position of kHalfBytes

  CEntry(const ops::OpDef& definition, const Row& row, const Prototype& prototype);
  CEntry(const CEntry&) = delete;
  CEntry& operator=(const CEntry&) = delete;

  bool has(Quirks quirk) const { return (quirks & quirk) != 0; }
};

struct Entries {
  Row row;
  std::deque<CEntry> c_entries;
  std::optional<CEntry> by_name;
  std::optional<CEntry> by_other_name;
};

// They live as long as the process. An operator that is not built in has none, and the usual limits of the chips.
const Entries& entries_of(const ops::OpDef& op);

// By its own name, or that under which aclopExecuteV2 knows it; null when there is none.
const ops::OpDef* find_op(std::string_view name);

// What the entry makes of a parameter that its operator lacks: "must be null", "must be 0" or "is ignored".
std::string fate_of_unused(const CParameter& parameter);

// "keep_dims" as C spells it: "keepDims".
std::string camel_case(std::string_view name);

}  // namespace tolera::acl
