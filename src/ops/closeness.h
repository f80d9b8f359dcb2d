// Operators that ask whether two tensors agree.
#pragma once

#include "ops/elementwise.h"

namespace tolera::ops {

inline constexpr OpDef kIsClose{
    .name = "is_close",
    .doc =
        "True where |self - other| <= atol + rtol * |other| in real arithmetic. An infinity is close only to itself.",
    .params = {input("self"), input("other"), with_default(tolerance("rtol"), 1e-5),
               with_default(tolerance("atol"), 1e-8), flag("equal_nan"), output("out", kBool)},
    .dtypes = kAllDTypes,
    .types = exact_to_bool,
    .shape = broadcast,
    .takes_exact_values = true,
};

// Not in the registry: only Python's isclose, which follows NumPy's, takes tensors as tolerances.
inline constexpr OpDef kIsCloseEach{
    .name = "is_close_each",
    .doc = "is_close with tolerances that broadcast.",
    .params = {input("a"), input("b"), input("rtol", kAllDTypes - kComplex), input("atol", kAllDTypes - kComplex),
               flag("equal_nan"), output("out", kBool)},
    .dtypes = kAllDTypes,
    .types = exact_with_tolerances,
    .shape = broadcast,
};

inline constexpr OpDef kEqual{
    .name = "equal",
    .doc = "Whether the shapes are the same and all values are exactly equal. NaN equals nothing; -0 equals +0.",
    .loop = Loop::kNoneTrue,
    .params = {input("self"), input("other"), output("out", kBool)},
    .dtypes = kAllDTypes,
    .types = exact_to_bool,
    .shape = one_element,
    .when_empty = 1,
    .takes_exact_values = true,
};

inline constexpr OpDef kDataCompare{
    .name = "data_compare",
    .doc = "Counts where |x1 - x2| > atol + rtol * |x2| in f32. Beware: a NaN, or an infinite x2, never counts.",
    .loop = Loop::kCount,
    .params = {input("x1"), input("x2"), with_default(tolerance("atol"), 1e-5), with_default(tolerance("rtol"), 1e-3),
               output("out", DType::kF32)},
    .dtypes = {DType::kF16, DType::kBF16, DType::kF32, DType::kI8, DType::kU8, DType::kI32},
    .types = same_dtype_to_count,
    .shape = same_shape_to_rank_zero,
    .when_empty = 0,
};

inline constexpr const OpDef* kClosenessOps[] = {&kIsClose, &kEqual, &kDataCompare};

}  // namespace tolera::ops
