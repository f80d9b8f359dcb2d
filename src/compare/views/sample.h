// A few thousand elements of a failing pair, to which guesses are fitted and on which they are weighed.
#pragma once

#include <complex>
#include <vector>

#include "core/number.h"
#include "core/tensor_source.h"
#include "tolera/report.h"

namespace tolera {

// Pairs of values, NaN and Inf included. A complex element gives two pairs.
struct Pairs {
  std::vector<double> actual;
  std::vector<double> expected;

  int64_t size() const { return std::ssize(actual); }
  // Those at the positions that `is_chosen` accepts.
  template <class Chosen>
  Pairs where(const Chosen& is_chosen) const {
    Pairs kept;
    kept.actual.reserve(actual.size());
    kept.expected.reserve(actual.size());
    for (int64_t i = 0; i < size(); ++i) {
      if (!is_chosen(i)) continue;
      kept.actual.push_back(actual[i]);
      kept.expected.push_back(expected[i]);
    }
    return kept;
  }
  Pairs finite() const;
};

// Boxes that are spread over two tensors of one shape, and do not overlap. As sparse data may have nothing in those,
// they include the box at, or nearest to, each index of `near`.
class Sample {
 public:
  Sample(const TensorReader& actual, const TensorReader& expected, const std::vector<Dims>& near);

  const Pairs& pairs() const { return pairs_; }
  // The values of another tensor of that shape, and the index of each pair, in the order of pairs().
  std::vector<double> values_of(const TensorReader& reader) const;
  std::vector<Dims> indices() const;

 private:
  std::vector<Box> boxes_;
  bool with_imag_;
  Pairs pairs_;
};

inline std::complex<double> complex_of(const Number& number) {
  const auto* const complex = std::get_if<std::complex<double>>(&number);
  return complex != nullptr ? *complex : to_double(number);
}

// The values of a box in row-major order; `with_imag` gives two for each element.
std::vector<double> values_in(const TensorReader& reader, const Box& box, bool with_imag = false);

// The value that has this share of the others below it, and the median magnitude of those that are not zero; 0 for
// none.
double quantile_of(std::vector<double> values, double share);
double median_size(std::span<const double> values);
// Of an even number, the lower of the middle two.
inline double lower_median_of(const std::vector<double>& values) { return quantile_of(values, 0.5 - 1e-9); }

Number number_at(const TensorReader& reader, const Dims& index);

// Whether a sample of the tensor has more than one value.
bool varies(const TensorReader& reader);

std::vector<Dims> indices_of(const std::vector<Element>& elements);
Pairs pairs_of(const std::vector<Element>& elements);

}  // namespace tolera
