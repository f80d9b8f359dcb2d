// The rules that give an operator's compute and result dtypes.
#pragma once

#include "ops/op_def.h"

namespace tolera::ops {

// The common dtype of two tensors. It follows PyTorch: i64 with f16 is f16. None for u16, u32 or u64 with another.
std::optional<DType> promote(DType a, DType b);

// A scalar raises the kind of a tensor's dtype (bool, integer, float, complex), not its width.
std::optional<DType> promote_with_scalar(DType tensor, DType scalar);

// Whether a result may go to `to`: it may narrow, but not fall to a lower kind.
bool can_cast(DType from, DType to);

// Compute dtypes in which each value stays exactly what it is: one for both where there is such a dtype.
DTypeList holding_exactly(DType a, DType b);

// Of all inputs, scalars among them.
DType promoted_over_all(const Call& call);

void require_one_dtype(const Call& call);

Types same_dtype(const Call& call);
Types same_dtype_with_finite_tolerance(const Call& call);
Types same_dtype_to_count(const Call& call);
Types exact_to_bool(const Call& call);
// The same for two inputs, followed by two tolerances in f64.
Types exact_with_tolerances(const Call& call);
// The result has the dtype of the first input, whatever the others have.
Types first_dtype(const Call& call);
// A position among the elements that a reduction folds, which must fit the output.
Types to_position(const Call& call);
// Integers and bool become f32, or f64 when the output is that wide.
Types to_floating(const Call& call);
Types to_chosen_dtype(const Call& call);
Types to_output_dtype(const Call& call);
Types to_real(const Call& call);
Types as_float_to_bool(const Call& call);
Types truth_values(const Call& call);

Types promoted(const Call& call);
// Over any number of inputs, for an operator that lowers itself.
Types all_promoted(const Call& call);
Types promoted_to_bool(const Call& call);
// A third input is a factor, which must be castable to the promoted dtype.
Types promoted_arithmetic(const Call& call);
Types promoted_division(const Call& call);
// Integers and bool become f32. With an output in f64, everything is computed in that.
Types promoted_to_floating(const Call& call);
// The same, except that integers stay integers unless the output is floating.
Types promoted_power(const Call& call);
// The first input with its bounds. A scalar bound that the result's integers cannot hold is an error.
Types promoted_bounds(const Call& call);
// All inputs convert to the dtype of the first.
Types as_first_input(const Call& call);
Types condition_and_promoted(const Call& call);

// Unless a dtype is chosen, integers are summed in i64 and averaged in f32.
Types summed(const Call& call);
Types averaged(const Call& call);

// `chosen`, which must be one of the operator's, or else `otherwise`.
DType checked_choice(const Call& call, std::optional<DType> chosen, DType otherwise);
// That in which rows and products of this floating dtype are computed.
constexpr DType at_least_f32(DType dtype) { return size_of(dtype) < 4 ? DType::kF32 : dtype; }

}  // namespace tolera::ops
