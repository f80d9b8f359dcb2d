#include "ops/type_rules.h"

#include <cmath>

#include "core/number.h"
#include "ops/call.h"
#include "ops/shape_rules.h"

namespace tolera::ops {
namespace {

using enum DType;

enum class Category { kBoolean, kInteger, kFloat, kComplexFloat };

Category category_of(DType dtype) {
  if (dtype == kBool) return Category::kBoolean;
  if (is_integral(dtype)) return Category::kInteger;
  return is_complex(dtype) ? Category::kComplexFloat : Category::kFloat;
}

std::optional<DType> first_that_holds(std::initializer_list<DType> candidates, DType a, DType b) {
  for (const DType candidate : candidates) {
    if (holds_exactly(candidate, a) && holds_exactly(candidate, b)) return candidate;
  }
  return std::nullopt;
}

DType widest_of_its_kind(DType dtype) {
  if (dtype == kU64) return kU64;
  return is_integral(dtype) ? kI64 : is_complex(dtype) ? kC128 : kF64;
}

Types all_inputs_as(const Call& call, DType compute, DType result) {
  Types types{.result = result};
  for (int i = 0; i < call.inputs().size(); ++i) types.compute.push_back(compute);
  return types;
}

// A scalar beside f16 or bf16 stays in f32, where the arithmetic is done, so that only the result is rounded.
Types arithmetic_in(const Call& call, DType dtype) {
  Types types{.result = dtype};
  for (const Call::Input& input : call.inputs()) {
    types.compute.push_back(input.layout == nullptr && (dtype == kF16 || dtype == kBF16) ? kF32 : dtype);
  }
  return types;
}

DType chosen_or(const Call& call, DType for_integers) {
  const DType own = call.inputs()[0].dtype;
  return checked_choice(call, call.attributes<ReductionAttributes>().dtype.get(),
                        is_integral(own) ? for_integers : own);
}

void require_held(const Call& call, const Call::Input& scalar, DType dtype) {
  alignas(16) std::byte stored[16];
  store_number(scalar.value, dtype, stored);
  if (to_double(load_number(dtype, stored)) == to_double(scalar.value)) return;
  call.fail(ErrorKind::kValue, "{} is {}, which {} cannot hold", scalar.name, to_string(scalar.value), dtype);
}

}  // namespace

DType checked_choice(const Call& call, std::optional<DType> chosen, DType otherwise) {
  const DType dtype = chosen.value_or(otherwise);
  if (!call.dtypes().contains(dtype)) {
    call.fail(ErrorKind::kType, "dtype is {}; accepted: {}", dtype, to_string(call.dtypes()));
  }
  return dtype;
}

std::optional<DType> promote(DType a, DType b) {
  if (a == b) return a;
  if (!((kWideUnsigned | kFloat8s) & DTypeSet{a, b}).empty()) return std::nullopt;
  if (is_integral(a) != is_integral(b)) return is_integral(a) ? b : a;
  return first_that_holds({a, b, kI16, kF32, kC128}, a, b);
}

std::optional<DType> promote_with_scalar(DType tensor, DType scalar) {
  const Category category = category_of(scalar);
  if (tensor == kC64 && scalar == kF64) return kC128;
  if (category <= category_of(tensor)) return tensor;
  if (category == Category::kComplexFloat) return tensor == kF64 ? kC128 : kC64;
  if (kWideUnsigned.contains(category == Category::kFloat ? tensor : scalar)) return std::nullopt;
  return category == Category::kFloat ? kF32 : scalar;
}

bool can_cast(DType from, DType to) { return category_of(from) <= category_of(to); }

DType promoted_dtype(const Call& call, const Call::Input& a, const Call::Input& b) {
  const bool a_is_scalar = a.layout == nullptr;
  const bool b_is_scalar = b.layout == nullptr;
  const std::optional<DType> common = a_is_scalar == b_is_scalar ? promote(a.dtype, b.dtype)
                                      : a_is_scalar              ? promote_with_scalar(b.dtype, a.dtype)
                                                                 : promote_with_scalar(a.dtype, b.dtype);
  if (!common) call.fail(ErrorKind::kType, "{} {} and {} {} have no common dtype", a.name, a.dtype, b.name, b.dtype);
  return *common;
}

DType promoted_over_all(const Call& call) {
  Call::Input common = call.inputs()[0];
  for (const Call::Input& input : std::span(call.inputs()).subspan(1)) {
    common.dtype = promoted_dtype(call, common, input);
    if (input.layout != nullptr) common.layout = input.layout;
  }
  return common.dtype;
}

void require_one_dtype(const Call& call) {
  const Call::Input& first = call.inputs()[0];
  for (const Call::Input& other : call.inputs()) {
    if (other.dtype == first.dtype) continue;
    call.fail(ErrorKind::kType, "{} is {} and {} is {}; they must have the same dtype", first.name, first.dtype,
              other.name, other.dtype);
  }
}

Types same_dtype(const Call& call) {
  require_one_dtype(call);
  const Call::Input& first = call.inputs()[0];
  if (!call.dtypes().contains(first.dtype)) {
    call.fail(ErrorKind::kType, "{} is {}; accepted: {}", first.name, first.dtype, to_string(call.dtypes()));
  }
  return all_inputs_as(call, first.dtype, first.dtype);
}

Types same_dtype_with_finite_tolerance(const Call& call) {
  const Types types{same_dtype(call).compute, kBool};
  if (std::isinf(call.attributes<double>())) call.fail(ErrorKind::kValue, "tolerance is inf; it must be finite");
  return types;
}

Types same_dtype_to_count(const Call& call) { return {same_dtype(call).compute, kF32}; }

DTypeList holding_exactly(DType a, DType b) {
  const std::optional<DType> common = first_that_holds({a, b, kF32, kF64, kI64, kC128}, a, b);
  return {common.value_or(widest_of_its_kind(a)), common.value_or(widest_of_its_kind(b))};
}

Types exact_to_bool(const Call& call) {
  return {holding_exactly(call.inputs()[0].dtype, call.inputs()[1].dtype), kBool};
}

Types exact_with_tolerances(const Call& call) {
  const auto widened = [](DType dtype) { return holds_exactly(kF64, dtype) ? kF64 : widest_of_its_kind(dtype); };
  return {{widened(call.inputs()[0].dtype), widened(call.inputs()[1].dtype), kF64, kF64}, kBool};
}

Types first_dtype(const Call& call) { return {.result = call.inputs()[0].dtype}; }

Types to_position(const Call& call) {
  const Call::Input& input = call.inputs()[0];
  if (call.output() != nullptr && call.output()->dtype == kI32) {
    const Folding folding = folding_of(call);
    int64_t count = 1;
    for (int axis = 0; axis < input.shape().size(); ++axis) count *= folding.folds(axis) ? input.shape()[axis] : 1;
    if (count - 1 > INT32_MAX) {
      call.fail(ErrorKind::kValue, "{} is i32, which cannot count {} elements", call.output_name(), count);
    }
  }
  return {{input.dtype}, kI64};
}

Types to_floating(const Call& call) {
  const DType own = call.inputs()[0].dtype;
  const bool wide_output = call.output() != nullptr && real_dtype(call.output()->dtype) == kF64;
  const DType dtype = !is_integral(own) ? own : wide_output ? kF64 : kF32;
  return all_inputs_as(call, dtype, dtype);
}

Types to_chosen_dtype(const Call& call) {
  const DType dtype = *call.attributes<ChosenDType>().get();
  return all_inputs_as(call, dtype, dtype);
}

Types to_output_dtype(const Call& call) {
  if (call.output() == nullptr) call.fail(ErrorKind::kType, "{} is required", call.output_name());
  return all_inputs_as(call, call.output()->dtype, call.output()->dtype);
}

Types to_real(const Call& call) {
  return all_inputs_as(call, call.inputs()[0].dtype, real_dtype(call.inputs()[0].dtype));
}

Types as_float_to_bool(const Call& call) {
  const DType own = call.inputs()[0].dtype;
  return all_inputs_as(call, is_integral(own) ? kF32 : own, kBool);
}

Types truth_values(const Call& call) { return all_inputs_as(call, kBool, kBool); }

Types promoted(const Call& call) {
  const DType dtype = promoted_dtype(call, call.inputs()[0], call.inputs()[1]);
  return all_inputs_as(call, dtype, dtype);
}

Types all_promoted(const Call& call) {
  DType common = call.inputs()[0].dtype;
  for (const Call::Input& input : call.inputs()) {
    const std::optional<DType> next = promote(common, input.dtype);
    if (!next) {
      call.fail(ErrorKind::kType, "{} {} has no common dtype with the {} before it", input.label(), input.dtype,
                common);
    }
    common = *next;
  }
  return {.result = common};
}

Types promoted_to_bool(const Call& call) { return {promoted(call).compute, kBool}; }

Types promoted_arithmetic(const Call& call) {
  const DType dtype = promoted(call).result;
  if (const Call::Input& last = call.inputs().end()[-1]; call.inputs().size() == 3 && !can_cast(last.dtype, dtype)) {
    call.fail(ErrorKind::kType, "{} is {}, which cannot be cast to the result's {}", last.name, last.dtype, dtype);
  }
  return arithmetic_in(call, dtype);
}

Types promoted_division(const Call& call) {
  const DType dtype = promoted(call).result;
  return arithmetic_in(call, is_integral(dtype) ? kF32 : dtype);
}

Types promoted_to_floating(const Call& call) {
  const Types types = promoted_division(call);
  const bool widens = call.output() != nullptr && call.output()->dtype == kF64;
  return widens ? arithmetic_in(call, kF64) : types;
}

Types promoted_power(const Call& call) {
  const bool is_floating = call.output() != nullptr && kFloats.contains(call.output()->dtype);
  return is_floating ? promoted_to_floating(call) : promoted_arithmetic(call);
}

Types promoted_bounds(const Call& call) {
  const DType dtype = promoted_over_all(call);
  for (const Call::Input& input : call.inputs()) {
    if (input.layout == nullptr && is_integral(dtype)) require_held(call, input, dtype);
  }
  return all_inputs_as(call, dtype, dtype);
}

Types as_first_input(const Call& call) { return all_inputs_as(call, call.inputs()[0].dtype, call.inputs()[0].dtype); }

Types condition_and_promoted(const Call& call) {
  const DType dtype = promoted_dtype(call, call.inputs()[1], call.inputs()[2]);
  return {{kBool, dtype, dtype}, dtype};
}

Types summed(const Call& call) {
  const DType dtype = chosen_or(call, kI64);
  return all_inputs_as(call, dtype, dtype);
}

Types averaged(const Call& call) {
  const Call::Input& input = call.inputs()[0];
  const DType dtype = chosen_or(call, kF32);
  if (!can_cast(input.dtype, dtype)) {
    call.fail(ErrorKind::kType, "{} is {}, which cannot be cast to dtype {}", input.name, input.dtype, dtype);
  }
  return all_inputs_as(call, dtype, dtype);
}

}  // namespace tolera::ops
