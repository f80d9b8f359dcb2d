#include "core/number.h"

#include "core/elements.h"

namespace tolera {
namespace {

template <class To>
To convert_number(const Number& number) {
  return std::visit(
      []<class From>(From value) {
        if constexpr (std::is_arithmetic_v<From>) {
          return convert<To>(value);
        } else {
          return convert<To>(C128{value.real(), value.imag()});
        }
      },
      number);
}

}  // namespace

Number load_number(DType dtype, const void* address) {
  return visit_dtype(dtype, [&]<class T>(T) -> Number {
    const T value = load_element<T>(address);
    if constexpr (kIsComplex<T>) {
      return std::complex<double>(value.real, value.imag);
    } else if constexpr (std::is_same_v<T, uint64_t>) {
      return value;
    } else {
      return convert<std::conditional_t<is_integral(kDTypeOf<T>), int64_t, double>>(value);
    }
  });
}

void store_number(const Number& number, DType dtype, void* address) {
  visit_dtype(dtype, [&]<class T>(T) { store_element(convert_number<T>(number), address); });
}

double to_double(const Number& number) { return convert_number<double>(number); }

}  // namespace tolera
