// Turns functors into kernels. Included once per instruction set, like the functors (see ops/functor.h).

#include "ops/functor-inl.h"

namespace tolera::TOLERA_LANES {

template <class T>
TOLERA_ELEMENT void prefetch_ahead(const void* array, int64_t index) {
  // As an integer, because the address may lie outside the array.
  __builtin_prefetch(
      reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(array) + index * sizeof(T) + cpu::kPrefetchBytes));
}

template <class F, class Positions, class... In>
struct ElementLoops;

template <class F, size_t... kPosition, class... In>
struct ElementLoops<F, std::index_sequence<kPosition...>, In...> {
  using Last = std::tuple_element_t<sizeof...(In) - 1, std::tuple<In...>>;
  // Vectors must all have the same number of lanes; single elements keep their own types.
  template <class T>
  using Lane = typename F::template Lane<std::conditional_t<ln::kIsVector, Last, T>>;
  using V = ln::Vec<Lane<Last>>;
  using Result = std::invoke_result_t<const F&, ln::Vec<Lane<In>>...>;
  static constexpr bool kGivesMask = ln::kIsVector ? !std::is_same_v<Result, V> : std::is_same_v<Result, bool>;
  using Out = ops::StoredResult<Result, Last, V, kGivesMask>;
  static constexpr int kLanes = ln::kLanes<Lane<Last>>;
  // A cache line of the last input.
  static constexpr int kGranule = kLanes == 1 ? 1 : 64 / sizeof(Last);
  static constexpr int kVectorsPerStore = kGivesMask && kGranule >= 4 * kLanes ? 4 : 1;

  static TOLERA_ELEMENT Result result_at(const F& functor, const void* const* in, int64_t index) {
    return functor(ln::Load<Lane<In>, In>(in[kPosition], index)...);
  }

  static void map(const void* const* inputs, void* out, int64_t count, const ops::Attributes& attributes) {
    const F functor = make_functor<F>(attributes);
    const void* const in[] = {inputs[kPosition]...};
    for (int64_t line = 0; line < count; line += kGranule) {
      if constexpr (kLanes > 1) (prefetch_ahead<Out>(out, line), ..., prefetch_ahead<In>(in[kPosition], line));
#pragma GCC unroll 4
      for (int lane = 0; lane < kGranule; lane += kVectorsPerStore * kLanes) {
        const int64_t i = line + lane;
        if constexpr (kVectorsPerStore == 4) {
          ln::StoreMask<V>(result_at(functor, in, i), result_at(functor, in, i + kLanes),
                           result_at(functor, in, i + 2 * kLanes), result_at(functor, in, i + 3 * kLanes), out, i);
        } else if constexpr (kGivesMask) {
          ln::StoreMask<V>(result_at(functor, in, i), out, i);
        } else {
          ln::Store<Out>(result_at(functor, in, i), out, i);
        }
      }
    }
  }

  static int64_t count_true(const void* const* inputs, int64_t count, const ops::Attributes& attributes) {
    const F functor = make_functor<F>(attributes);
    const void* const in[] = {inputs[kPosition]...};
    int64_t total = 0;
    for (int64_t line = 0; line < count; line += kGranule) {
      if constexpr (kLanes > 1) (prefetch_ahead<In>(in[kPosition], line), ...);
#pragma GCC unroll 4
      for (int lane = 0; lane < kGranule; lane += kLanes) {
        total += ln::Count<V>(result_at(functor, in, line + lane));
      }
    }
    return total;
  }

  static cpu::Kernel kernel() {
    cpu::Kernel result{F::kName, {kDTypeOf<In>...}, kDTypeOf<Out>, ln::kIsVector ? "vector" : "scalar", kGranule};
    if constexpr (F::kLoop == ops::Loop::kCount || F::kLoop == ops::Loop::kNoneTrue) {
      result.count = count_true;
    } else {
      result.map = map;
    }
    if constexpr (requires { F::kAlsoCounts; }) result.count = count_true;
    return result;
  }
};

template <class F, class In>
struct ReduceLoops {
  using Total = typename F::template Lane<In>;
  using V = ln::Vec<Total>;
  static constexpr int kLanes = ln::kLanes<Total>;
  // Enough independent totals to hide the latency of one step.
  static constexpr int kChains = 4;

  static void start(void* totals, int64_t count) {
    std::fill_n(static_cast<Total*>(totals), count, F::template start<Total>());
  }

  // The few elements that fill no vector, each in every lane, so that the functor need only know vectors.
  static Total fold_one(Total total, Total element) {
    return ln::FirstLane(F()(ln::Splat<V>(total), ln::Splat<V>(element)));
  }

  static void fold_rows(const void* matrix, int64_t rows, int64_t columns, void* totals) {
    for (int64_t row = 0; row < rows; ++row) {
      Total total = load_element<Total>(totals, row);
      int64_t i = row * columns;
      const int64_t end = i + columns;
      if (columns >= kChains * kLanes) {
        V chains[kChains];
        for (V& chain : chains) chain = ln::Splat<V>(F::template start<Total>());
        for (; i + kChains * kLanes <= end; i += kChains * kLanes) {
#pragma GCC unroll 4
          for (int k = 0; k < kChains; ++k) {
            if (kLanes > 1 && k * kLanes * sizeof(In) % 64 == 0) prefetch_ahead<In>(matrix, i + k * kLanes);
            chains[k] = F()(chains[k], ln::Load<Total, In>(matrix, i + k * kLanes));
          }
        }
        for (; i + kLanes <= end; i += kLanes) chains[0] = F()(chains[0], ln::Load<Total, In>(matrix, i));
        Total lanes[kLanes];
        ln::Store<Total>(F()(F()(chains[0], chains[1]), F()(chains[2], chains[3])), lanes, 0);
        for (const Total lane : lanes) total = fold_one(total, lane);
      }
      for (; i < end; ++i) total = fold_one(total, convert<Total>(load_element<In>(matrix, i)));
      store_element(total, totals, row);
    }
  }

  template <class Stored>
  static void fold_columns(const void* matrix, int64_t rows, int64_t columns, void* totals) {
    for (int64_t first = 0; first < rows * columns; first += columns) {
      int64_t i = 0;
      for (; i + kLanes <= columns; i += kLanes) {
        if constexpr (kLanes > 1) prefetch_ahead<Stored>(matrix, first + i);
        ln::Store<Total>(F()(ln::Load<Total, Total>(totals, i), ln::Load<Total, Stored>(matrix, first + i)), totals, i);
      }
      for (; i < columns; ++i) {
        const auto element = convert<Total>(load_element<Stored>(matrix, first + i));
        store_element(fold_one(load_element<Total>(totals, i), element), totals, i);
      }
    }
  }

  static void finish(void* totals, int64_t count, int64_t elements_per_total) {
    for (Total& total : std::span(static_cast<Total*>(totals), count)) total = F::finish(total, elements_per_total);
  }

  static cpu::Kernel kernel() {
    return {.op = F::kName,
            .inputs = {kDTypeOf<In>},
            .output = kDTypeOf<Total>,
            .engine = ln::kIsVector ? "vector" : "scalar",
            .reduce = {sizeof(Total), start, fold_rows, fold_columns<In>, fold_columns<Total>, finish}};
  }
};

template <class F, class In>
struct StateLoops {
  using State = typename F::template State<In>;
  using Result = decltype(F::finish(State(), 0));

  static void start(void* states, int64_t count) { std::fill_n(static_cast<State*>(states), count, State()); }

  static State lift(const void* matrix, int64_t i, const void* positions, int64_t k) {
    return F::lift(load_element<In>(matrix, i), load_element<int64_t>(positions, k));
  }

  static void fold_rows(const void* matrix, const void* positions, int64_t count, int64_t length, void* states) {
    for (int64_t row = 0; row < count; ++row) {
      auto state = load_element<State>(states, row);
      for (int64_t k = 0; k < length; ++k) state = F::merge(state, lift(matrix, row * length + k, positions, k));
      store_element(state, states, row);
    }
  }

  static void fold_columns(const void* matrix, const void* positions, int64_t count, int64_t length, void* states) {
    auto* const own = static_cast<State*>(states);
    for (int64_t k = 0; k < length; ++k) {
      for (int64_t i = 0; i < count; ++i) own[i] = F::merge(own[i], lift(matrix, k * count + i, positions, k));
    }
  }

  static void merge(const void* others, int64_t rows, int64_t count, void* states) {
    auto* const own = static_cast<State*>(states);
    for (int64_t i = 0; i < rows * count; ++i)
      own[i % count] = F::merge(own[i % count], load_element<State>(others, i));
  }

  static void finish(void* states, int64_t count, int64_t elements_per_total) {
    static_assert(sizeof(Result) <= sizeof(State), "results replace the states, from the front");
    for (int64_t i = 0; i < count; ++i) {
      store_element(F::finish(load_element<State>(states, i), elements_per_total), states, i);
    }
  }

  static cpu::Kernel kernel() {
    return {.op = F::kName,
            .inputs = {kDTypeOf<In>, DType::kI64},
            .output = kDTypeOf<Result>,
            .reduce = {sizeof(State), start, nullptr, nullptr, merge, finish, fold_rows, fold_columns}};
  }
};

template <class F, class Inputs, class Outputs>
struct RowLoops;

template <class F, class... In, class Out, class... Further>
struct RowLoops<F, ops::Inputs<In...>, ops::TypeList<Out, Further...>> {
  template <size_t... kInput, size_t... kFurther>
  static void call(const F& functor, const void* const* in, void* const* out, int64_t length,
                   std::index_sequence<kInput...> /*inputs*/, std::index_sequence<kFurther...> /*outputs*/) {
    functor(length, ops::InRow<In>{in[kInput]}..., ops::OutRow<Out>{out[0]},
            ops::OutRow<Further>{out[kFurther + 1]}...);
  }

  static void row(const void* const* in, void* const* out, int64_t length, const ops::Attributes& attributes) {
    call(make_functor<F>(attributes), in, out, length, std::index_sequence_for<In...>(),
         std::index_sequence_for<Further...>());
  }

  static cpu::Kernel kernel() {
    return {.op = F::kName,
            .inputs = {kDTypeOf<In>...},
            .output = kDTypeOf<Out>,
            .engine = ln::kIsVector ? "vector" : "scalar",
            .row = row,
            .further_outputs = {kDTypeOf<Further>...}};
  }
};

template <class F, class T>
struct ProductLoops {
  static void add_product(const void* a, const void* b, void* sums, int64_t rows, int64_t depth, int64_t columns) {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t k = 0; k < depth; ++k) {
        const T left = load_element<T>(a, row * depth + k);
        for (int64_t column = 0, i = row * columns; column < columns; ++column, ++i) {
          store_element(F()(left, load_element<T>(b, k * columns + column), load_element<T>(sums, i)), sums, i);
        }
      }
    }
  }

  static cpu::Kernel kernel() {
    return {.op = F::kName, .inputs = {kDTypeOf<T>, kDTypeOf<T>}, .output = kDTypeOf<T>, .product = add_product};
  }
};

template <class F, class First, class... Rest>
cpu::Kernel kernel_on(ops::Inputs<First, Rest...> /*types*/) {
  if constexpr (requires { F::kHasState; }) {
    return StateLoops<F, First>::kernel();
  } else if constexpr (F::kLoop == ops::Loop::kReduce) {
    return ReduceLoops<F, First>::kernel();
  } else if constexpr (F::kLoop == ops::Loop::kRows) {
    return RowLoops<F, ops::Inputs<First, Rest...>, typename F::template Outputs<First>>::kernel();
  } else if constexpr (F::kLoop == ops::Loop::kProduct) {
    return ProductLoops<F, First>::kernel();
  } else {
    return ElementLoops<F, std::index_sequence_for<First, Rest...>, First, Rest...>::kernel();
  }
}

template <class F, class... T>
void add_kernels(std::vector<cpu::Kernel>& kernels, ops::TypeList<T...> /*types*/) {
  (kernels.push_back(kernel_on<F>(typename ops::InputsOf<F, T>::Type())), ...);
}

// The kernels that these functors declare for this engine.
template <class... F>
void add_family(std::vector<cpu::Kernel>& kernels, ops::TypeList<F...> /*functors*/) {
  (add_kernels<F>(kernels, std::conditional_t<ln::kIsVector, typename F::VectorTypes, typename F::ScalarTypes>()), ...);
}

}  // namespace tolera::TOLERA_LANES
