#pragma once

#include <optional>
#include <type_traits>

#include "tolera/scalar.h"
#include "tolera/view.h"

namespace tolera {

// An operator's input after the first: a view, or a scalar that stands in for one.
struct Input : View {
  std::optional<Scalar> scalar;

  using View::View;
  Input(const View& view) : View(view) {}

  template <class T, class = std::enable_if_t<std::is_convertible_v<T, Scalar>>>
  Input(const T& value) : scalar(value) {}
};

}  // namespace tolera
