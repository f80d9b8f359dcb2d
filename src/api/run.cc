#include "api/run.h"

#include "core/log.h"
#include "cpu/operators/backend.h"
#include "ops/registry.h"
#include "runtime/run.h"
#include "tolera/plan.h"

namespace tolera {
namespace api {

const ops::OpDef& op_named(std::string_view name) {
  const ops::OpDef* const op = ops::find_op(name);
  if (op == nullptr) fail(ErrorKind::kValue, "there is no operator '{}'; `tolera ops` lists them", name);
  return *op;
}

plan::Plan plan_for(const plan::Binder& call, const plan::Backend& backend) {
  TOLERA_LOG(kDebug, "{}({})", call.op().name, ops::describe_arguments(call.op(), call.arguments()));
  return call.plan(backend);
}

void run(const plan::Binder& call) {
  const plan::Plan plan = plan_for(call, cpu::backend());
  call.require_addresses();
  runtime::run_on_cpu(plan, call.addresses());
}

void Given::bind(plan::Binder& call, int position) const {
  if (tensor_ != nullptr) return call.set_tensor(position, *tensor_, data_);
  if (list_ == nullptr) return call.set(position, value_);
  call.set(position, ops::TensorList());
  for (const View& view : *list_) call.set_tensor(position, view, view.data);
}

void run(const ops::OpDef& op, std::initializer_list<Given> given) {
  plan::Binder call(op);
  int position = 0;
  for (const Given& each : given) each.bind(call, position++);
  run(call);
}

}  // namespace api

void call(std::string_view op, const Arguments<View>& arguments, const MutableView& out) {
  plan::Binder bound(api::op_named(op));
  api::bind_in_order(bound, arguments, [&](int position, const View& in) { bound.set_tensor(position, in, in.data); });
  bound.set_tensor(bound.op().output_position(), out, out.data);
  api::run(bound);
}

}  // namespace tolera
