// What NumPy's isclose and allclose need beyond the is_close operator.
#include "compare/diagnosis/suspect.h"
#include "compare/verdict/criteria.h"
#include "core/float_mode.h"
#include "core/layout.h"
#include "cpu/staging.h"
#include "cpu/threads.h"
#include "cuda/comparison/tally.h"
#include "gpu.h"
#include "long_call.h"
#include "operands.h"

namespace tolera::python {
namespace {

// Gives all the views one shape, by NumPy's rule. They are a, b, rtol and atol, or the first two.
void broadcast(std::initializer_list<View*> views) {
  int rank = 0;
  for (const View* view : views) rank = std::max(rank, view->shape.size());
  Dims shape = Dims::filled(rank, 1);
  for (size_t i = 0; i < views.size(); ++i) {
    const Dims& own = views.begin()[i]->shape;
    const Dims before = shape;
    for (int axis = 0; axis < own.size(); ++axis) {
      int64_t& size = shape[rank - own.size() + axis];
      if (size == 1) size = own[axis];
      if (own[axis] == 1 || own[axis] == size) continue;
      constexpr const char* kNames[] = {"a", "b", "rtol", "atol"};
      fail(ErrorKind::kValue, "{} {} and {} {} do not broadcast", i == 1 ? "a" : "the other arguments",
           i == 1 ? views.begin()[0]->shape : before, kNames[i], own);
    }
  }
  if (!checked_byte_count(DType::kC128, shape)) fail(ErrorKind::kValue, "the broadcast shape {} is too large", shape);
  for (View* view : views) {
    Dims strides = Dims::filled(rank - view->shape.size(), 0);
    for (int axis = 0; axis < view->shape.size(); ++axis) {
      strides.push_back(view->shape[axis] == 1 ? 0 : view->strides[axis]);
    }
    view->shape = shape;
    view->strides = std::move(strides);
  }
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
  broadcast({&actual.view(), &expected.view()});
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

// Reads boxes of a tensor as exact numbers.
class ExactStage {
 public:
  explicit ExactStage(const View& view) : wide_(wide_dtype(view.dtype)), stage_(view, wide_, wide_) {}

  void fetch(const Box& box) { values_ = stage_.fetch(box); }
  ops::Exact operator[](int64_t i) const {
    if (wide_ == DType::kF64) return {{static_cast<const double*>(values_)[i]}};
    return exact_of(load_number(wide_, static_cast<const std::byte*>(values_) + i * size_of(wide_)));
  }

 private:
  static DType wide_dtype(DType dtype) { return holds_exactly(DType::kF64, dtype) ? DType::kF64 : dtype; }

  DType wide_;
  cpu::InputStage stage_;
  const void* values_ = nullptr;
};

double tolerance_at(const ExactStage& stage, int64_t i, std::string_view name) {
  const double value = stage[i].real.hi;
  if (!(value >= 0)) fail(ErrorKind::kValue, "{} holds {}; a tolerance must be at least 0", name, value);
  return value;
}

// isclose with a tolerance for each element. `like` gives the result its kind of array.
nb::object is_close_each(nb::handle a, nb::handle b, nb::handle rtol, nb::handle atol, nb::handle equal_nan,
                         nb::handle like) {
  const IeeeFloatMode ieee;
  Operand operands[] = {{a, "a"}, {b, "b"}, {rtol, "rtol"}, {atol, "atol"}};
  if (is_complex(operands[2].view().dtype)) fail(ErrorKind::kType, "rtol must be real, not complex");
  if (is_complex(operands[3].view().dtype)) fail(ErrorKind::kType, "atol must be real, not complex");
  const bool nan_is_close = flag_from(equal_nan, "equal_nan");
  broadcast({&operands[0].view(), &operands[1].view(), &operands[2].view(), &operands[3].view()});
  const Layout layout(DType::kBool, operands[0].view().shape);
  NewTensor result(layout, like);

  // Whole rows, so that each tile is one run of the result.
  const Tiling tiles(layout.shape, choose_tile(layout.shape, {&layout.strides, 1}, 2048));
  const auto decide = [&](int64_t begin, int64_t end) {
    ExactStage stages[] = {ExactStage(operands[0].view()), ExactStage(operands[1].view()),
                           ExactStage(operands[2].view()), ExactStage(operands[3].view())};
    for (int64_t tile = begin; tile < end; ++tile) {
      const Box box = tiles.at(tile);
      for (ExactStage& stage : stages) stage.fetch(box);
      bool* const out = static_cast<bool*>(result.data()) + offset_of(box.origin, layout.strides);
      for (int64_t i = 0, count = element_count(box.extent); i < count; ++i) {
        out[i] = ops::is_close(stages[0][i], stages[1][i], tolerance_at(stages[2], i, "rtol"),
                               tolerance_at(stages[3], i, "atol"), nan_is_close);
      }
    }
  };
  long_call(element_count(layout.shape),
            [&](const Progress& /*progress*/) { cpu::parallel_for(tiles.count(), decide); });
  return result.finish();
}

}  // namespace

void bind_closeness(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("all_close", all_close, any, any, any, any, any);
  module.def("is_close_each", is_close_each, any, any, any, any, any, any);
}

}  // namespace tolera::python
