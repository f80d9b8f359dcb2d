#include "api/run.h"

#include "core/layout.h"
#include "core/log.h"
#include "cpu/operators/backend.h"
#include "ops/registry.h"
#include "runtime/trace.h"

namespace tolera {
namespace api {

const ops::OpDef& op_named(std::string_view name) {
  const ops::OpDef* const op = ops::find_op(name);
  if (op == nullptr) fail(ErrorKind::kValue, "there is no operator '{}'; `tolera ops` lists them", name);
  return *op;
}

int output_position(const ops::OpDef& op) {
  const auto is_output = [](const ops::Param& param) { return param.kind == ops::Param::Kind::kOutput; };
  return static_cast<int>(std::find_if(op.params.begin(), op.params.end(), is_output) - op.params.begin());
}

FixedList<int, ops::kMaxParams> positions_without_output(const ops::OpDef& op, size_t count) {
  if (count >= static_cast<size_t>(op.params.size())) {
    fail(ErrorKind::kType, "{}: takes at most {} arguments, but got {}", op.name, op.params.size() - 1, count);
  }
  FixedList<int, ops::kMaxParams> positions;
  for (int i = 0; i < static_cast<int>(count); ++i) positions.push_back(i < output_position(op) ? i : i + 1);
  return positions;
}

void require_data(std::string_view op, std::string_view name, const Layout& layout, const void* data) {
  if (data == nullptr && element_count(layout.shape) != 0) {
    fail(ErrorKind::kNull, "{}: {} has shape {}, but its data pointer is null", op, name, layout.shape);
  }
}

void run(const ops::OpDef& op, std::span<const Given> given) {
  FixedList<ops::Argument, ops::kMaxParams> list;
  for (const Given& each : given) list.push_back(each.argument);
  const std::span<const ops::Argument> arguments(list.begin(), list.end());
  TOLERA_LOG(kDebug, "{}({})", op.name, plan::describe_arguments(op, arguments));
  const plan::Plan plan = plan::make_plan(op, arguments);

  FixedList<void*, ops::kMaxInputs + 1> addresses;
  for (int i = 0; i < list.size(); ++i) {
    const auto* layout = std::get_if<const Layout*>(&list[i]);
    if (layout == nullptr) continue;
    require_data(op.name, op.params[i].name, **layout, given[i].data);
    addresses.push_back(const_cast<void*>(given[i].data));
  }
  plan::run(plan, {{addresses.begin(), addresses.end()}}, cpu::backend());
}

}  // namespace api

void call(std::string_view op, const Arguments<View>& arguments, const MutableView& out) {
  const ops::OpDef& def = api::op_named(op);
  std::vector<api::Given> given(def.params.size());
  given[api::output_position(def)] = out;
  const auto positions = api::positions_without_output(def, arguments.size());
  for (int i = 0; i < positions.size(); ++i) {
    given[positions[i]] = std::visit([](const auto& argument) { return api::Given(argument); }, arguments[i]);
  }
  api::run(def, given);
}

}  // namespace tolera
