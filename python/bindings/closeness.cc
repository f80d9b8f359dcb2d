// What NumPy's isclose and allclose need beyond the is_close operator.
#include "ops/closeness.h"
#include "api/run.h"
#include "compare/diagnosis/failure.h"
#include "compare/verdict/criteria.h"
#include "core/float_mode.h"
#include "core/layout.h"
#include "cuda/comparison/tally.h"
#include "gpu.h"
#include "long_call.h"
#include "operands.h"

namespace tolera::python {
namespace {

// Gives both views the shape that they broadcast to.
void stretch(View& a, View& b) {
  if (a.shape == b.shape) return;
  const std::optional<Dims> shape = ops::broadcast_pair(a.shape, b.shape);
  if (!shape) fail(ErrorKind::kValue, "a {} and b {} do not broadcast", a.shape, b.shape);
  if (!checked_byte_count(DType::kC128, *shape)) fail(ErrorKind::kValue, "the broadcast shape {} is too large", *shape);
  for (View* view : {&a, &b}) *view = {view->data, view->dtype, *shape, ops::broadcast_strides(*view, shape->size())};
}

// A tensor, or a number as a tensor of rank 0.
class Operand {
 public:
  Operand(nb::handle object, std::string_view name, decltype(&import_tensor) take = import_tensor)
      : scalar_(scalar_from(object, name)) {
    scalar_ ? store(*scalar_) : void(tensor_ = take(object, name, Use::kRead));
  }
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;

  Tensor& tensor() { return tensor_; }
  View& view() { return tensor_.view; }
  void narrow_beside(Operand& partner) {
    if (scalar_) store(narrowed(*scalar_, partner.view().dtype));
  }

 private:
  void store(const Scalar& scalar) {
    store_number(scalar.value, scalar.dtype, stored_);
    tensor_.view = View(stored_, scalar.dtype, {});
  }

  std::optional<Scalar> scalar_;
  Tensor tensor_;
  alignas(16) std::byte stored_[16] = {};
};

// It stops at the first mismatch, and needs no tensor of verdicts.
bool all_close(nb::handle a, nb::handle b, nb::handle rtol, nb::handle atol, nb::handle equal_nan) {
  const IeeeFloatMode ieee;
  Operand actual(a, "a", import_from_any_device);
  Operand expected(b, "b", import_from_any_device);
  const CompareOptions options{
      .rtol = real_from(rtol, "rtol"), .atol = real_from(atol, "atol"), .equal_nan = flag_from(equal_nan, "equal_nan")};
  check_options(options);
  actual.narrow_beside(expected);
  expected.narrow_beside(actual);
  stretch(actual.view(), expected.view());
  const Criterion criterion = rule_for(options, actual.view().dtype, expected.view().dtype).criterion;
  bool close = false;
  const auto gpu = GpuCall::gather(std::array{&actual.tensor(), &expected.tensor()});
  long_call(element_count(actual.view().shape), [&](const Progress& progress) {
    if (gpu) {
      const auto [id, stream] = gpu->queue();
      close = cuda::tally_pair({actual.view(), id, stream}, {expected.view(), id, stream}, criterion).mismatches == 0;
      return;
    }
    close = diagnosis::agree_everywhere(ViewReader(actual.view()), ViewReader(expected.view()), criterion, progress);
  });
  return close;
}

// isclose with a tolerance for each element. `like` gives the result its kind of array.
nb::object is_close_each(nb::handle a, nb::handle b, nb::handle rtol, nb::handle atol, nb::handle equal_nan,
                         nb::handle like) {
  const IeeeFloatMode ieee;
  Operand operands[] = {{a, "a"}, {b, "b"}, {rtol, "rtol"}, {atol, "atol"}};
  if (is_complex(operands[2].view().dtype)) fail(ErrorKind::kType, "rtol must be real, not complex");
  if (is_complex(operands[3].view().dtype)) fail(ErrorKind::kType, "atol must be real, not complex");
  static constexpr ops::Entry kEntry{.name = "isclose"};
  plan::Binder call(ops::kIsCloseEach, &kEntry);
  int position = 0;
  for (Operand& operand : operands) call.set_tensor(position++, operand.view(), operand.view().data);
  call.set(position++, Scalar(flag_from(equal_nan, "equal_nan")));
  const Layout layout(DType::kBool, plan::infer(call.call()).shape);
  if (!checked_byte_count(layout.dtype, layout.shape)) {
    fail(ErrorKind::kValue, "the broadcast shape {} is too large", layout.shape);
  }
  NewTensor result(layout, like);
  call.set_tensor(position, layout, result.data());
  long_call(element_count(layout.shape), [&](const Progress& /*progress*/) { api::run(call); });
  return result.finish();
}

}  // namespace

void bind_closeness(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("all_close", all_close, any, any, any, any, any);
  module.def("is_close_each", is_close_each, any, any, any, any, any, any);
}

}  // namespace tolera::python
