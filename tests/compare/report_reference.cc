#include "report_reference.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "compare/run/tensor.h"
#include "support/exact_rule.h"

namespace tolera::test {
namespace {

void require(bool holds, const Pair& pair, const std::string& what) {
  if (!holds) refute(pair.text() + ": " + what);
}

// The dtype with fewer digits, or for equal digits the one that has fewer small values.
DType coarser(DType a, DType b) {
  if (is_whole(a) || is_whole(b)) return is_whole(a) ? b : a;
  return std::pair(spacing(1, a), spacing(0, a)) >= std::pair(spacing(1, b), spacing(0, b)) ? a : b;
}

// The place of the value nearest to x among those of the dtype, counted from zero.
Real ordinal(Real x, DType dtype) {
  const Real step = spacing(x, dtype);
  const Real whole_binades = std::ilogb(step / spacing(0, dtype));
  return std::rint(x / step) + std::copysign(whole_binades / spacing(1, dtype), x);
}

Real steps_apart(Value a, Value e, DType dtype) {
  return std::max(std::fabs(ordinal(a.real(), dtype) - ordinal(e.real(), dtype)),
                  std::fabs(ordinal(a.imag(), dtype) - ordinal(e.imag(), dtype)));
}

bool is_overflowing_cast(Value a, Value e, DType own) {
  // Some libraries saturate there, and others give NaN.
  if (own == DType::kF8E4M3FN && e.imag() == 0 && std::fabs(e.real()) > 464) return is_nan(a) || a == round_to(e, own);
  if (is_finite(a) || is_nan(e) || (e.imag() != 0 && kind_of(own) != Kind::kComplexFloat)) return false;
  const Value cast = round_to(e, own);
  // Negative values become NaN in f8e8m0 however small they are, which is no overflow.
  return is_nan(cast) ? is_nan(a) && is_nan(round_to(std::fabs(e.real()), own)) : a == cast;
}

Verdict verdict_at(const Pair& pair, const CompareOptions& options, int64_t position) {
  const Value a = pair.actual.get(position);
  const Value e = pair.expected.get(position);
  const DType own = pair.actual.dtype();
  if (options.rounded && is_overflowing_cast(a, e, own)) return Verdict::kClose;
  if ((!options.max_ulp && !options.rounded) || !is_finite(a) || !is_finite(e)) {
    return exact_verdict(a, e, options.rtol.value_or(0), options.atol.value_or(0), options.equal_nan);
  }
  bool close = false;
  if (options.max_ulp) {
    close = steps_apart(a, e, coarser(own, pair.expected.dtype())) <= *options.max_ulp;
  } else if (e.imag() == 0 || kind_of(own) == Kind::kComplexFloat) {
    // No value of f8e8m0 is the nearest to one that would round to zero in any other format.
    if (own == DType::kF8E8M0 && std::fabs(e.real()) < lowest(own)) return Verdict::kEither;
    close = a == (is_whole(own) ? std::rint(e.real()) : round_to(e, own));
  }
  return close ? Verdict::kClose : Verdict::kApart;
}

int64_t position_of(const Pair& pair, const Element& element) {
  int64_t position = 0;
  for (int axis = 0; axis < element.index.size(); ++axis)
    position = position * pair.actual.shape()[axis] + element.index[axis];
  require(position < pair.actual.count() && index_of(position, pair.actual.shape()) == element.index, pair,
          "a bad index");
  require(is_identical(value_of(element.actual), pair.actual.get(position)) &&
              is_identical(value_of(element.expected), pair.expected.get(position)),
          pair, "other values are reported, but " + pair.text_at(position));
  return position;
}

Real modulus(Value x) { return x.imag() == 0 ? std::fabs(x.real()) : std::sqrt(std::norm(x)); }

void require_near(const Pair& pair, const char* name, std::optional<Real> got, Real right, Real margin) {
  const bool holds = got && (*got == static_cast<double>(right) || std::fabs(*got - right) <= margin + 0x1p-1073L);
  require(holds, pair, std::string(name) + " is " + (got ? text_of(*got) : "empty") + ", not " + text_of(right));
}

// `figures` is negative at the positions that the figure leaves out.
void check_maximum(const Pair& pair, const char* name, const std::optional<Maximum>& got,
                   const std::vector<Real>& figures) {
  const Real right = figures.empty() ? -1 : *std::max_element(figures.begin(), figures.end());
  require(got.has_value() == (right >= 0), pair, std::string(name) + " must exist just when it has positions");
  if (!got) return;
  const bool whole = !std::holds_alternative<double>(got->value);
  require_near(pair, name, value_of(got->value).real(), right, whole ? 0 : right * 0x1p-51);
  const int64_t position = position_of(pair, got->at);
  const int64_t first = std::find(figures.begin(), figures.end(), figures[position]) - figures.begin();
  // Figures that differ only beyond the digits of a double may count as tied.
  require(figures[position] >= right * (1 - (whole ? 0 : 0x1p-51)) && first == position, pair,
          std::string(name) + " is misplaced: " + pair.text_at(position) + ", but " +
              pair.text_at(std::max_element(figures.begin(), figures.end()) - figures.begin()));
}

void check_passing_atol(const Pair& pair, double rtol, double atol) {
  Real enough = 0;
  for (int64_t i = 0; i < pair.actual.count(); ++i) {
    const Value a = pair.actual.get(i);
    const Value e = pair.expected.get(i);
    if (!is_finite(a) || !is_finite(e) || a == e) continue;
    if (exact_verdict(a, e, rtol, atol, false) == Verdict::kApart) {
      require(false, pair, "passing_atol " + text_of(Value(atol)) + " fails where " + pair.text_at(i));
    }
    enough = std::max(enough, modulus(a - e) * (1 + 0x1p-49L) - (e == Value() ? 0 : rtol * modulus(e)));
  }
  require(atol <= static_cast<double>(enough) + (enough > 0 ? 0x1p-1072 : 0), pair,
          "passing_atol is " + text_of(Value(atol)) + ", but " + text_of(enough) + " is enough");
}

}  // namespace

TensorReport report_of(const Tensor& actual, const Tensor& expected, const CompareOptions& options) {
  return compare_tensor(source_of("", actual.view()), source_of("", expected.view()), options);
}

CompareOptions tolerances_of(const Pair& pair) {
  return {.rtol = pair.rtol, .atol = pair.atol, .equal_nan = pair.equal_nan};
}

void check_verdict(const Pair& pair, const CompareOptions& options, const TensorReport& report) {
  std::vector<int64_t> listed;
  for (const Element& element : report.first) listed.push_back(position_of(pair, element));
  require(std::ssize(listed) == std::min<int64_t>(report.mismatches, 10), pair, "the first ten must be listed");
  std::map<Verdict, int64_t> counts;
  int64_t nonfinite = 0;
  size_t next = 0;
  for (int64_t i = 0; i < pair.actual.count(); ++i) {
    const Verdict verdict = verdict_at(pair, options, i);
    ++counts[verdict];
    if (verdict == Verdict::kApart && !(is_finite(pair.actual.get(i)) && is_finite(pair.expected.get(i)))) ++nonfinite;
    if (next == 10) continue;
    const bool is_listed = next < listed.size() && listed[next] == i;
    if (!permits(verdict, !is_listed))
      require(false, pair, (is_listed ? "a false mismatch: " : "a false match: ") + pair.text_at(i));
    next += is_listed ? 1 : 0;
  }
  require(next == listed.size(), pair, "the first mismatches are out of order");
  const int64_t least = counts[Verdict::kApart];
  require(report.mismatches >= least && report.mismatches <= least + counts[Verdict::kEither], pair,
          std::to_string(report.mismatches) + " mismatches, not " + std::to_string(least));
  require(report.nonfinite_mismatches == nonfinite, pair, "the count of non-finite mismatches");
  require(report.elements == pair.actual.count() && report.ok == (report.mismatches == 0), pair, "the verdict");
}

void check_figures(const Pair& pair, const TensorReport& report) {
  const DType grid = coarser(pair.actual.dtype(), pair.expected.dtype());
  std::vector<Real> gaps(pair.actual.count(), -1);
  std::vector<Real> ratios = gaps;
  Real finite = 0, gap_sum = 0, gap_squares = 0, actual_squares = 0, expected_squares = 0, products = 0, steps = 0;
  int64_t actual_nan = 0, actual_inf = 0, expected_nan = 0, expected_inf = 0;
  for (int64_t i = 0; i < pair.actual.count(); ++i) {
    const Value a = pair.actual.get(i);
    const Value e = pair.expected.get(i);
    if (!is_finite(a)) ++(is_nan(a) ? actual_nan : actual_inf);
    if (!is_finite(e)) ++(is_nan(e) ? expected_nan : expected_inf);
    if (!is_finite(a) || !is_finite(e)) continue;
    gaps[i] = modulus(a - e);
    if (e != Value()) ratios[i] = gaps[i] / modulus(e);
    if (ratios[i] > largest(DType::kF64)) ratios[i] = kInf;
    finite += 1;
    gap_sum += gaps[i];
    gap_squares += std::norm(a - e);
    actual_squares += std::norm(a);
    expected_squares += std::norm(e);
    products += a.real() * e.real() + a.imag() * e.imag();
    if (a != e) steps = std::max(steps, steps_apart(a, e, grid));
  }
  require(report.actual->nan == actual_nan && report.actual->inf == actual_inf &&
              report.expected->nan == expected_nan && report.expected->inf == expected_inf,
          pair, "the counts of NaN and Inf");

  const Figures& got = report.figures;
  check_maximum(pair, "max_abs", got.max_abs, gaps);
  check_maximum(pair, "max_rel", got.max_rel, ratios);
  if (finite == 0) {
    return require(!got.max_ulp && !got.mean_abs && !got.rmse && !got.rel_l2 && !got.cosine && !got.passing_atol, pair,
                   "a figure without positions must be empty");
  }
  const auto require_sum = [&](const char* name, std::optional<double> own, Real right) {
    require_near(pair, name, own, right, right * 1e-5);
  };
  require_near(pair, "max_ulp", value_of(got.max_ulp.value()).real(), steps, 0);
  require_sum("mean_abs", got.mean_abs, gap_sum / finite);
  require_sum("rmse", got.rmse, std::sqrt(gap_squares / finite));
  require_sum("rel_l2", got.rel_l2, gap_squares == 0 ? 0 : std::sqrt(gap_squares / expected_squares));
  if (actual_squares > 0 && expected_squares > 0) {
    require_near(pair, "cosine", got.cosine, products / std::sqrt(actual_squares * expected_squares), 1e-5);
  } else {
    require(!got.cosine, pair, "a zero vector has no cosine");
  }
  check_passing_atol(pair, report.criterion.rtol, got.passing_atol.value());
}

void check_second_look(const Pair& pair, const TensorReport& report) {
  const Diagnosis& got = report.diagnosis;
  const ErrorMap& map = got.map;
  const CompareOptions options = tolerances_of(pair);
  const int64_t width = pair.actual.shape().empty() ? 1 : pair.actual.shape().back();
  std::vector<ErrorMap::Cell> cells(map.rows * map.columns);
  std::vector<std::pair<double, int64_t>> worst;
  std::map<int, int64_t> by_exponent;
  int64_t zeros = 0;
  for (int64_t i = 0; i < pair.actual.count(); ++i) {
    const bool close = verdict_at(pair, options, i) != Verdict::kApart;
    auto gap = static_cast<double>(modulus(pair.actual.get(i) - pair.expected.get(i)));
    if (std::isfinite(gap)) {
      ++(gap == 0 ? zeros : by_exponent[std::ilogb(gap)]);
    } else {
      gap = close ? 0 : INFINITY;
    }
    if (!close) worst.emplace_back(-gap, i);
    ErrorMap::Cell& cell = cells.at(i / width / map.cell_height * map.columns + i % width / map.cell_width);
    cell = {cell.elements + 1, cell.mismatches + (close ? 0 : 1), std::max(cell.max_abs, gap)};
  }

  const auto same_cell = [](const ErrorMap::Cell& a, const ErrorMap::Cell& b) {
    return a.elements > 0 && a.elements == b.elements && a.mismatches == b.mismatches && a.max_abs == b.max_abs;
  };
  require(std::equal(cells.begin(), cells.end(), map.cells.begin(), map.cells.end(), same_cell), pair, "the map");
  require(got.worst.size() == std::min<size_t>(worst.size(), 5), pair, "the number of worst elements");
  std::partial_sort(worst.begin(), worst.begin() + std::ssize(got.worst), worst.end());
  for (size_t k = 0; k < got.worst.size(); ++k) {
    require(position_of(pair, got.worst[k]) == worst[k].second, pair,
            "not among the worst: " + pair.text_at(worst[k].second));
  }

  // A sample need only have the right shares.
  const Histogram& histogram = got.histogram;
  int64_t total = zeros;
  int64_t counted = histogram.zeros;
  for (const auto& [exponent, count] : by_exponent) total += count;
  for (const int64_t count : histogram.counts) counted += count;
  const auto fits = [&](int64_t own, int64_t right) {
    return histogram.sampled ? std::fabs(Real(own) / counted - Real(right) / total) < 0.02 : own == right;
  };
  require(fits(histogram.zeros, zeros) && (histogram.sampled || counted == total), pair, "the histogram's total");
  for (int k = 0; k < std::ssize(histogram.counts); ++k) {
    require(fits(histogram.counts[k], by_exponent[histogram.first_exponent + k]), pair, "the histogram");
  }
}

}  // namespace tolera::test
