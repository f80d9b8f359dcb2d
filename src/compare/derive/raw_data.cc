#include "compare/derive/raw_data.h"

#include <algorithm>

#include "compare/derive/relaid.h"
#include "core/advice.h"
#include "core/fail.h"
#include "core/layout.h"

namespace tolera {
namespace {

bool lacks_only_leading_ones(const Dims& shape, const Dims& full) {
  const int lacking = full.size() - shape.size();
  return lacking > 0 && std::equal(shape.begin(), shape.end(), full.begin() + lacking) &&
         std::all_of(full.begin(), full.begin() + lacking, [](int64_t size) { return size == 1; });
}

TensorSource with_leading_ones(const TensorSource& tensor, const Dims& shape) {
  TensorSource longer = relaid(tensor, {{LayoutStep::reshape(shape)}});
  longer.encoding = tensor.encoding;
  return longer;
}

}  // namespace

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
  if (tensor.may_lack_leading_ones && lacks_only_leading_ones(tensor.shape, partner.shape)) {
    return with_leading_ones(tensor, partner.shape);
  }
  // GGML has no scalars, and stores one as a list.
  if (partner.may_lack_leading_ones && tensor.shape.empty() && partner.shape == Dims{1}) {
    return with_leading_ones(tensor, partner.shape);
  }
  if (!tensor.shapeless || partner.shapeless) return tensor;
  if (std::optional<TensorSource> shaped = in_shape(tensor, partner.shape)) return *shaped;
  fail(ErrorKind::kFile, "the raw data{} holds {} values of {}, but its partner's shape {} needs {}: check {}",
       tensor.name.empty() ? "" : fmt::format(" of '{}'", tensor.name), element_count(tensor.shape), tensor.dtype,
       partner.shape, element_count(partner.shape), advice::name("--dtype"));
}

}  // namespace tolera
