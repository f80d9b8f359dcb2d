#include "support/samples.h"

#include <gtest/gtest.h>

#include <cstring>

namespace tolera::test {
namespace {

constexpr int kPaletteSize = 24;

bool lies_between(Real low, Real x, Real high) { return low <= x && x <= high; }

bool is_acceptable(Value got, const Expected& right, DType dtype) {
  if (std::isinf(right.slack) || is_identical(got, round_to(right.value, dtype))) return true;
  if (right.slack == 0) return false;
  const Value low = round_to(right.value - Value(right.slack, right.slack), dtype);
  const Value high = round_to(right.value + Value(right.slack, right.slack), dtype);
  return lies_between(low.real(), got.real(), high.real()) && lies_between(low.imag(), got.imag(), high.imag());
}

}  // namespace

Whole whole(DType dtype, const Dims& shape, const std::function<Expected(const Dims& index)>& value_at) {
  Whole result{dtype, shape};
  for (int64_t i = 0; i < count_of(shape); ++i) result.values.push_back(value_at(index_of(i, shape)));
  return result;
}

Value element_at(const Tensor& tensor, const Dims& index) {
  const Dims& shape = tensor.shape();
  int64_t position = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    position = position * shape[axis] + (shape[axis] == 1 ? 0 : index[index.size() - shape.size() + axis]);
  }
  return tensor.get(position);
}

Dims first_of(const Dims& dims, int count) { return Dims(std::span(dims.data(), count)); }

Dims last_of(const Dims& dims, int count) { return Dims(std::span(dims.end() - count, count)); }

Dims with(Dims dims, const Dims& more) {
  for (const int64_t value : more) dims.push_back(value);
  return dims;
}

void for_each_index(const Dims& shape, const std::function<void(const Dims&)>& visit) {
  for (int64_t i = 0; i < count_of(shape); ++i) visit(index_of(i, shape));
}

Expected from_terms(Value value, Real size, DType dtype, Real roundings) {
  const Real rounding = part_of(dtype) == DType::kF64 ? 0x1p-53 : 0x1p-24;
  return {value, size * rounding * roundings + std::numeric_limits<Real>::min()};
}

Dims Sample::sizes(int rank, int64_t least, int64_t most) const {
  Dims shape;
  for (int axis = 0; axis < rank; ++axis) shape.push_back(random.between(least, most));
  return shape;
}

Dims Sample::shape(int least_rank, int64_t most_elements) const {
  Dims shape = any_shape(random, most_elements);
  while (shape.size() < least_rank) shape.push_back(1);
  return shape;
}

Tensor* Sample::input(DType dtype, const Dims& shape, bool wild) {
  Tensor& tensor = tensors_.emplace_back(Tensor::with_any_strides(dtype, shape, random));
  Random bulk = random.fork();
  std::byte palette[kPaletteSize][16];
  for (auto& colour : palette) encode(wild ? bulk.wild_value(dtype) : bulk.tame_value(dtype), dtype, colour);
  for (int64_t i = 0; i < tensor.count(); ++i) {
    std::memcpy(tensor.at(i), palette[bulk.between(0, kPaletteSize - 1)], size_of(dtype));
  }
  return &tensor;
}

void Sample::check(const std::vector<Argument>& arguments, const std::vector<Whole>& results) {
  std::vector<Argument> all;
  auto argument = arguments.begin();
  auto result = results.begin();
  for (const ops::Param& param : op_.params) {
    if (!param.is_output()) {
      all.push_back(*argument++);
      continue;
    }
    const Whole& own = *result++;
    all.emplace_back();
    if (param.is_optional && random.one_in(2)) continue;
    all.back() = &tensors_.emplace_back(Tensor::with_any_strides(own.dtype, own.shape, random));
  }

  if (!run(all)) return;
  result = results.begin();
  for (int i = 0; i < op_.params.size(); ++i) {
    if (!op_.params[i].is_output()) continue;
    if (Tensor* const* got = std::get_if<Tensor*>(&all[i])) require(**got, *result, op_.params[i].name);
    ++result;
  }
}

void Sample::check_in_place(Tensor* self, std::vector<Argument> arguments, const Whole& result) {
  arguments.insert(arguments.begin(), self);
  if (run(arguments)) require(*self, result, "self");
}

bool Sample::run(const std::vector<Argument>& arguments) const {
  const std::string device(device_under_test().backend().name());
  try {
    run_op(op_, arguments);
  } catch (const Error& error) {
    const std::string refusal = std::string(op_.name) + ": there is no " + device + " kernel";
    const bool may_refuse = devices_ == Devices::kOnlyCpu && device != "CPU";
    if (may_refuse && std::string_view(error.what()).starts_with(refusal)) return false;
    refute(text() + error.what());
  }
  return true;
}

void Sample::require(const Tensor& got, const Whole& right, std::string_view name) const {
  if (!got.guards_are_intact()) refute(text() + "it wrote outside " + std::string(name));
  for (int64_t i = 0; i < got.count(); ++i) {
    if (is_acceptable(got.get(i), right.values[i], right.dtype)) continue;
    refute(text() + std::string(name) + text_of(index_of(i, got.shape())) + " is " + text_of(got.get(i)) + ", not " +
           text_of(right.values[i].value));
  }
}

std::string Sample::text() const {
  std::string text(op_.name);
  for (const Tensor& tensor : tensors_) text.append("\n  ").append(tensor.text());
  return text + "\n  ";
}

void for_samples(const ops::OpDef& op, Devices devices, const std::function<void(Sample&)>& draw_and_check) {
  for_all(device_under_test().random_cases(), [&](Random& random) {
    Sample sample(op, devices, random);
    draw_and_check(sample);
  });
}

}  // namespace tolera::test
