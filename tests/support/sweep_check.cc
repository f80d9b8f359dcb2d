// How a case of a sweep judges its output.
#include <cmath>
#include <cstring>

#include "support/sweep_case.h"
#include "tolera/error.h"

namespace tolera::test {
namespace {

using ops::Loop;

// Rounds to the result's dtype and then to the output's.
Value as_output(Value value, DType result, DType out) {
  if (is_nan(value) && is_whole(result)) return round_to(value, out);
  return cast(cast(value, result, result), result, out);
}

bool lies_between_or_nan(Real low, Real x, Real high) {
  return std::isnan(low) ? std::isnan(x) : low <= x && x <= high;
}

}  // namespace

std::string text_of(const Signature& call) {
  std::string text;
  for (const Signature::Input& input : call.inputs)
    text.append(name_of(input.dtype)).append(input.is_scalar ? " scalar, " : ", ");
  if (call.chosen) text.append("dtype ").append(name_of(*call.chosen)).append(", ");
  return text.append("out ").append(name_of(call.out));
}

void SweepCase::check() {
  const bool has_no_result = op_.loop == Loop::kReduce && !op_.when_empty && count_of(shape_) == 0 && [&] {
    for (int axis = 0; axis < shape_.size(); ++axis) {
      if (shape_[axis] == 0 && kept_shape_[axis] == 1) return true;
    }
    return false;
  }();
  try {
    run_op(op_, arguments());
  } catch (const Error& error) {
    if (has_no_result && error.kind() == ErrorKind::kValue) return;
    refute(text() + error.what());
  }
  if (has_no_result) refute(text() + "folding no elements must be refused");
  if (!output().guards_are_intact()) refute(text() + "it wrote outside the output");
  if (op_.loop == Loop::kReduce) return check_reduction();
  op_.loop == Loop::kCount || op_.loop == Loop::kNoneTrue ? check_count() : check_elements();
}

Point SweepCase::point_at(int64_t position) const {
  Point point{{}, attributes_, typing_.result};
  for (const Input& input : inputs_) point.x.push_back(input.converted[input.colours[position]]);
  return point;
}

int64_t SweepCase::combination_at(int64_t position) const {
  int64_t combination = 0;
  for (const Input& input : inputs_)
    combination = input.tensor ? combination * kPaletteSize + input.colours[position] : combination;
  return combination;
}

void SweepCase::check_elements() const {
  const Tensor& out = output();
  std::vector<const std::byte*> checked;
  for (int64_t position = 0; position < out.count(); ++position) {
    const size_t combination = combination_at(position);
    if (combination >= checked.size()) checked.resize(combination + 1);
    const std::byte*& known = checked[combination];
    if (known != nullptr && std::memcmp(known, out.at(position), size_of(out.dtype())) == 0) continue;
    const Point point = point_at(position);
    require(position, point, sweep_.reference_(point));
    known = out.at(position);
  }
}

void SweepCase::check_count() const {
  std::vector<int> known(kPaletteSize * kPaletteSize, -1);
  const int64_t count = count_of(shape_);
  int64_t total = 0;
  for (int64_t position = 0; position < count; ++position) {
    int& answer = known[combination_at(position)];
    if (answer < 0) answer = static_cast<int>(sweep_.reference_(point_at(position)).value.real());
    total += answer;
  }
  require(0, {}, op_.loop == Loop::kCount ? static_cast<Real>(total) : total == count);
}

void SweepCase::check_reduction() const {
  const Dims strides = dense_strides(shape_);
  Dims folded_shape = shape_;
  for (int axis = 0; axis < shape_.size(); ++axis) folded_shape[axis] = kept_shape_[axis] == 1 ? shape_[axis] : 1;
  const std::vector<int64_t> folded = offsets_of(folded_shape, strides);
  Point point{std::vector<Value>(folded.size()), attributes_, typing_.result};
  int64_t position = 0;
  for (const int64_t start : offsets_of(kept_shape_, strides)) {
    for (size_t i = 0; i < folded.size(); ++i) point.x[i] = inputs_[0].converted[inputs_[0].colours[start + folded[i]]];
    require(position++, point, sweep_.reference_(point));
  }
}

void SweepCase::require(int64_t position, const Point& point, Expected expected) const {
  if (std::isinf(expected.slack)) return;
  const Value got = output().get(position);
  const Value right = as_output(expected.value, typing_.result, call_.out);
  if (call_.out == DType::kBool && *output().at(position) > std::byte{1}) refute(text() + "a bool is neither 0 nor 1");
  if (is_identical(got, right)) return;

  if (sweep_.max_ulp_ > 0 && is_finite(expected.value) && expected.value != Value()) {
    expected.slack += sweep_.max_ulp_ * spacing(std::abs(expected.value), typing_.result);
  }
  if (expected.slack > 0) {
    const Value slack(expected.slack, kind_of(typing_.result) == Kind::kComplexFloat ? expected.slack : 0);
    const Value low = as_output(expected.value - slack, typing_.result, call_.out);
    const Value high = as_output(expected.value + slack, typing_.result, call_.out);
    if (lies_between_or_nan(low.real(), got.real(), high.real()) &&
        lies_between_or_nan(low.imag(), got.imag(), high.imag()))
      return;
  }
  std::string inputs;
  for (size_t i = 0; i < std::min<size_t>(point.x.size(), 8); ++i) inputs.append(" ").append(text_of(point.x[i]));
  refute(text() + "element " + std::to_string(position) + " is " + text_of(got) + ", not " + text_of(right) + ", from" +
         inputs);
}

std::string SweepCase::text() const {
  std::string text = std::string(op_.name) + " of " + text_of(call_) + (in_place_ ? ", in place" : "");
  for (const Input& input : inputs_)
    text.append("\n  input ").append(input.tensor ? input.tensor->text() : text_of(input.palette[0]));
  text.append("\n  output ").append(output().text()).append("\n  ints ").append(text_of(ints_)).append(", attributes");
  for (const double attribute : attributes_) text.append(" ").append(text_of(Value(attribute)));
  return text + "\n  ";
}

}  // namespace tolera::test
