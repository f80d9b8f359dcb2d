#include "compare/derive/raw_data.h"

#include "core/advice.h"
#include "core/fail.h"
#include "core/layout.h"

namespace tolera {

TensorSource raw_source_of(std::string name, const View& flat) {
  const auto open = [flat](const Dims& shape) {
    Dims strides = dense_strides(shape);
    for (int64_t& stride : strides) stride *= flat.strides[0];
    return std::make_unique<ViewReader>(View(flat.data, flat.dtype, shape, strides));
  };
  return {.name = std::move(name), .dtype = flat.dtype, .shape = flat.shape, .shapeless = true, .open = open};
}

std::optional<TensorSource> in_shape(TensorSource raw, const Dims& shape) {
  if (!checked_byte_count(raw.dtype, shape) || element_count(shape) != element_count(raw.shape)) return std::nullopt;
  raw.shape = shape;
  raw.shapeless = false;
  return raw;
}

TensorSource shaped_like(const TensorSource& tensor, const TensorSource& partner) {
  if (!tensor.shapeless || partner.shapeless) return tensor;
  if (std::optional<TensorSource> shaped = in_shape(tensor, partner.shape)) return *shaped;
  fail(ErrorKind::kFile, "the raw data{} holds {} values of {}, but its partner's shape {} needs {}: check {}",
       tensor.name.empty() ? "" : fmt::format(" of '{}'", tensor.name), element_count(tensor.shape), tensor.dtype,
       partner.shape, element_count(partner.shape), advice::name("--dtype"));
}

}  // namespace tolera
