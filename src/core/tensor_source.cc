#include "core/tensor_source.h"

#include "core/layout.h"

namespace tolera {

std::byte* Scratch::reserve(int64_t bytes) {
  if (bytes > capacity_) {
    lines_ = std::make_unique_for_overwrite<Line[]>(ceil_div(bytes, sizeof(Line)));
    capacity_ = bytes;
  }
  return reinterpret_cast<std::byte*>(lines_.get());
}

TensorSource source_of(std::string name, const View& view) {
  return {.name = std::move(name), .dtype = view.dtype, .shape = view.shape, .open = [view](const Dims&) {
            return std::make_unique<ViewReader>(view);
          }};
}

}  // namespace tolera
