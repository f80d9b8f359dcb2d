// Each operator and the report against the limit, on inputs of 256 MiB. A ratio of 1 is the limit itself.
// The cases named "x" are timed against the clean case instead, so their ratio is the inverse of a slowdown.
#include <acl/acl.h>

#include <stdexcept>
#include <string>

#include "aclnn_calls.h"
#include "core/dtypes.h"
#include "core/layout.h"
#include "inputs.h"
#include "tolera/compare.h"
#include "tolera/ops.gen.h"

namespace tolera::bench {
namespace {

using benchmark::State;
using enum DType;

constexpr int kRounds = 15;

void require(bool holds) {
  if (!holds) throw std::runtime_error("a benchmarked call gave the wrong result");
}

Tensor like(const Tensor& tensor, DType dtype) { return {dtype, element_count(tensor.shape)}; }

bool all_true(const Tensor& marks) {
  bool result = false;
  all(marks, {&result, Dims{}});
  return result;
}

void time_is_close(State& state, const Pair& pair, const View& other, const std::vector<Bytes>& read) {
  const Tensor out = like(pair.actual, kBool);
  time_against(
      state, [&] { aclnn::is_close(pair.actual, other, pair.rtol, pair.atol, out); },
      [&] { move_bytes(read, out.bytes); });
}

void is_close_dense(State& state, const Pair& pair) {
  time_is_close(state, pair, pair.expected, {pair.actual.bytes, pair.expected.bytes});
}

void is_close_row(State& state, const Pair& pair) {
  time_is_close(state, pair, {pair.expected.data, pair.expected.dtype, {kColumns}}, {pair.actual.bytes});
}

void is_close_scalar(State& state, const Pair& pair) {
  time_is_close(state, pair, {pair.expected.data, pair.expected.dtype, Dims{}}, {pair.actual.bytes});
}

// The same values, stored column by column.
View transposed_copy(const Tensor& tensor, const Tensor& storage) {
  const MutableView view(storage.data, tensor.dtype, tensor.shape, {1, tensor.shape[0]});
  copy(view, tensor);
  return view;
}

void is_close_transposed(State& state, const Pair& pair) {
  const Tensor storage = like(pair.expected, pair.expected.dtype);
  time_is_close(state, pair, transposed_copy(pair.expected, storage), {pair.actual.bytes, storage.bytes});
}

void time_reading(State& state, const Pair& pair, const std::function<void()>& work) {
  time_against(state, work, [&] { move_bytes({pair.actual.bytes, pair.expected.bytes}); });
}

void equal_dense(State& state, const Pair& pair) {
  time_reading(state, pair, [&] { require(aclnn::equal(pair.actual, pair.expected)); });
}

void data_compare_dense(State& state, const Pair& pair) {
  time_reading(state, pair,
               [&] { require(aclnn::data_compare(pair.actual, pair.expected, pair.atol, pair.rtol) == 0); });
}

void sqrt_dense(State& state, const Pair& pair) {
  const Tensor out = like(pair.actual, is_integral(pair.actual.dtype) ? kF32 : pair.actual.dtype);
  time_against(
      state, [&] { aclnn::sqrt(pair.actual, out); }, [&] { move_bytes({pair.actual.bytes}, out.bytes); });
}

template <void (*kOperator)(const View&, const View&, const View&), DType kOut>
void binary_dense(State& state, const Pair& pair) {
  const Tensor out = like(pair.actual, kOut);
  time_against(
      state, [&] { kOperator(pair.actual, pair.expected, out); },
      [&] {
        move_bytes({pair.actual.bytes, pair.expected.bytes}, out.bytes);
      });
}

void reduce_sum_dense(State& state, const Pair& pair) {
  time_against(
      state, [&] { aclnn::reduce_sum(pair.actual); }, [&] { move_bytes({pair.actual.bytes}); });
}

bool passes(const Pair& pair, const View& expected, bool diagnose = false) {
  return compare(pair.actual, expected, {.rtol = pair.rtol, .atol = pair.atol, .equal_nan = true, .diagnose = diagnose})
      .ok;
}

void report_dense(State& state, const Pair& pair) {
  time_reading(state, pair, [&] { require(passes(pair, pair.expected)); });
}

void report_transposed(State& state, const Pair& pair) {
  const Tensor storage = like(pair.expected, pair.expected.dtype);
  const View expected = transposed_copy(pair.expected, storage);
  time_reading(state, pair, [&] { require(passes(pair, expected)); });
}

template <Data kData>
constexpr bool kPasses = kData == Data::kHalfNaN || kData == Data::kHalfNegInf || kData == Data::kOnThreshold;

template <Data kData>
void is_close_awkward(State& state, const Pair& cached) {
  const Pair clean = cached;  // NOLINT(performance-unnecessary-copy-initialization): the next call ends `cached`
  const Pair& awkward = pair_of(clean.actual.dtype, clean.expected.dtype, kData);
  const Tensor out = like(clean.actual, kBool);
  const auto run = [&](const Pair& pair) { aclnn::is_close(pair.actual, pair.expected, pair.rtol, pair.atol, out); };
  time_against(
      state, [&] { run(awkward); }, [&] { run(clean); });
  require(all_true(out) == kPasses<kData>);
}

template <Data kData, bool kDiagnose = false>
void report_awkward(State& state, const Pair& cached) {
  const Pair clean = cached;  // NOLINT(performance-unnecessary-copy-initialization): the next call ends `cached`
  const Pair& awkward = pair_of(clean.actual.dtype, clean.expected.dtype, kData);
  time_against(
      state, [&] { require(passes(awkward, awkward.expected, kDiagnose) == kPasses<kData>); },
      [&] { require(passes(clean, clean.expected)); });
}

struct Case {
  const char* name;
  void (*run)(State&, const Pair&);
  DTypeSet dtypes;
  Data data = Data::kClose;
};

constexpr DTypeSet kHot{kF32, kF16, kBF16};
constexpr DTypeSet kOthers{kF64, kI8, kU8, kI32, kI64};

constexpr Case kCases[] = {
    {"is_close", is_close_dense, kHot | kOthers},
    {"is_close_row", is_close_row, kHot},
    {"is_close_scalar", is_close_scalar, kHot},
    {"is_close_transposed", is_close_transposed, kHot},
    {"data_compare", data_compare_dense, kHot | DTypeSet{kI8, kU8, kI32}},
    {"add", binary_dense<aclnn::add, kF32>, kF32},
    {"lt", binary_dense<aclnn::lt, kBool>, kF32},
    {"reduce_sum", reduce_sum_dense, kF32},
    {"report", report_dense, kHot | kF64},
    {"report_transposed", report_transposed, kHot},
    {"equal", equal_dense, kHot | kOthers, Data::kIdentical},
    {"sqrt", sqrt_dense, kHot | kOthers, Data::kPositive},
    {"x_is_close_half_nan", is_close_awkward<Data::kHalfNaN>, kHot},
    {"x_is_close_half_neg_inf", is_close_awkward<Data::kHalfNegInf>, kHot},
    {"x_is_close_all_wrong", is_close_awkward<Data::kAllWrong>, kHot},
    {"x_is_close_on_threshold", is_close_awkward<Data::kOnThreshold>, kHot},
    {"x_report_half_nan", report_awkward<Data::kHalfNaN>, kHot},
    {"x_report_half_neg_inf", report_awkward<Data::kHalfNegInf>, kHot},
    {"x_report_all_wrong", report_awkward<Data::kAllWrong>, kHot},
    {"x_report_on_threshold", report_awkward<Data::kOnThreshold>, kHot},
    {"x_diagnosis_all_wrong", report_awkward<Data::kAllWrong, true>, kHot},
    {"x_diagnosis_scaled", report_awkward<Data::kScaled, true>, kHot},
    {"x_diagnosis_zero_tail", report_awkward<Data::kZeroTail, true>, kHot},
};

void run_case(State& state) {
  const Case& test = kCases[state.range(0)];
  test.run(state, pair_of(static_cast<DType>(state.range(1)), static_cast<DType>(state.range(2)), test.data));
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark owns what is registered
void add_case(std::string_view case_name, DType actual, DType expected) {
  const auto* const test =
      std::find_if(std::begin(kCases), std::end(kCases), [&](const Case& own) { return own.name == case_name; });
  std::string name = std::string(case_name) + "/" + std::string(name_of(actual));
  if (expected != actual) name += "_" + std::string(name_of(expected));
  benchmark::RegisterBenchmark(name.c_str(), &run_case)
      ->Args({test - kCases, static_cast<int>(actual), static_cast<int>(expected)})
      ->Iterations(kRounds)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace
}  // namespace tolera::bench

int main(int argc, char** argv) try {
  using namespace tolera::bench;
  // Dtype by dtype, so that neighbouring cases share their data.
  for (const auto dtype : {kF32, kF16, kBF16, kF64, kI8, kU8, kI32, kI64}) {
    for (const Case& test : kCases) {
      if (test.dtypes.contains(dtype)) add_case(test.name, dtype, dtype);
    }
  }
  add_case("report", kBF16, kF32);
  benchmark::Initialize(&argc, argv);
  if (aclInit(nullptr) != ACL_SUCCESS || aclrtSetDevice(0) != ACL_SUCCESS)
    throw std::runtime_error(aclGetRecentErrMsg());
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
