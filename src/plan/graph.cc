#include "plan/graph.h"

#include <algorithm>

#include "core/layout.h"
#include "ops/copy.h"
#include "plan/steps.h"

namespace tolera::plan {
namespace {

constexpr int kNone = -1;

}  // namespace

bool same_layout(const Layout& a, const Layout& b) {
  if (a.dtype != b.dtype || a.shape != b.shape || a.strides.size() != b.strides.size()) return false;
  for (int axis = 0; axis < a.shape.size(); ++axis) {
    if (a.shape[axis] > 1 && a.strides[axis] != b.strides[axis]) return element_count(a.shape) == 0;
  }
  return true;
}

int Graph::add_input(const Layout& layout) {
  nodes_.push_back({layout});
  return static_cast<int>(nodes_.size()) - 1;
}

int Graph::add_call(Binder call) {
  const Inferred inferred = infer(call.call());
  const Layout result(inferred.types.result, inferred.shape);
  const int out = call.op().output_position();
  // Planning finds what inference does not, such as a maximum of no elements.
  Binder trial = call;
  trial.set_tensor(out, result);
  make_plan(call.op(), trial.arguments());

  const int number = add_input(result);
  call.set_tensor(out, nodes_[number].layout, nullptr, number);
  nodes_[number].call = std::move(call);
  return number;
}

void Graph::add_output(int tensor, const Layout& layout) {
  // An input, or a result that is already an output, has its place: it must be copied.
  if (!nodes_[tensor].call || std::count(outputs_.begin(), outputs_.end(), tensor) != 0) {
    Binder copy(ops::kCast);
    copy.set_tensor(0, layout_of(tensor), nullptr, tensor);
    copy.set(1, layout.dtype);
    tensor = add_call(std::move(copy));
  }
  nodes_[tensor].layout = layout;
  outputs_.push_back(tensor);
}

std::vector<Layout> Graph::input_layouts() const {
  std::vector<Layout> layouts;
  for (const Node& node : nodes_) {
    if (!node.call) layouts.push_back(node.layout);
  }
  return layouts;
}

std::vector<Layout> Graph::output_layouts() const {
  std::vector<Layout> layouts(outputs_.size());
  for (size_t i = 0; i < outputs_.size(); ++i) layouts[i] = layout_of(outputs_[i]);
  return layouts;
}

// For each tensor, the last that reads it; past the end for an output, and kNone when no output needs it.
std::vector<int> Graph::last_uses() const {
  const int count = static_cast<int>(nodes_.size());
  std::vector<int> last(count, kNone);
  for (const int output : outputs_) last[output] = count;
  for (int number = count - 1; number >= 0; --number) {
    if (last[number] == kNone || !nodes_[number].call) continue;
    for (const Binder::Tensor& used : nodes_[number].call->tensors()) last[used.tag] = std::max(last[used.tag], number);
  }
  return last;
}

Plan Graph::build(const Backend& backend) const {
  const int count = static_cast<int>(nodes_.size());
  std::vector<Location> locations(count);
  int slot = 0;
  for (int number = 0; number < count; ++number) {
    if (!nodes_[number].call) locations[number] = {Place::kArgument, slot++};
  }
  for (const int number : outputs_) locations[number] = {Place::kArgument, slot++};

  Plan plan;
  WorkspaceLayout workspace;
  const std::vector<int> last = last_uses();
  for (int number = 0; number < count; ++number) {
    const Node& node = nodes_[number];
    if (!node.call || last[number] == kNone) continue;
    const std::span<const Binder::Tensor> tensors = node.call->tensors();
    const auto dies_here = [&](const Binder::Tensor& used) {
      return last[used.tag] == number && locations[used.tag].place == Place::kWorkspace;
    };
    // An element-wise result may overwrite a dying input that is laid out just like it.
    const bool is_one_map = node.call->op().loop == ops::Loop::kMap && node.call->op().lower == nullptr;
    const auto heir_of = std::find_if(tensors.begin(), tensors.end(), [&](const Binder::Tensor& used) {
      return is_one_map && dies_here(used) && same_layout(*used.layout, node.layout);
    });
    const bool is_temporary = locations[number].place == Place::kWorkspace;
    const int overwritten = is_temporary && heir_of != tensors.end() ? heir_of->tag : kNone;
    if (overwritten != kNone) {
      locations[number] = locations[overwritten];
    } else if (is_temporary) {
      locations[number].offset = workspace.take(*checked_byte_count(node.layout.dtype, node.layout.shape));
    }

    std::vector<Location> by_slot;
    for (const Binder::Tensor& used : tensors) by_slot.push_back(locations[used.tag]);
    append(plan, node.call->plan(backend), by_slot, workspace);
    for (const Binder::Tensor& used : tensors) {
      if (dies_here(used) && used.tag != overwritten) workspace.give_back(locations[used.tag].offset);
    }
  }
  plan.workspace_bytes = workspace.size();
  return plan;
}

}  // namespace tolera::plan
