// Any operator of the registry as a Python callable.
#include <forward_list>

#include "api/run.h"
#include "core/float_mode.h"
#include "core/layout.h"
#include "cpu/operators/backend.h"
#include "cuda/operators/backend.h"
#include "gpu.h"
#include "long_call.h"
#include "operands.h"
#include "runtime/run.h"

namespace tolera::python {
namespace {

using Kind = ops::Param::Kind;

// Without gaps, and with its axes in the same order as those of `model`, so that neither is read across the grain.
Dims strides_like(const Layout& model) {
  const Dims axes = axes_by_stride(model.strides);
  const Dims ordered = dense_strides(permute(model.shape, axes));
  Dims strides = model.shape;
  for (int k = 0; k < axes.size(); ++k) strides[axes[k]] = ordered[k];
  return strides;
}

// The arguments of one call, converted.
class Invocation {
 public:
  Invocation(const ops::OpDef& op, const ops::Entry& entry, const nb::args& given)
      : op_(op), entry_(entry), given_(given), call_(op, &entry) {
    if (static_cast<int>(given.size()) != op.params.size()) {
      fail(ErrorKind::kType, "{}: takes {} arguments, but got {}", entry.name, op.params.size(), given.size());
    }
    for (int i = 0; i < op.params.size(); ++i) convert(i, PyTuple_GET_ITEM(given.ptr(), i));
    if (op.takes_exact_values) narrow_scalars();
    SmallVector<Tensor*, plan::kUsualTensors> tensors;
    for (Imported& each : tensors_) tensors.push_back(&each.tensor);
    gpu_ = GpuCall::gather(tensors);
    for (const Imported& each : tensors_) call_.set_tensor(each.position, each.tensor.view, each.tensor.view.data);
  }

  // Gives the outputs that are required: one alone, or several as a tuple.
  nb::object run() {
    add_missing_outputs();
    const plan::Plan plan =
        gpu_ ? api::plan_for(call_, cuda::Backend(gpu_->queue())) : api::plan_for(call_, cpu::backend());
    long_call(plan::work_of(plan), [&](const Progress& /*progress*/) {
      if (gpu_) return gpu_->run(plan, call_);
      runtime::run_on_cpu(plan, call_.addresses());
    });
    SmallVector<nb::object, 2> results;
    Result* next = results_.begin();
    for (int i = 0; i < op_.params.size(); ++i) {
      if (!op_.params[i].is_output() || op_.params[i].is_optional) continue;
      results.push_back(is_missing_output(i) ? finish(*next++) : nb::borrow(given_[i]));
    }
    if (results.size() == 1) return std::move(results[0]);
    nb::list all;
    for (const nb::object& result : results) all.append(result);
    return nb::tuple(all);
  }

 private:
  struct Imported {
    int position;
    Tensor tensor;
  };
  struct Result {
    int position;
    View view;
    std::optional<NewTensor> on_cpu;
    cuda::Buffer on_gpu;
  };

  std::string_view name_at(int position) const {
    return position < std::ssize(entry_.param_names) ? entry_.param_names[position] : op_.params[position].name;
  }

  bool is_missing_output(int position) const {
    const ops::Param& param = op_.params[position];
    return param.is_output() && !param.is_optional && PyTuple_GET_ITEM(given_.ptr(), position) == Py_None;
  }

  void convert(int position, nb::handle object) {
    const ops::Param& param = op_.params[position];
    const std::string_view name = name_at(position);
    const bool may_be_none = param.is_optional || param.is_output() || param.kind == Kind::kScalar ||
                             param.kind == Kind::kDType || param.kind == Kind::kInts || param.kind == Kind::kEnum;
    if (may_be_none && object.is_none()) return;
    switch (param.kind) {
      case Kind::kInput:
        if (const auto scalar = scalar_from(object, name)) return call_.set(position, *scalar);
        return import_input(position, object, name);
      case Kind::kTensor:
        return import_input(position, object, name);
      case Kind::kTensorList:
        return import_list(position, object, name);
      case Kind::kScalar:
        if (const auto scalar = scalar_from(object, name)) return call_.set(position, *scalar);
        refuse(name, "a number", object);
      case Kind::kOutput:
        return tensors_.push_back({position, import_from_any_device(object, name, Use::kWrite)});
      case Kind::kTolerance:
      case Kind::kFloat:
        return call_.set(position, Scalar(real_from(object, name)));
      case Kind::kInteger:
        return call_.set(position, Scalar(integer_from(object, name)));
      case Kind::kInts:
        return call_.set(position, dims_from(object, name));
      case Kind::kFlag:
        return call_.set(position, Scalar(flag_from(object, name)));
      case Kind::kEnum:
      case Kind::kString:
        return call_.set(position, std::string_view(texts_.emplace_front(text_from(object, name))));
      case Kind::kDType:
        return call_.set(position, dtype_from(object, name));
    }
  }

  void import_input(int position, nb::handle object, std::string_view name) {
    if (!first_tensor_.is_valid()) first_tensor_ = object;
    tensors_.push_back({position, import_from_any_device(object, name)});
  }

  void import_list(int position, nb::handle object, std::string_view name) {
    if (!PyList_Check(object.ptr()) && !PyTuple_Check(object.ptr())) refuse(name, "a list or tuple of tensors", object);
    call_.set(position, ops::TensorList());
    // Another thread may change a list while the call runs.
    const nb::tuple& items = lists_.emplace_back(object);
    for (size_t i = 0; i < items.size(); ++i) {
      import_input(position, PyTuple_GET_ITEM(items.ptr(), i), fmt::format("{}[{}]", name, i));
    }
  }

  // Beside a single input that is a tensor.
  void narrow_scalars() {
    for (int i = 0; i < op_.params.size() && first_tensor_.is_valid(); ++i) {
      const auto* scalar = std::get_if<Scalar>(&call_.arguments()[i]);
      if (scalar == nullptr || op_.params[i].kind != Kind::kInput) continue;
      const IeeeFloatMode ieee;
      call_.set(i, narrowed(*scalar, tensors_[0].tensor.view.dtype));
    }
  }

  void add_missing_outputs() {
    for (int i = 0; i < op_.params.size(); ++i) {
      if (is_missing_output(i)) results_.push_back({i});
    }
    if (results_.empty()) return;
    const ops::Call call = call_.call();
    const plan::Inferred inferred = plan::infer(call);
    for (Result& result : results_) {
      const auto rule = op_.params[result.position].result;
      result.view = {nullptr,
                     rule != nullptr ? rule(call, inferred.types) : Layout(inferred.types.result, inferred.shape)};
      allocate(result);
    }
    for (const Result& result : results_) call_.set_tensor(result.position, result.view, result.view.data);
  }

  void allocate(Result& result) {
    View& out = result.view;
    if (!checked_byte_count(out.dtype, out.shape)) {
      fail(ErrorKind::kValue, "{}: a result of shape {} is too large", entry_.name, out.shape);
    }
    for (const Imported& input : tensors_) {
      const View& view = input.tensor.view;
      if (op_.lower != nullptr) break;
      if (view.shape != out.shape || std::count(view.strides.begin(), view.strides.end(), 0) > 0) continue;
      if (!is_dense(view.shape, view.strides)) out.strides = strides_like(view);
      break;
    }
    if (gpu_) {
      result.on_gpu = gpu_->allocate_result(out);
    } else {
      out.data = result.on_cpu.emplace(out, first_tensor_).data();
    }
  }

  nb::object finish(Result& result) const {
    return gpu_ ? gpu_->finish_result(result.on_gpu, result.view) : result.on_cpu->finish();
  }

  const ops::OpDef& op_;
  const ops::Entry& entry_;
  const nb::args& given_;
  plan::Binder call_;
  // The call points into these.
  SmallVector<Imported, plan::kUsualTensors> tensors_;
  SmallVector<Result, 1> results_;
  std::forward_list<std::string> texts_;
  std::vector<nb::tuple> lists_;
  nb::handle first_tensor_;
  std::optional<GpuCall> gpu_;
};

class Operator {
 public:
  // `spelling` holds what messages call the operator and its first parameters, where not by their own names.
  Operator(const char* name, const nb::args& spelling) : op_(api::op_named(name)), entry_{.name = op_.name} {
    for (const nb::handle word : spelling) names_.emplace_back(words_.emplace_front(text_from(word, "name")));
    if (names_.empty()) return;
    if (std::ssize(names_) - 1 > op_.params.size()) {
      fail(ErrorKind::kValue, "{} has only {} parameters", name, op_.params.size());
    }
    entry_.name = names_[0];
    entry_.param_names = std::span(names_).subspan(1);
  }
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;

  nb::object call(const nb::args& given) const { return Invocation(op_, entry_, given).run(); }

 private:
  const ops::OpDef& op_;
  ops::Entry entry_;
  std::forward_list<std::string> words_;
  std::vector<std::string_view> names_;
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
