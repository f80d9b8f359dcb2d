// What a functor declares about itself. A functor is only the math: it never sees strides, tails or threads.
//
// Functors live in the *-inl.h files of this folder. Those have no include guard, because each back end includes them
// once per instruction set, with TOLERA_LANES naming a namespace whose `ln` is the lane vocabulary of that set:
// scalar_lanes.h for single elements, or a back end's vectors.
#pragma once

#include "core/elements.h"
#include "ops/op_def.h"

namespace tolera::ops {

template <class... T>
struct TypeList {};

// In a list of element types, for inputs that differ in type. A plain type stands for all inputs.
template <class... T>
struct Inputs {};

// The base of every functor, which overrides what differs and adds `operator()`. One that has attributes also
// adds a constructor that takes them.
template <const OpDef& kDef, int kInputs>
struct Functor {
  static constexpr const OpDef& def = kDef;
  static constexpr int kArity = kInputs;

  // The element types that get a kernel, narrowest first. Bool and the other narrow dtypes that are not listed are
  // widened on the way in: to i32, or from u32 to i64, or from a small float to f32.
  using VectorTypes = TypeList<int32_t, int64_t, float, double>;
  using ScalarTypes = TypeList<>;

  // What an element of type T is once loaded.
  template <class T>
  using Lane = std::conditional_t<kIsSmallFloat<T>, float, std::conditional_t<std::is_same_v<T, Bool>, uint8_t, T>>;
};

using ComplexTypes = TypeList<C64, C128>;
using FloatTypes = TypeList<float, double>;

// Whether a kernel for `own` takes an input of dtype `given`: as it is, or widened.
constexpr bool kernel_takes(DType own, DType given) {
  if (own == given) return true;
  if (given == DType::kU32) return own == DType::kI64;
  return size_of(given) <= 2 && own == (is_integral(given) ? DType::kI32 : DType::kF32);
}

// An entry of a functor's list of element types, as one type for each input.
template <class F, class T>
struct InputsOf {
  using Type = std::tuple_element_t<F::kArity - 1, std::tuple<Inputs<T>, Inputs<T, T>, Inputs<T, T, T>>>;
};
template <class F, class... T>
struct InputsOf<F, Inputs<T...>> {
  using Type = Inputs<T...>;
};

// The element type that a functor's Result is stored as. Its last input has elements of type Last, in lanes of type V.
template <class Result, class Last, class V, bool kIsMask = std::is_same_v<Result, bool>>
using StoredResult = std::conditional_t<kIsMask, Bool, std::conditional_t<std::is_same_v<Result, V>, Last, Result>>;

}  // namespace tolera::ops
