#include "tolera/plan.h"

#include <atomic>

#include "api/run.h"
#include "core/layout.h"
#include "core/log.h"
#include "cpu/operators/backend.h"
#include "plan/graph.h"
#include "plan/workspace.h"
#include "runtime/run.h"

namespace tolera {
namespace {

using plan::WorkspaceLayout;

template <class AnyView>
void take_views(std::string_view role, const std::vector<AnyView>& views, const std::vector<Layout>& declared,
                std::vector<void*>& addresses) {
  if (views.size() != declared.size()) {
    fail(ErrorKind::kType, "plan: takes {} {}s, but got {}", declared.size(), role, views.size());
  }
  for (size_t i = 0; i < views.size(); ++i) {
    const AnyView& view = views[i];
    if (!plan::same_layout(view, declared[i])) {
      fail(ErrorKind::kValue, "plan: {} {} is {} {} with strides {}, but was declared {} {} with strides {}", role, i,
           view.dtype, view.shape, view.strides, declared[i].dtype, declared[i].shape, declared[i].strides);
    }
    if (view.data == nullptr) plan::require_address("plan", fmt::format("{} {}", role, i), view, view.data);
    addresses.push_back(const_cast<void*>(static_cast<const void*>(view.data)));
  }
}

void require_sound(std::string_view role, const Layout& layout) {
  if (const auto problem = layout_problem(layout)) fail(ErrorKind::kValue, "plan: {} {}", role, *problem);
}

}  // namespace

struct Plan::State {
  plan::Plan plan;
  std::vector<Layout> inputs;
  std::vector<Layout> outputs;
};

size_t Plan::workspace_size() const {
  // With room to align its start.
  return state_->plan.workspace_bytes == 0 ? 0 : state_->plan.workspace_bytes + WorkspaceLayout::kAlignment - 1;
}

void Plan::run(const std::vector<View>& inputs, const std::vector<MutableView>& outputs,
               std::span<std::byte> workspace) const {
  std::vector<void*> addresses;
  take_views("input", inputs, state_->inputs, addresses);
  take_views("output", outputs, state_->outputs, addresses);
  void* start = workspace.data();
  size_t room = start != nullptr ? workspace.size() : 0;
  if (room < workspace_size()) {
    fail(ErrorKind::kValue, "plan: the workspace has {} bytes, but {} are needed", room, workspace_size());
  }
  std::align(WorkspaceLayout::kAlignment, state_->plan.workspace_bytes, start, room);
  TOLERA_LOG(kDebug, "plan: running {} steps with {} bytes of workspace", state_->plan.steps.size(), workspace_size());
  runtime::run_on_cpu(state_->plan, addresses, start);
}

struct PlanBuilder::State {
  uint64_t id;
  plan::Graph graph;
};

PlanBuilder::PlanBuilder() : state_(std::make_unique<State>()) {
  static std::atomic<uint64_t> builder_count = 0;
  state_->id = ++builder_count;
}

PlanBuilder::~PlanBuilder() = default;

int PlanBuilder::index_of(Value value) const {
  if (value.builder_ != state_->id) fail(ErrorKind::kValue, "plan: the value comes from another builder");
  return value.index_;
}

Layout PlanBuilder::layout_of(Value value) const { return state_->graph.layout_of(index_of(value)); }

PlanBuilder::Value PlanBuilder::input(const Layout& layout) {
  require_sound("the input", layout);
  return {state_->id, state_->graph.add_input(layout)};
}

PlanBuilder::Value PlanBuilder::apply(std::string_view op, const Arguments<Value>& arguments) {
  plan::Binder call(api::op_named(op));
  api::bind_in_order(call, arguments, [&](int position, Value value) {
    call.set_tensor(position, state_->graph.layout_of(index_of(value)), nullptr, index_of(value));
  });
  TOLERA_LOG(kDebug, "plan: {}({})", op, ops::describe_arguments(call.op(), call.arguments()));
  return {state_->id, state_->graph.add_call(std::move(call))};
}

void PlanBuilder::output(Value value) { output(value, dense_strides(layout_of(value).shape)); }

void PlanBuilder::output(Value value, const Dims& strides) {
  const Layout own = layout_of(value);
  const Layout layout(own.dtype, own.shape, strides);
  require_sound("the output", layout);
  state_->graph.add_output(index_of(value), layout);
}

Plan PlanBuilder::build() const {
  const plan::Graph& graph = state_->graph;
  auto built = std::make_shared<Plan::State>();
  built->inputs = graph.input_layouts();
  built->outputs = graph.output_layouts();
  if (built->outputs.empty()) fail(ErrorKind::kValue, "plan: no output was declared");
  built->plan = graph.build(cpu::backend());
  return Plan(std::move(built));
}

}  // namespace tolera
