// What follows from the operators' definitions. A new output is a function here and a line in main.cc.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ops/op_def.h"

namespace tolera::generate {

using Ops = std::vector<const ops::OpDef*>;
// Text by path under the repository's root.
using Files = std::map<std::string, std::string>;

void add_c_interface(const Ops& ops, Files& files);
void add_cpp_api(const Ops& ops, Files& files);
void add_python_module(const Ops& ops, Files& files);
void add_reference_page(const Ops& ops, Files& files);

// The present text of a file, by the same path.
using Read = std::function<std::string(const std::string&)>;
void add_promised_names(const Ops& ops, const Read& read, Files& files);

// In Python. An output that comes first is written in place, and so must be given.
inline bool is_keyword_only(const ops::OpDef& op, const ops::Param& param) {
  return param.is_output() && &param != op.params.begin();
}

}  // namespace tolera::generate
