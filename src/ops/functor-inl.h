// The part of functor.h that must be compiled for the same instruction set as the functors.

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

template <class F>
TOLERA_ELEMENT F make_functor(const ops::Attributes& attributes) {
  if constexpr (std::is_empty_v<F>) {
    return F();
  } else {
    return F(attributes);
  }
}

}  // namespace tolera::TOLERA_LANES
