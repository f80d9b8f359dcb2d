#include "tolera/extend.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <string>

#include "cpu/kernels.h"
#include "ops/call.h"
#include "ops/registry.h"
#include "ops/shape_rules.h"
#include "ops/type_rules.h"

namespace tolera::detail {
namespace {

// A definition with the text that it points into.
struct OwnedOp {
  ops::OpDef def;
  std::deque<std::string> texts;

  std::string_view keep(std::string_view text) { return texts.emplace_back(text); }
};

ops::Types promoted_floating(const ops::Call& call) {
  const DType common = ops::promoted_over_all(call);
  ops::Types types{.result = is_integral(common) ? DType::kF32 : common};
  for (int i = 0; i < call.inputs().size(); ++i) types.compute.push_back(types.result);
  return types;
}

ops::Types promoted_floating_to_bool(const ops::Call& call) { return {promoted_floating(call).compute, DType::kBool}; }

// Names go into traces and messages as they are.
void require_identifier(std::string_view name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
  const auto is_letter_or_digit = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); };
  if (name.empty() || !is_letter(name[0]) || !std::all_of(name.begin(), name.end(), is_letter_or_digit)) {
    fail(ErrorKind::kValue, "register_elementwise: the name '{}' is not an identifier", name);
  }
}

std::unique_ptr<OwnedOp> define(const ElementwiseOp& op) {
  require_identifier(op.name);
  auto owned = std::make_unique<OwnedOp>();
  ops::OpDef& def = owned->def;
  def.name = owned->keep(op.name);
  def.doc = owned->keep(op.doc);
  def.dtypes = kFloats | kIntegers | kBool;
  def.types = op.gives_bool ? promoted_floating_to_bool : promoted_floating;
  def.shape = ops::broadcast;
  const auto add = [&](ops::Param param) {
    require_identifier(param.name);
    if (std::any_of(def.params.begin(), def.params.end(), [&](const ops::Param& p) { return p.name == param.name; })) {
      fail(ErrorKind::kValue, "register_elementwise: {} has two parameters named '{}'", op.name, param.name);
    }
    param.name = owned->keep(param.name);
    def.params.push_back(param);
  };
  for (const char* input : op.inputs) add(ops::input(input != nullptr ? input : ""));
  for (const Attribute& attribute : op.attributes)
    add(with_default(ops::number(attribute.name), attribute.default_value));
  add(ops::output("out"));
  return owned;
}

}  // namespace

void register_op(const ElementwiseOp& op) {
  // Never destroyed: queued work may use a definition until the process ends.
  static auto& registered = *new std::deque<std::unique_ptr<OwnedOp>>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (ops::find_op(op.name) != nullptr) fail(ErrorKind::kValue, "an operator named '{}' already exists", op.name);
  const ops::OpDef& def = registered.emplace_back(define(op))->def;

  // Kernels first, so that another thread cannot find the operator without them.
  for (const DType dtype : {DType::kF32, DType::kF64}) {
    cpu::Kernel kernel{.op = def.name, .output = op.gives_bool ? DType::kBool : dtype};
    kernel.map = dtype == DType::kF32 ? op.f32 : op.f64;
    for (size_t i = 0; i < op.inputs.size(); ++i) kernel.inputs.push_back(dtype);
    cpu::register_kernel(kernel);
  }
  ops::register_op(def);
}

}  // namespace tolera::detail
