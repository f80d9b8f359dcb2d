// Binds a front end's arguments to an operator's parameters, and its tensors to the slots of the plan.
#pragma once

#include "plan/backend.h"
#include "plan/infer.h"

namespace tolera::plan {

// A parameter that is never set is omitted. Layouts and text are only borrowed.
class Binder {
 public:
  struct Tensor {
    int position;  // of its parameter
    const Layout* layout;
    int tag;  // whatever the front end knows it by
  };

  explicit Binder(const ops::OpDef& op, const ops::Entry* entry = nullptr);

  // For anything but a tensor.
  void set(int position, ops::Argument value) { arguments_[position] = std::move(value); }
  // A list grows by one.
  void set_tensor(int position, const Layout& layout, const void* address = nullptr, int tag = 0);

  // The position of the next of `count` arguments that are given in order, without outputs. A list takes all the
  // tensors in a row, and what is no tensor passes over an optional one.
  int next_position(bool is_tensor, size_t count);

  const ops::OpDef& op() const { return *op_; }
  std::span<const ops::Argument> arguments() const { return arguments_; }
  // Both by slot.
  std::span<const Tensor> tensors() const { return tensors_; }
  std::span<void* const> addresses() const { return addresses_; }

  ops::Call call() const { return {*op_, arguments_, entry_}; }
  // Refuses what the back end lacks.
  Plan plan(const Backend& backend, int max_rank = kMaxRank) const;
  // Refuses a tensor that has elements and no address.
  void require_addresses() const;

 private:
  std::string_view name() const { return entry_ != nullptr ? entry_->name : op_->name; }

  const ops::OpDef* op_;
  const ops::Entry* entry_;
  SmallVector<ops::Argument, 8> arguments_;
  SmallVector<Tensor, kUsualTensors> tensors_;
  SmallVector<void*, kUsualTensors> addresses_;
  int cursor_ = 0;
};

// `op` and `name` are for the message.
void require_address(std::string_view op, std::string_view name, const Layout& layout, const void* address);

}  // namespace tolera::plan
