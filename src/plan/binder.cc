#include "plan/binder.h"

#include <algorithm>

#include "core/layout.h"

namespace tolera::plan {

using Kind = ops::Param::Kind;

Binder::Binder(const ops::OpDef& op, const ops::Entry* entry) : op_(&op), entry_(entry) {
  for (int i = 0; i < op.params.size(); ++i) arguments_.emplace_back();
}

void Binder::set_tensor(int position, const Layout& layout, const void* address, int tag) {
  ops::Argument& argument = arguments_[position];
  if (op_->params[position].is_list()) {
    if (!std::holds_alternative<ops::TensorList>(argument)) argument.emplace<ops::TensorList>();
    std::get<ops::TensorList>(argument).push_back(&layout);
  } else {
    argument.emplace<const Layout*>(&layout);
  }
  tensors_.push_back({position, &layout, tag});
  addresses_.push_back(const_cast<void*>(address));
  for (int slot = tensors_.size() - 1; slot > 0 && tensors_[slot - 1].position > position; --slot) {
    std::swap(tensors_[slot - 1], tensors_[slot]);
    std::swap(addresses_[slot - 1], addresses_[slot]);
  }
}

int Binder::next_position(bool is_tensor, size_t count) {
  for (; cursor_ < op_->params.size(); ++cursor_) {
    const ops::Param& param = op_->params[cursor_];
    const bool is_list = param.kind == Kind::kTensorList;
    if (is_list && is_tensor) return cursor_;
    const bool passes_over =
        is_list || param.is_output() || (param.kind == Kind::kTensor && param.is_optional && !is_tensor);
    if (!passes_over) return cursor_++;
  }
  const auto most = std::count_if(op_->params.begin(), op_->params.end(), [](auto& own) { return !own.is_output(); });
  if (count > static_cast<size_t>(most)) {
    fail(ErrorKind::kType, "{}: takes at most {} arguments, but got {}", name(), most, count);
  }
  fail(ErrorKind::kType, "{}: the arguments do not follow the order of its parameters", name());
}

Plan Binder::plan(const Backend& backend, int max_rank) const {
  Plan plan = make_plan(*op_, arguments_, entry_, max_rank);
  require_support(plan, backend, name());
  return plan;
}

void Binder::require_addresses() const {
  for (int slot = 0; slot < tensors_.size(); ++slot) {
    if (addresses_[slot] != nullptr) continue;
    require_address(name(), op_->params[tensors_[slot].position].name, *tensors_[slot].layout, nullptr);
  }
}

void require_address(std::string_view op, std::string_view name, const Layout& layout, const void* address) {
  if (address == nullptr && element_count(layout.shape) != 0) {
    fail(ErrorKind::kNull, "{}: {} has shape {}, but its data pointer is null", op, name, layout.shape);
  }
}

}  // namespace tolera::plan
