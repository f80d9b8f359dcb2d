// Lists every kernel. `Grid::launch<K>` starts kernel K: on a GPU, or in the tests on a simulated grid.
#pragma once

#include "cuda/comparison/dense_tally.h"
#include "cuda/comparison/general_tally.h"
#include "cuda/driver.h"
#include "cuda/operators/dense.h"
#include "cuda/operators/general.h"

namespace tolera::cuda {

template <class K>
concept Folds = requires {
  typename K::Total;
};

template <class V>
constexpr DType output_of() {
  if constexpr (V::kLoop == ops::Loop::kReduce) {
    return kDTypeOf<typename V::template Lane<typename V::Last>>;
  } else {
    return kDTypeOf<decltype(V::apply(nullptr, {}))>;
  }
}

template <class Args, class... V>
void add_variants(std::vector<OpKernel<Args>>& kernels, ops::TypeList<V...> /*variants*/, Launch<Args> launch) {
  int number = 0;
  (kernels.push_back({V::kName, V::inputs(), output_of<V>(), number++, launch}), ...);
}

template <class Grid, class T>
void add_hot_set(Kernels& kernels) {
  constexpr DType kType = kDTypeOf<T>;
  const auto add = [&](std::string_view op, int arity, DType output, Launch<DenseArgs> launch) {
    kernels.dense.push_back({op, {}, output, 0, launch});
    for (int i = 0; i < arity; ++i) kernels.dense.back().inputs.push_back(kType);
  };
  using scalar_lanes::DataCompare;
  using scalar_lanes::Differs;
  add("sqrt", 1, kType, Grid::template launch<DenseSqrt<T>>);
  add("is_close", 2, DType::kBool, Grid::template launch<DenseIsClose<T>>);
  add("equal", 2, DType::kBool, Grid::template launch<DenseCount<Differs, T>>);
  add("data_compare", 2, DType::kBool, Grid::template launch<DenseCount<DataCompare, T>>);
  kernels.dense_tally.push_back({kType, kType, Grid::template launch<DenseTally<T, T>>});
  // A kernel's output against a reference that was computed in f32.
  if constexpr (kIsSmallFloat<T>) {
    kernels.dense_tally.push_back({kType, DType::kF32, Grid::template launch<DenseTally<T, float>>});
  }
}

template <class Grid, class Total>
PairKernel pair_kernel() {
  return {Grid::template launch<FoldPairs<Total>>, Grid::template launch<MergeTotals<Total>>};
}

template <class Grid>
Kernels list_kernels() {
  Kernels kernels;
  add_variants<StepArgs>(kernels.general, Closeness::Variants(), Grid::template launch<GeneralMap<Closeness>>);
  add_variants<StepArgs>(kernels.general, Truth::Variants(), Grid::template launch<GeneralMap<Truth>>);
  add_variants<StepArgs>(kernels.general, Math::Variants(), Grid::template launch<GeneralMap<Math>>);
  add_variants<StepArgs>(kernels.general, Functions::Variants(), Grid::template launch<GeneralMap<Functions>>);
  add_variants<StepArgs>(kernels.general, Counting::Variants(), Grid::template launch<GeneralCount>);
  add_variants<ReduceArgs>(kernels.reduce, Reductions::Variants(), Grid::template launch<GeneralReduce>);
  kernels.copy = Grid::template launch<GeneralCopy>;
  kernels.finish_count = Grid::template launch<FinishCount>;
  kernels.plain_tally = pair_kernel<Grid, PlainTally>();
  kernels.wide_tally = pair_kernel<Grid, WideTally>();
  kernels.first_mismatches = pair_kernel<Grid, FirstPositions>();
  kernels.fold_runs = Grid::template launch<FoldRuns>;
  kernels.merge_runs = Grid::template launch<MergeTotals<tally::Runs>>;
  add_hot_set<Grid, float>(kernels);
  add_hot_set<Grid, F16>(kernels);
  add_hot_set<Grid, BF16>(kernels);
  return kernels;
}

}  // namespace tolera::cuda
