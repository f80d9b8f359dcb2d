// The part of functor.h that must be compiled for the same instruction set as the functors.

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

template <class F>
TOLERA_ELEMENT F make_functor(const ops::Attributes& words) {
  if constexpr (std::is_empty_v<F>) {
    return F();
  } else {
    static_assert(sizeof(typename F::Attributes) <= sizeof(words));
    const auto attributes = load_element<typename F::Attributes>(&words);
    if constexpr (std::is_aggregate_v<F>) {
      return F{{}, attributes};
    } else {
      return F(attributes);
    }
  }
}

}  // namespace tolera::TOLERA_LANES
