// How a case of a sweep chooses its operands.
#include <cstring>

#include "support/sweep_case.h"

namespace tolera::test {
namespace {

using ops::Loop;
using ParamKind = ops::Param::Kind;
using Stretch = ops::ShapeRule::Stretch;

// The position in a dense tensor of shape `own` for each position of the shape that it broadcasts to.
std::vector<int64_t> broadcast_positions(const Dims& own, const Dims& shape) {
  Dims strides = Dims::filled(shape.size(), 0);
  int64_t stride = 1;
  for (int back = 1; back <= own.size(); ++back) {
    if (own[own.size() - back] != 1) strides[shape.size() - back] = stride;
    stride *= own[own.size() - back];
  }
  return offsets_of(shape, strides);
}

}  // namespace

SweepCase::SweepCase(const Sweep& sweep, const Signature& call, const Dims& shape, Random& random, bool wild)
    : sweep_(sweep),
      op_(sweep.op_),
      call_(call),
      typing_(*sweep.types_(call)),
      shape_(shape),
      out_shape_(shape),
      inputs_(call.inputs.size()) {
  int attribute = 0;
  for (const ops::Param& param : op_.params) {
    if (param.kind == ParamKind::kTolerance) attributes_[attribute++] = random.pick({0.0, 1e-5, 1e-3, 0.25, 1.0, 3.0});
    if (param.kind == ParamKind::kFloat) attributes_[attribute++] = random.pick({0.0F, -7.0F, 0.1F, 1e30F});
    if (param.kind == ParamKind::kInteger) attributes_[attribute++] = random.pick({0, 0, 1, 3, -1, -2, 25, -25});
    if (param.kind == ParamKind::kEnum) attributes_[attribute++] = random.between(0, std::ssize(param.choices) - 1);
    if (param.kind == ParamKind::kFlag) attributes_[attribute++] = flag_ = random.one_in(2);
  }
  const bool agreeing = op_.loop == Loop::kNoneTrue ? !random.one_in(8) : random.one_in(6);
  Random bulk = random.fork();
  choose_palettes(bulk, wild, agreeing);
  choose_elements(random, agreeing);

  if (op_.loop == Loop::kNoneTrue) out_shape_ = {1};
  if (op_.loop == Loop::kCount) out_shape_ = {};
  if (op_.loop == Loop::kReduce) choose_axes(random);
  if (op_.shape.stretch == Stretch::kListedShape) ints_ = shape;
  if (op_.takes_as_one_element(out_shape_, {1}) && random.one_in(2)) out_shape_ = {1};

  if (op_.loop == Loop::kMap && inputs_[0].tensor) {
    const Layout& first = inputs_[0].tensor->layout();
    const bool repeats = std::find(first.strides.begin(), first.strides.end(), 0) != first.strides.end();
    in_place_ = first.dtype == call.out && first.shape == shape && !repeats && random.one_in(3);
  }
  if (!in_place_) output_ = Tensor::with_any_strides(call.out, out_shape_, random);
}

void SweepCase::choose_palettes(Random& random, bool wild, bool agreeing) {
  for (int colour = 0; colour < kPaletteSize; ++colour) {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const DType dtype = call_.inputs[i].dtype;
      Value value = wild ? random.wild_value(dtype) : random.tame_value(dtype);
      if (colour == 0 && random.one_in(2)) value = random.pick({0, 1});
      if (i > 0 && (agreeing || random.one_in(2))) value = inputs_[i - 1].palette.back();
      inputs_[i].palette.push_back(round_to(value, dtype));
    }
    if (agreeing && inputs_.size() > 1 && inputs_[0].palette.back() != inputs_[1].palette.back() && colour > 1) {
      inputs_[0].palette.back() = inputs_[1].palette.back() = 1;
    }
  }
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const std::optional<DType> to = call_.inputs[i].is_scalar ? typing_.scalars : typing_.tensors;
    for (const Value value : inputs_[i].palette) {
      inputs_[i].converted.push_back(to ? cast(value, call_.inputs[i].dtype, *to) : value);
    }
  }
}

std::vector<Dims> SweepCase::choose_input_shapes(Random& random) const {
  std::vector<Dims> shapes(inputs_.size(), shape_);
  const bool takes_output_shape = op_.shape.stretch != Stretch::kEachOther;
  if (op_.shape.stretch == Stretch::kNothing || !random.one_in(2)) return shapes;

  std::vector<size_t> tensors;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (!call_.inputs[i].is_scalar) tensors.push_back(i);
  }
  if (tensors.empty()) return shapes;
  // Unless the output gives the shape, one input keeps each axis, and one the rank.
  const auto keeper = [&] { return takes_output_shape ? inputs_.size() : random.pick(tensors); };
  for (int axis = 0; axis < shape_.size(); ++axis) {
    const size_t keeps_axis = keeper();
    for (const size_t i : tensors) {
      if (i != keeps_axis && random.one_in(2)) shapes[i][axis] = 1;
    }
  }
  const size_t keeps_rank = keeper();
  for (const size_t i : tensors) {
    const int64_t* const first =
        std::find_if(shapes[i].begin(), shapes[i].end(), [](int64_t size) { return size != 1; });
    if (i != keeps_rank) shapes[i] = std::vector<int64_t>(first, std::as_const(shapes[i]).end());
  }
  return shapes;
}

void SweepCase::choose_elements(Random& random, bool agreeing) {
  const std::vector<Dims> shapes = choose_input_shapes(random);
  // A few odd elements among equal ones, so that one lost element changes a reduction.
  const bool sparse = op_.loop == Loop::kReduce ? !random.one_in(3) : random.one_in(8);
  const Random shared = random.fork();
  for (size_t i = 0; i < inputs_.size(); ++i) {
    Input& input = inputs_[i];
    const DType dtype = call_.inputs[i].dtype;
    if (call_.inputs[i].is_scalar) {
      input.colours.assign(count_of(shape_), 0);
      continue;
    }
    Dims stored_shape = shapes[i];
    if (!agreeing && !stored_shape.empty() && count_of(stored_shape) > 0 && random.one_in(10)) {
      stored_shape[random.between(0, stored_shape.size() - 1)] = 1;
    }
    Layout layout = Tensor::with_any_strides(dtype, stored_shape, random).layout();
    for (int axis = 0; axis < stored_shape.size(); ++axis) {
      if (stored_shape[axis] != shapes[i][axis]) layout.strides[axis] = 0;
    }
    layout.shape = shapes[i];
    input.tensor.emplace(layout, random.between(0, 3));

    Random bulk = shared;
    Random own = random.fork();
    std::vector<uint8_t> colours(count_of(stored_shape), agreeing ? 2 : 0);
    for (uint8_t& colour : colours) {
      if (sparse) break;
      colour = bulk.between(agreeing ? 2 : 0, kPaletteSize - 1);
      if (!agreeing && own.one_in(3)) colour = own.between(0, kPaletteSize - 1);
    }
    for (int odd = colours.empty() ? 0 : own.between(0, sparse ? 3 : 1); odd > 0; --odd) {
      const int64_t last = std::ssize(colours) - 1;
      colours[own.pick<int64_t>({0, last, own.between(0, last)})] = own.between(0, kPaletteSize - 1);
    }

    std::byte encoded[kPaletteSize][16];
    for (int colour = 0; colour < kPaletteSize; ++colour) {
      encode(input.palette[colour], dtype, encoded[colour]);
      // Foreign arrays hold any byte but 0 for true.
      if (dtype == DType::kBool && input.palette[colour] != Value())
        encoded[colour][0] = std::byte(own.pick({1, 1, 2, 128, 255}));
    }
    int64_t position = 0;
    for (const int64_t stored : broadcast_positions(stored_shape, shapes[i])) {
      std::memcpy(input.tensor->at(position++), encoded[colours[stored]], size_of(dtype));
    }
    for (const int64_t stored : broadcast_positions(stored_shape, shape_)) input.colours.push_back(colours[stored]);
  }
}

void SweepCase::choose_axes(Random& random) {
  const int rank = shape_.size();
  const bool has_axes = std::any_of(op_.params.begin(), op_.params.end(),
                                    [](const ops::Param& param) { return param.kind == ParamKind::kInts; });
  std::vector<bool> folded(rank);
  for (const int64_t axis : random.shuffled_axes(rank)) {
    folded[axis] = has_axes && random.one_in(2);
    if (folded[axis]) ints_.push_back(random.one_in(2) ? axis - rank : axis);
  }
  out_shape_ = {};
  for (int axis = 0; axis < rank; ++axis) {
    const bool is_kept = !folded[axis] && !ints_.empty();
    kept_shape_.push_back(is_kept ? shape_[axis] : 1);
    if (is_kept || flag_) out_shape_.push_back(kept_shape_.back());
  }
}

std::vector<Argument> SweepCase::arguments() {
  std::vector<Argument> all;
  size_t input = 0;
  int attribute = 0;
  for (const ops::Param& param : op_.params) {
    if (param.is_operand()) {
      Input& own = inputs_[input];
      all.push_back(own.tensor ? Argument(&*own.tensor) : scalar_of(own.palette[0], call_.inputs[input].dtype));
      ++input;
    } else if (param.kind == ParamKind::kOutput) {
      all.emplace_back(&output());
    } else if (param.kind == ParamKind::kDType) {
      all.push_back(call_.chosen ? Argument(*call_.chosen) : Argument());
    } else if (param.kind == ParamKind::kInteger || param.kind == ParamKind::kEnum) {
      all.emplace_back(Scalar(static_cast<int64_t>(attributes_[attribute++])));
    } else {
      all.push_back(param.kind == ParamKind::kInts ? Argument(ints_) : Scalar(attributes_[attribute++]));
    }
  }
  return all;
}

void SweepCase::plan_only(const ops::OpDef& op, const Signature& call) {
  std::array<Layout, ops::kMaxParams> layouts;
  std::vector<ops::Argument> all;
  auto input = call.inputs.begin();
  for (const ops::Param& param : op.params) {
    Layout& layout = layouts[all.size()];
    if (param.is_operand()) {
      layout.dtype = input->dtype;
      all.push_back(input->is_scalar ? ops::Argument(scalar_of(1, input->dtype)) : &layout);
      ++input;
    } else if (param.kind == ParamKind::kOutput) {
      layout.dtype = call.out;
      all.emplace_back(&layout);
    } else if (param.kind == ParamKind::kDType) {
      all.push_back(call.chosen ? ops::Argument(*call.chosen) : ops::Argument());
    } else {
      all.push_back(param.kind == ParamKind::kInts ? ops::Argument(Dims()) : Scalar(0));
    }
  }
  plan::make_plan(op, all);
}

}  // namespace tolera::test
