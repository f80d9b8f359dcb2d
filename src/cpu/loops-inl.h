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
    cpu::Kernel result{&F::def, {kDTypeOf<In>...}, kDTypeOf<Out>, ln::kIsVector ? "vector" : "scalar", kGranule};
    if constexpr (F::def.loop == ops::Loop::kCount || F::def.loop == ops::Loop::kNoneTrue) {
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
    return {.op = &F::def,
            .inputs = {kDTypeOf<In>},
            .output = kDTypeOf<Total>,
            .engine = ln::kIsVector ? "vector" : "scalar",
            .reduce = {start, fold_rows, fold_columns<In>, fold_columns<Total>, finish}};
  }
};

template <class F, class... In>
cpu::Kernel kernel_for(ops::Inputs<In...> /*types*/) {
  if constexpr (F::def.loop == ops::Loop::kReduce) {
    return ReduceLoops<F, In...>::kernel();
  } else {
    return ElementLoops<F, std::index_sequence_for<In...>, In...>::kernel();
  }
}

template <class F, class... T>
void add_kernels(std::vector<cpu::Kernel>& kernels, ops::TypeList<T...> /*types*/) {
  (kernels.push_back(kernel_for<F>(typename ops::InputsOf<F, T>::Type())), ...);
}

// The kernels that these functors declare for this engine.
template <class... F>
void add_family(std::vector<cpu::Kernel>& kernels, ops::TypeList<F...> /*functors*/) {
  (add_kernels<F>(kernels, std::conditional_t<ln::kIsVector, typename F::VectorTypes, typename F::ScalarTypes>()), ...);
}

}  // namespace tolera::TOLERA_LANES
