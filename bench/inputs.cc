#include "inputs.h"

#include <acl/acl.h>

#include <cmath>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "core/dtypes.h"
#include "cpu/threads.h"
#include "tolera/ops.gen.h"

namespace tolera::bench {
namespace {

uint64_t scramble(uint64_t x) {
  for (int round = 0; round < 2; ++round) x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
  return x ^ x >> 29;
}

// The sum of three uniform numbers: from -3 to 3, with variance 1.
double bell(uint64_t bits) {
  return static_cast<double>((bits & 0x1fffff) + (bits >> 21 & 0x1fffff) + (bits >> 42 & 0x1fffff)) * 0x1p-20 - 3;
}

std::pair<double, double> tolerances_for(DType dtype, Data data) {
  if (data == Data::kOnThreshold) return {0, 1};
  if (is_integral(dtype)) return {0, 2};
  return {dtype == DType::kBF16 ? 1.6e-2 : dtype == DType::kF16 ? 1e-3 : dtype == DType::kF32 ? 1.3e-6 : 1e-7, 1e-5};
}

// As {actual, expected}.
std::pair<double, double> values_at(int64_t position, DType dtype, Data data, double rtol) {
  const uint64_t bits = scramble(2 * position + 1);
  const double noise = bell(scramble(2 * position + 2)) / 3;
  const bool whole = is_integral(dtype) || data == Data::kOnThreshold;
  const double e = whole ? std::round(bell(bits) * 20 + 62) : bell(bits);
  const double close = whole ? e + std::round(noise) : e * (1 + noise * rtol / 4);
  const bool special = bits >> 63 != 0;
  switch (data) {
    case Data::kIdentical:
      return {e, e};
    case Data::kPositive:
      return {std::fabs(e), std::fabs(e)};
    case Data::kHalfNaN:
      return special ? std::pair<double, double>(NAN, NAN) : std::pair(close, e);
    case Data::kHalfNegInf:
      return special ? std::pair<double, double>(-INFINITY, -INFINITY) : std::pair(close, e);
    case Data::kAllWrong:
      return {e + std::copysign(0.25, noise) + noise, e};
    case Data::kOnThreshold:
      return {e + std::copysign(1, noise), e};
    case Data::kScaled:
      return {e * 1.1, e};
    case Data::kZeroTail:
      return {position % kColumns < kColumns - 9 ? close : 0, e};
    default:
      return {close, e};
  }
}

MutableView row_of(const Tensor& tensor, int64_t row) {
  return {static_cast<char*>(tensor.data) + row * kColumns * size_of(tensor.dtype), tensor.dtype, {kColumns}};
}

Pair make_pair(DType actual, DType expected, Data data) {
  const int64_t elements = kInputBytes / std::max(size_of(actual), size_of(expected));
  const auto [rtol, atol] = tolerances_for(actual, data);
  Pair pair{{actual, elements}, {expected, elements}, rtol, atol};
  cpu::parallel_for(elements / kColumns, [&](int64_t begin, int64_t end) {
    std::vector<double> a(kColumns);
    std::vector<double> e(kColumns);
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t i = 0; i < kColumns; ++i)
        std::tie(a[i], e[i]) = values_at(row * kColumns + i, actual, data, pair.rtol);
      copy(row_of(pair.actual, row), View(a));
      copy(row_of(pair.expected, row), View(e));
    }
  });
  return pair;
}

}  // namespace

Tensor::Tensor(DType dtype, int64_t elements) : MutableView(nullptr, dtype, {elements / kColumns, kColumns}) {
  bytes.size = elements * size_of(dtype);
  if (aclrtMalloc(&data, bytes.size, ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS)
    throw std::runtime_error(aclGetRecentErrMsg());
  bytes.data = data;
  memory.reset(data, aclrtFree);
}

const Pair& pair_of(DType actual, DType expected, Data data) {
  // Never destroyed, because the runtime may be gone by then.
  static auto* const pair = new std::optional<Pair>;
  static std::tuple<DType, DType, Data> key;
  if (!*pair || key != std::tuple(actual, expected, data)) {
    pair->reset();
    pair->emplace(make_pair(actual, expected, data));
    key = {actual, expected, data};
  }
  return **pair;
}

}  // namespace tolera::bench
