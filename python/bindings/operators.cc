// Any operator of the registry as a Python callable.
#include <deque>

#include "api/run.h"
#include "core/float_mode.h"
#include "core/layout.h"
#include "cpu/operators/backend.h"
#include "gpu.h"
#include "long_call.h"
#include "operands.h"
#include "ops/type_rules.h"
#include "plan/infer.h"

namespace tolera::python {
namespace {

using Kind = ops::Param::Kind;

bool is_elementwise(const ops::OpDef& op) { return op.loop == ops::Loop::kMap || op.loop == ops::Loop::kCopy; }

// Without gaps, and with its axes in the same order as those of `model`, so that neither is read across the grain.
Dims strides_like(const Layout& model) {
  const Dims axes = axes_by_stride(model.strides);
  const Dims ordered = dense_strides(permute(model.shape, axes));
  Dims strides = model.shape;
  for (int k = 0; k < axes.size(); ++k) strides[axes[k]] = ordered[k];
  return strides;
}

bool may_overlap(const View& a, const View& b) {
  const auto first = checked_byte_range(a).value_or(ByteRange{});
  const auto second = checked_byte_range(b).value_or(ByteRange{});
  const auto distance = reinterpret_cast<intptr_t>(b.data) - reinterpret_cast<intptr_t>(a.data);
  return first.begin < distance + second.end && distance + second.begin < first.end;
}

bool lie_on_each_other(const View& a, const View& b) {
  return a.data == b.data && size_of(a.dtype) == size_of(b.dtype) && a.shape == b.shape && a.strides == b.strides;
}

// The arguments of one call, converted.
class Invocation {
 public:
  Invocation(const ops::OpDef& op, const nb::args& given) : op_(op), output_(api::output_position(op)) {
    if (static_cast<int>(given.size()) != op.params.size()) {
      fail(ErrorKind::kType, "{}: takes {} arguments, but got {}", op.name, op.params.size(), given.size());
    }
    for (int i = 0; i < op.params.size(); ++i) arguments_[i] = convert(op.params[i], given[i]);
    if (op.types == ops::exact_to_bool && tensors_.size() == (has_output() ? 2 : 1)) narrow_scalars();
    FixedList<Tensor*, ops::kMaxInputs + 1> tensors;
    for (Tensor& tensor : tensors_) tensors.push_back(&tensor);
    gpu_ = GpuCall::gather({tensors.begin(), tensors.end()});
  }

  bool has_output() const { return !std::holds_alternative<std::monostate>(arguments_[output_]); }

  // For a call that was given no output.
  nb::object run_into_new_output(const ops::OpDef& registered) {
    const plan::Inferred inferred = plan::infer(ops::Call(op_, arguments()));
    if (!checked_byte_count(inferred.types.result, inferred.shape)) {
      fail(ErrorKind::kValue, "{}: a result of shape {} is too large", op_.name, inferred.shape);
    }
    new_output_ = View(nullptr, inferred.types.result, inferred.shape);
    for (const Tensor& input : tensors_) {
      const View& view = input.view;
      if (view.shape != inferred.shape || std::count(view.strides.begin(), view.strides.end(), 0) > 0) continue;
      if (!is_dense(view.shape, view.strides)) new_output_.strides = strides_like(view);
      break;
    }
    arguments_[output_] = &new_output_;
    if (gpu_) {
      gpu_->allocate_result(new_output_);
      run(registered);
      return gpu_->finish_result(new_output_);
    }
    NewTensor result(new_output_, first_tensor_);
    new_output_.data = result.data();
    run(registered);
    return result.finish();
  }

  // Copies each input that the output would overwrite before it has been read.
  void protect_inputs() {
    const View& out = view_at(output_);
    for (Tensor& input : tensors_) {
      if (&input.view == &out || !may_overlap(input.view, out)) continue;
      if (is_elementwise(op_) && lie_on_each_other(input.view, out)) continue;
      if (gpu_) {
        gpu_->replace_by_copy(input.view);
        continue;
      }
      void* const memory = copies_.emplace_back().reserve(element_count(input.view.shape) * size_of(input.view.dtype));
      const MutableView copy(memory, input.view.dtype, input.view.shape);
      api::run(api::op_named("copy"), {copy, input.view});
      input.view = copy;
    }
  }

  // `registered` is the definition that the kernels are filed under.
  void run(const ops::OpDef& registered) const {
    plan::Plan plan = plan::make_plan(op_, arguments());
    if (plan.steps.empty()) return;
    plan.steps[0].op = &registered;
    FixedList<void*, ops::kMaxInputs + 1> addresses;
    for (int i = 0; i < op_.params.size(); ++i) {
      if (std::holds_alternative<const Layout*>(arguments_[i])) addresses.push_back(const_cast<void*>(view_at(i).data));
    }
    long_call(element_count(plan.steps[0].shape), [&](const Progress& /*progress*/) {
      if (gpu_) return gpu_->run(plan, {addresses.begin(), addresses.end()}, view_at(output_));
      plan::run(plan, {{addresses.begin(), addresses.end()}}, cpu::backend());
    });
  }

 private:
  std::span<const ops::Argument> arguments() const { return {arguments_.data(), size_t(op_.params.size())}; }
  const View& view_at(int position) const {
    return static_cast<const View&>(*std::get<const Layout*>(arguments_[position]));
  }

  ops::Argument convert(const ops::Param& param, nb::handle object) {
    const bool has_own_default = param.kind == Kind::kScalar || param.kind == Kind::kDType || param.kind == Kind::kInts;
    if (object.is_none() && (param.kind == Kind::kOutput || has_own_default)) return {};
    switch (param.kind) {
      case Kind::kInput:
        if (const auto scalar = scalar_from(object, param.name)) return *scalar;
        if (!first_tensor_.is_valid()) first_tensor_ = object;
        return keep(import_from_any_device(object, param.name));
      case Kind::kOutput:
        return keep(import_from_any_device(object, param.name, Use::kWrite));
      case Kind::kScalar:
        if (const auto scalar = scalar_from(object, param.name)) return *scalar;
        refuse(param.name, "a number", object);
      case Kind::kFlag:
        return Scalar(flag_from(object, param.name));
      case Kind::kDType:
        return dtype_from(object, param.name);
      case Kind::kInts:
        return dims_from(object, param.name);
      default:
        return Scalar(real_from(object, param.name));
    }
  }

  const Layout* keep(Tensor&& tensor) {
    // Arguments point into the list, so it must never move.
    tensors_.reserve(ops::kMaxInputs + 1);
    return &tensors_.emplace_back(std::move(tensor)).view;
  }

  void narrow_scalars() {
    const IeeeFloatMode ieee;
    for (const int i : {0, 1}) {
      if (auto* scalar = std::get_if<Scalar>(&arguments_[i])) *scalar = narrowed(*scalar, tensors_[0].view.dtype);
    }
  }

  const ops::OpDef& op_;
  int output_;
  std::array<ops::Argument, ops::kMaxParams> arguments_;
  std::vector<Tensor> tensors_;
  nb::handle first_tensor_;
  View new_output_;
  std::vector<Scratch> copies_;
  std::optional<GpuCall> gpu_;
};

class Operator {
 public:
  // `spelling` holds what messages call the operator and its first parameters, where not by their own names.
  Operator(const char* name, const nb::args& spelling) : registered_(api::op_named(name)), spelled_(registered_) {
    for (const nb::handle word : spelling) {
      const int position = static_cast<int>(words_.size()) - 1;
      if (position == spelled_.params.size()) fail(ErrorKind::kValue, "{} has only {} parameters", name, position);
      (position < 0 ? spelled_.name : spelled_.params[position].name) = words_.emplace_back(text_from(word, "name"));
    }
  }
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;

  nb::object call(const nb::args& given) const {
    Invocation invocation(spelled_, given);
    if (invocation.has_output()) {
      invocation.protect_inputs();
      invocation.run(registered_);
      return given[api::output_position(spelled_)];
    }
    return invocation.run_into_new_output(registered_);
  }

 private:
  const ops::OpDef& registered_;
  ops::OpDef spelled_;
  std::deque<std::string> words_;
};

nb::object to_numpy(nb::handle object, const char* name) {
  const Tensor tensor = import_tensor(object, name);
  const Layout layout(tensor.view.dtype, tensor.view.shape);
  NewTensor result(layout, {});
  api::run(api::op_named("copy"), {MutableView(result.data(), layout), tensor.view});
  return result.finish();
}

}  // namespace

void bind_operators(nb::module_& module) {
  nb::class_<Operator>(module, "Operator").def(nb::init<const char*, const nb::args&>()).def("call", &Operator::call);
  module.def("to_numpy", to_numpy);
}

}  // namespace tolera::python
