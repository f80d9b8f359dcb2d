// The kernels that take any strides, broadcasting and casts.
#pragma once

#include "cuda/operators/variants.h"

namespace tolera::cuda {

using Offsets = std::array<int64_t, kMaxInputs + 1>;

template <class Family>
TOLERA_ELEMENT Value evaluate(const StepArgs& args, const Offsets& offsets) {
  Value in[kMaxInputs];
  TOLERA_UNROLL
  for (int i = 0; i < kMaxInputs; ++i) {
    if (i < args.arity) in[i] = load(args.inputs[i], offsets[i]);
  }
  Value result;
  visit_variant(typename Family::Variants(), args.variant,
                [&](auto variant) { result = value_of(decltype(variant)::apply(in, args.attributes)); });
  return result;
}

template <class Family>
struct GeneralMap {
  using Args = StepArgs;

  TOLERA_ELEMENT static void run(const Args& args, Thread thread) {
    for (int64_t index = thread.index; index < args.axes.elements; index += thread.count) {
      const Offsets offsets = args.axes.offsets(index);
      store(args.output, offsets[kMaxInputs], evaluate<Family>(args, offsets));
    }
  }
};

struct GeneralCopy {
  using Args = StepArgs;

  TOLERA_ELEMENT static void run(const Args& args, Thread thread) {
    for (int64_t index = thread.index; index < args.axes.elements; index += thread.count) {
      const Offsets offsets = args.axes.offsets(index);
      store(args.output, offsets[kMaxInputs], load(args.inputs[0], offsets[0]));
    }
  }
};

struct GeneralCount {
  using Args = StepArgs;
  using Total = Count;

  TOLERA_ELEMENT static Count fold(const Args& args, Thread thread) {
    Count count;
    for (int64_t index = thread.index; index < args.axes.elements; index += thread.count) {
      count.value += element_of<Bool>(evaluate<Counting>(args, args.axes.offsets(index))).bits;
    }
    return count;
  }
  TOLERA_ELEMENT static void finish(const Args& args, int block, Count count) {
    reinterpret_cast<Count*>(args.output.address)[block] = count;
  }
};

// For one block.
struct FinishCount {
  using Args = CountArgs;
  using Total = Count;

  TOLERA_ELEMENT static Count fold(const Args& args, Thread thread) {
    Count count;
    for (int64_t index = thread.index; index < args.blocks; index += thread.count) count.merge(args.counts[index]);
    return count;
  }
  TOLERA_ELEMENT static void finish(const Args& args, int /*block*/, Count count) {
    store(args.output, 0, value_of(args.asks_if_none ? int64_t{count.value == 0} : count.value));
  }
};

struct GeneralReduce {
  using Args = ReduceArgs;

  // Calls `step(functor, the type of its totals)`.
  template <class Step>
  TOLERA_ELEMENT static Value with_functor(const Args& args, const Step& step) {
    Value result;
    visit_variant(Reductions::Variants(), args.variant, [&](auto variant) {
      using V = decltype(variant);
      result = value_of(step(typename V::Functor(), typename V::template Lane<typename V::Last>()));
    });
    return result;
  }

  TOLERA_ELEMENT static void run(const Args& args, Thread thread) {
    const int64_t results = args.kept.elements;
    for (int64_t task = thread.index; task < results * args.parts; task += thread.count) {
      const int64_t part = args.parts_are_adjacent ? task % args.parts : task / results;
      const auto offsets = args.kept.offsets(args.parts_are_adjacent ? task / args.parts : task % results);
      Value total = with_functor(args, []<class F, class T>(F, T) { return F::template start<T>(); });
      for (int64_t index = part; index < args.reduced.elements; index += args.parts) {
        const Value next = load(args.input, offsets[0] + args.reduced.offsets(index)[0]);
        total =
            with_functor(args, [&]<class F, class T>(F f, T) { return f(element_of<T>(total), element_of<T>(next)); });
      }
      if (args.parts == 1) {
        total = with_functor(
            args, [&]<class F, class T>(F, T) { return F::finish(element_of<T>(total), args.elements_per_result); });
      }
      store(args.output, args.parts == 1 ? offsets[1] : task, total);
    }
  }
};

}  // namespace tolera::cuda
