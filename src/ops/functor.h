// What a functor declares about itself. A functor is only the math: it never sees strides, tails or threads.
//
// Functors live in the *-inl.h files of this folder. Those have no include guard, because each back end includes them
// once per instruction set, with TOLERA_LANES naming a namespace whose `ln` is the lane vocabulary of that set:
// scalar_lanes.h for single elements, or a back end's vectors.
#pragma once

#include <string_view>

#include "core/elements.h"
#include "ops/attributes.h"

namespace tolera::ops {

template <class... T>
struct TypeList {};

template <class... Lists>
struct Join;
template <class... A>
struct Join<TypeList<A...>> {
  using Type = TypeList<A...>;
};
template <class... A, class... B, class... Rest>
struct Join<TypeList<A...>, TypeList<B...>, Rest...> : Join<TypeList<A..., B...>, Rest...> {};

template <class... Lists>
using Joined = typename Join<Lists...>::Type;

// In a list of element types, for inputs that differ in type. A plain type stands for all inputs.
template <class... T>
struct Inputs {};

// An operator's name, as a template argument.
template <size_t kSize>
struct Name {
  char letters[kSize]{};

  constexpr Name(const char (&text)[kSize]) {
    for (size_t i = 0; i < kSize; ++i) letters[i] = text[i];
  }
};

// The base of every functor, which overrides what differs and adds `operator()`. One that has attributes declares
// their struct as `Attributes`, and has either one member of that type or a constructor that takes it.
template <Name kOperator, int kInputs, Loop kPrimitive = Loop::kMap>
struct Functor {
  static constexpr std::string_view kName{kOperator.letters, sizeof(kOperator.letters) - 1};
  static constexpr int kArity = kInputs;
  static constexpr Loop kLoop = kPrimitive;

  // The element types that get a kernel, narrowest first. Bool and the other narrow dtypes that are not listed are
  // widened on the way in: to i32, or from u32 to i64, or from a small float to f32.
  using VectorTypes = TypeList<int32_t, int64_t, float, double>;
  using ScalarTypes = TypeList<>;

  // What an element of type T is once loaded.
  template <class T>
  using Lane = std::conditional_t<kIsSmallFloat<T>, float, std::conditional_t<std::is_same_v<T, Bool>, uint8_t, T>>;
};

using WholeTypes = TypeList<int32_t, int64_t, uint64_t>;
using RealTypes = TypeList<int32_t, int64_t, uint64_t, float, double>;
using FloatTypes = TypeList<float, double>;

template <Name kOperator, int kInputs>
struct FloatFunctor : Functor<kOperator, kInputs> {
  using VectorTypes = FloatTypes;
};

// For a formula that would lose digits in f32.
template <Name kOperator, int kInputs>
struct WideFunctor : FloatFunctor<kOperator, kInputs> {
  template <class T>
  using Lane = double;
};

// For what has no good vector form.
template <Name kOperator, int kInputs, class Types>
struct ScalarFunctor : Functor<kOperator, kInputs> {
  using VectorTypes = TypeList<>;
  using ScalarTypes = Types;
};

// A reduction whose total is more than a number. For each element type T it has a `State<T>`, whose default is the
// state of no elements, and `lift(element, position)`, `merge(state, state)` and `finish(state, count)`. The order of
// merging is not that of the positions. Its operator sets `takes_position`.
template <Name kOperator>
struct StateFunctor : Functor<kOperator, 1, Loop::kReduce> {
  using VectorTypes = TypeList<>;
  static constexpr bool kHasState = true;
};

// Its operator() takes the length of the row, an InRow for each input and an OutRow for each type in `Outputs<T>`. The
// first output may be the very memory of an input.
template <Name kOperator, int kInputs>
struct RowFunctor : Functor<kOperator, kInputs, Loop::kRows> {
  using VectorTypes = TypeList<>;
  template <class T>
  using Outputs = TypeList<T>;
};

template <class T>
struct InRow {
  const void* elements;
  TOLERA_ELEMENT T operator[](int64_t i) const { return load_element<T>(elements, i); }
};

template <class T>
struct OutRow {
  void* elements;
  template <class Value>
  TOLERA_ELEMENT void set(int64_t i, Value value) const {
    store_element(convert<T>(value), elements, i);
  }
};

// What has no vector form, for a functor that takes every number.
using OtherNumbers = TypeList<uint64_t, C64, C128>;
using ComplexTypes = TypeList<C64, C128>;

// Whether a kernel for `own` takes an input of dtype `given`: as it is, or widened.
constexpr bool kernel_takes(DType own, DType given) {
  if (own == given) return true;
  if (given == DType::kU32) return own == DType::kI64;
  return size_of(given) <= 2 && own == (is_integral(given) ? DType::kI32 : DType::kF32);
}

// An entry of a functor's list of element types, as one type for each input.
template <class F, class T>
struct InputsOf {
  using ByArity = std::tuple<Inputs<T>, Inputs<T, T>, Inputs<T, T, T>, Inputs<T, T, T, T>>;
  using Type = std::tuple_element_t<F::kArity - 1, ByArity>;
};
template <class F, class... T>
struct InputsOf<F, Inputs<T...>> {
  using Type = Inputs<T...>;
};

// The element type that a functor's Result is stored as. Its last input has elements of type Last, in lanes of type V.
template <class Result, class Last, class V, bool kIsMask = std::is_same_v<Result, bool>>
using StoredResult = std::conditional_t<kIsMask, Bool, std::conditional_t<std::is_same_v<Result, V>, Last, Result>>;

}  // namespace tolera::ops
