// A variant is a functor on one of the element types that it declares. A family's variants share one kernel, which
// picks among them at run time: a kernel for each would repeat the casts, and take many minutes to build.
#pragma once

#include "cuda/kernels/values.h"
#include "ops/functor.h"
#include "ops/scalar_math.h"

#define TOLERA_LANES scalar_lanes
#include "ops/arithmetic-inl.h"
#include "ops/closeness-inl.h"
#include "ops/functor-inl.h"
#include "ops/logic-inl.h"
#include "ops/predicates-inl.h"
#include "ops/reduce-inl.h"
#include "ops/unary-inl.h"
// These need some of those above.
#include "ops/activations-inl.h"
#include "ops/functions-inl.h"
#include "ops/random-inl.h"
#include "ops/rounding-inl.h"

namespace tolera::cuda {

template <class F, class Inputs>
struct Variant;

template <class F, class... In>
struct Variant<F, ops::Inputs<In...>> {
  using Functor = F;
  template <class T>
  using Lane = typename F::template Lane<T>;
  using Last = std::tuple_element_t<sizeof...(In) - 1, std::tuple<In...>>;
  static constexpr std::string_view kName = F::kName;
  static constexpr ops::Loop kLoop = F::kLoop;

  static ops::DTypeList inputs() { return {kDTypeOf<In>...}; }

  // The result of a functor that is no reduction.
  template <size_t... kPosition>
  TOLERA_ELEMENT static auto apply(const Value* in, const ops::Attributes& attributes,
                                   std::index_sequence<kPosition...> /*positions*/) {
    const auto result = scalar_lanes::make_functor<F>(attributes)(convert<Lane<In>>(element_of<In>(in[kPosition]))...);
    return convert<ops::StoredResult<std::remove_const_t<decltype(result)>, Last, Lane<Last>>>(result);
  }
  TOLERA_ELEMENT static auto apply(const Value* in, const ops::Attributes& attributes) {
    return apply(in, attributes, std::index_sequence_for<In...>());
  }
};

template <class F, class Types>
struct VariantsOfFunctor;
template <class F, class... T>
struct VariantsOfFunctor<F, ops::TypeList<T...>> {
  using Type = ops::TypeList<Variant<F, typename ops::InputsOf<F, T>::Type>...>;
};

template <class Functors>
struct Family;
template <class... F>
struct Family<ops::TypeList<F...>> {
  using Variants = ops::Joined<typename VariantsOfFunctor<F, typename F::VectorTypes>::Type...,
                               typename VariantsOfFunctor<F, typename F::ScalarTypes>::Type...>;
};

// Calls `visitor` with the variant of that number.
template <class Visitor, class... V>
TOLERA_ELEMENT void visit_variant(ops::TypeList<V...> /*variants*/, int number, const Visitor& visitor) {
  int next = 0;
  static_cast<void>(((number == next++ && (visitor(V()), true)) || ...));
}

// Named, to keep the kernels' symbols short.
struct Closeness : Family<ops::TypeList<scalar_lanes::IsClose>> {};
struct Counting : Family<ops::TypeList<scalar_lanes::Differs, scalar_lanes::DataCompare>> {};
struct Truth : Family<ops::Joined<scalar_lanes::PredicateFunctors, scalar_lanes::LogicFunctors>> {};
struct Math : Family<ops::Joined<scalar_lanes::UnaryFunctors, scalar_lanes::ArithmeticFunctors>> {};
struct Functions : Family<ops::Joined<scalar_lanes::FunctionFunctors, scalar_lanes::RoundingFunctors,
                                      scalar_lanes::ActivationFunctors, scalar_lanes::RandomFunctors>> {};
struct Reductions : Family<scalar_lanes::ReduceFunctors> {};

}  // namespace tolera::cuda
