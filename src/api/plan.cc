#include "tolera/plan.h"

#include <atomic>

#include "api/run.h"
#include "plan/workspace.h"
#include "core/layout.h"
#include "core/log.h"
#include "cpu/operators/backend.h"
#include "plan/infer.h"
#include "runtime/trace.h"

namespace tolera {
namespace {

using plan::WorkspaceLayout;
using Place = plan::Operand::Place;

constexpr int kNone = -1;

struct Node {
  Layout layout;
  const ops::OpDef* op = nullptr;        // null for an input
  std::vector<ops::Argument> arguments;  // by parameter; those that are tensors are filled in when needed
  std::vector<int> sources;              // by parameter: the node that an input comes from, or kNone
};

// Where a node's tensor is while the plan runs.
struct Location {
  Place place = Place::kWorkspace;
  int slot = 0;
  int64_t offset = 0;
};

std::vector<ops::Argument> arguments_of(const Node& node, const std::vector<Node>& nodes, const Layout* output) {
  std::vector<ops::Argument> arguments = node.arguments;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (node.sources[i] != kNone) arguments[i] = &nodes[node.sources[i]].layout;
  }
  if (output != nullptr) arguments[api::output_position(*node.op)] = output;
  return arguments;
}

// For each node, the last that reads it; past the end for an output, and kNone when no output needs it.
std::vector<int> last_uses(const std::vector<Node>& nodes, const std::vector<int>& outputs) {
  std::vector<int> last(nodes.size(), kNone);
  for (const int output : outputs) last[output] = static_cast<int>(nodes.size());
  for (int index = static_cast<int>(nodes.size()) - 1; index >= 0; --index) {
    for (const int source : nodes[index].sources) {
      if (last[index] != kNone && source != kNone) last[source] = std::max(last[source], index);
    }
  }
  return last;
}

void append_steps(plan::Plan& plan, int index, const std::vector<Node>& nodes, const std::vector<Location>& locations) {
  const Node& node = nodes[index];
  std::vector<Location> by_slot;
  for (int i = 0; i < node.op->params.size(); ++i) {
    const int source = i == api::output_position(*node.op) ? index : node.sources[i];
    if (source != kNone) by_slot.push_back(locations[source]);
  }
  const auto relocate = [&](plan::Operand& operand) {
    if (operand.place != Place::kArgument) return;
    const Location& location = by_slot[operand.slot];
    operand.place = location.place;
    operand.slot = location.slot;
    operand.offset = location.offset;
  };
  for (plan::Step& step : plan::make_plan(*node.op, arguments_of(node, nodes, &node.layout)).steps) {
    for (plan::Operand& input : step.inputs) relocate(input);
    relocate(step.output);
    plan.steps.push_back(std::move(step));
  }
}

bool same_layout(const Layout& a, const Layout& b) {
  if (a.dtype != b.dtype || a.shape != b.shape || a.strides.size() != b.strides.size()) return false;
  for (int axis = 0; axis < a.shape.size(); ++axis) {
    if (a.shape[axis] > 1 && a.strides[axis] != b.strides[axis]) return element_count(a.shape) == 0;
  }
  return true;
}

template <class AnyView>
void bind(std::string_view role, const std::vector<AnyView>& views, const std::vector<Layout>& declared,
          std::vector<void*>& addresses) {
  if (views.size() != declared.size()) {
    fail(ErrorKind::kType, "plan: takes {} {}s, but got {}", declared.size(), role, views.size());
  }
  for (size_t i = 0; i < views.size(); ++i) {
    const AnyView& view = views[i];
    if (!same_layout(view, declared[i])) {
      fail(ErrorKind::kValue, "plan: {} {} is {} {} with strides {}, but was declared {} {} with strides {}", role, i,
           view.dtype, view.shape, view.strides, declared[i].dtype, declared[i].shape, declared[i].strides);
    }
    if (view.data == nullptr) api::require_data("plan", fmt::format("{} {}", role, i), view, view.data);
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
  bind("input", inputs, state_->inputs, addresses);
  bind("output", outputs, state_->outputs, addresses);
  void* start = workspace.data();
  size_t room = start != nullptr ? workspace.size() : 0;
  if (room < workspace_size()) {
    fail(ErrorKind::kValue, "plan: the workspace has {} bytes, but {} are needed", room, workspace_size());
  }
  std::align(WorkspaceLayout::kAlignment, state_->plan.workspace_bytes, start, room);
  TOLERA_LOG(kDebug, "plan: running {} steps with {} bytes of workspace", state_->plan.steps.size(), workspace_size());
  plan::run(state_->plan, {addresses, start}, cpu::backend());
}

struct PlanBuilder::State {
  uint64_t id;
  std::vector<Node> nodes;
  std::vector<int> outputs;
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

Layout PlanBuilder::layout_of(Value value) const { return state_->nodes[index_of(value)].layout; }

PlanBuilder::Value PlanBuilder::input(const Layout& layout) {
  require_sound("the input", layout);
  state_->nodes.push_back({layout});
  return {state_->id, static_cast<int>(state_->nodes.size()) - 1};
}

PlanBuilder::Value PlanBuilder::apply(std::string_view op, const Arguments<Value>& arguments) {
  Node node{.op = &api::op_named(op)};
  node.arguments.resize(node.op->params.size());
  node.sources.resize(node.op->params.size(), kNone);
  const auto positions = api::positions_without_output(*node.op, arguments.size());
  for (int i = 0; i < positions.size(); ++i) {
    std::visit(
        [&]<class T>(const T& argument) {
          if constexpr (std::is_same_v<T, Value>) {
            node.sources[positions[i]] = index_of(argument);
          } else {
            node.arguments[positions[i]] = argument;
          }
        },
        arguments[i]);
  }
  const std::vector<ops::Argument> given = arguments_of(node, state_->nodes, nullptr);
  TOLERA_LOG(kDebug, "plan: {}({})", op, plan::describe_arguments(*node.op, given));
  const plan::Inferred inferred = plan::infer(ops::Call(*node.op, given));
  node.layout = Layout(inferred.types.result, inferred.shape);
  // Planning finds what inference does not, such as a maximum of no elements.
  plan::make_plan(*node.op, arguments_of(node, state_->nodes, &node.layout));
  state_->nodes.push_back(std::move(node));
  return {state_->id, static_cast<int>(state_->nodes.size()) - 1};
}

void PlanBuilder::output(Value value) { output(value, dense_strides(layout_of(value).shape)); }

void PlanBuilder::output(Value value, const Dims& strides) {
  const Layout own = layout_of(value);
  const Layout layout(own.dtype, own.shape, strides);
  require_sound("the output", layout);
  std::vector<int>& outputs = state_->outputs;
  // An input, or a result that is already an output, has its place: it must be copied.
  if (state_->nodes[value.index_].op == nullptr || std::count(outputs.begin(), outputs.end(), value.index_) != 0) {
    value = apply("cast", {value, own.dtype});
  }
  state_->nodes[value.index_].layout = layout;
  outputs.push_back(value.index_);
}

Plan PlanBuilder::build() const {
  const std::vector<Node>& nodes = state_->nodes;
  if (state_->outputs.empty()) fail(ErrorKind::kValue, "plan: no output was declared");
  auto built = std::make_shared<Plan::State>();
  std::vector<Location> locations(nodes.size());
  int slot = 0;
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (nodes[index].op != nullptr) continue;
    locations[index] = {Place::kArgument, slot++};
    built->inputs.push_back(nodes[index].layout);
  }
  for (const int index : state_->outputs) {
    locations[index] = {Place::kArgument, slot++};
    built->outputs.push_back(nodes[index].layout);
  }

  const std::vector<int> last = last_uses(nodes, state_->outputs);
  WorkspaceLayout workspace;
  for (int index = 0; index < static_cast<int>(nodes.size()); ++index) {
    const Node& node = nodes[index];
    if (node.op == nullptr || last[index] == kNone) continue;
    const auto dies_here = [&](int source) {
      return source != kNone && last[source] == index && locations[source].place == Place::kWorkspace;
    };
    // An element-wise result may overwrite a dying input that is laid out just like it.
    const auto heir_of = std::find_if(node.sources.begin(), node.sources.end(), [&](int source) {
      return node.op->loop == ops::Loop::kMap && dies_here(source) && same_layout(nodes[source].layout, node.layout);
    });
    const bool is_temporary = locations[index].place == Place::kWorkspace;
    const int overwritten = is_temporary && heir_of != node.sources.end() ? *heir_of : kNone;
    if (overwritten != kNone) {
      locations[index] = locations[overwritten];
    } else if (is_temporary) {
      locations[index].offset = workspace.take(*checked_byte_count(node.layout.dtype, node.layout.shape));
    }
    append_steps(built->plan, index, nodes, locations);
    for (const int source : node.sources) {
      if (dies_here(source) && source != overwritten) workspace.give_back(locations[source].offset);
    }
  }
  built->plan.workspace_bytes = workspace.size();
  return Plan(std::move(built));
}

}  // namespace tolera
