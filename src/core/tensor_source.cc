#include "core/tensor_source.h"

namespace tolera {

TensorSource source_of(std::string name, const View& view) {
  return {.name = std::move(name), .dtype = view.dtype, .shape = view.shape, .open = [view](const Dims&) {
            return std::make_unique<ViewReader>(view);
          }};
}

}  // namespace tolera
