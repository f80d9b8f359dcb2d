#include "compare/derive/quantised/decoded_weight.h"

#include <fmt/ranges.h>

#include <cmath>

#include "core/layout.h"

namespace tolera::quantised {
namespace {

ScaledCodes encoding_for(const Weight& weight) {
  const Decoding& decoding = weight.decoding;
  const bool is_reordered = !decoding.group_index.empty();
  const std::string groups = block_text(decoding.block, decoding.codes.shape);
  const DType scale_dtype = weight.inner_scale_dtype.value_or(decoding.scales.dtype);
  return {
      .name = fmt::format("{}, {}{}", weight.name, is_reordered ? "reordered " : "", groups),
      .levels = weight.levels,
      .groups = {.extent = decoding.block,
                 .is_flat = weight.shape && !weight.shape->empty() && weight.shape->back() % decoding.block[0] != 0},
      .scale_dtype = weight.has_power_scales ? DType::kF8E8M0 : scale_dtype,
      .has_second_scale = weight.inner_scale_dtype.has_value(),
      .may_be_calibrated = weight.may_be_calibrated};
}

std::string find_fault_of_values(const StoredWeight& stored) {
  const std::vector<TensorSource> parts = stored.parts();
  for (const TensorSource& part : std::span(parts).subspan(1)) {
    if (is_integral(part.dtype) || is_complex(part.dtype)) continue;
    std::string fault = find_nonfinite(part, fmt::format("its part '{}'", part.name));
    if (!fault.empty()) return fault;
  }
  const Weight weight = stored.describe();
  if (const std::optional<int> fixed = weight.fixed_zero_point) {
    if (const auto other = find_value(*weight.decoding.zeros, [&](double zero) { return zero != *fixed; })) {
      return fmt::format(
          "its zero point is {} at {} in the format '{}', but the config says that the codes are symmetric around {}",
          other->value, other->index, weight.variant, *fixed);
    }
  }
  // An exponent of 255, or a division by a global scale of zero.
  return find_nonfinite(weight.decoding.scales, "the scale of its groups, as decoded,");
}

TensorSource values_of_weight(Weight weight) {
  const std::optional<Dims> shape = weight.shape;
  const TensorSource values = decoded(std::move(weight.decoding));
  return shape ? reshaped(values, *shape) : values;
}

}  // namespace

std::string find_nonfinite(const TensorSource& part, std::string_view subject) {
  const std::optional<Finding> found = find_value(part, [](double value) { return !std::isfinite(value); });
  if (!found) return "";
  return fmt::format("{} is {}{}", subject, std::isnan(found->value) ? "NaN" : "infinite",
                     element_count(part.shape) > 1 ? fmt::format(" at {}", found->index) : "");
}

ExaminedWeight examine(const FoundWeight& found, EncodingCache& encodings) {
  try {
    const Weight weight = found.stored->describe();
    ScaledCodes codes = encoding_for(weight);
    std::string meaning = fmt::format("{} {} {}", codes.name, static_cast<int>(codes.levels.kind), weight.variant);
    std::shared_ptr<const Encoding> encoding;
    if (weight.decoding.group_index.empty()) {
      const std::string key = fmt::format("{} {} {} {} {}", meaning, codes.groups.extent, codes.groups.is_flat,
                                          codes.scale_dtype, fmt::join(codes.levels.table, " "));
      if (!encodings.contains(key)) encodings[key] = encoding_of(std::move(codes));
      encoding = encodings[key];
    } else {
      codes.groups.index = [stored = found.stored] {
        const std::vector<int32_t> index = stored->describe().decoding.group_index;
        return std::vector<int64_t>(index.begin(), index.end());
      };
      encoding = encoding_of(std::move(codes));
    }
    return {found, weight.shape.value_or(weight.decoding.codes.shape), encoding, std::nullopt, std::move(meaning)};
  } catch (const Fault& fault) {
    return {found, found.parts.front()->shape, nullptr, fault.cause(), fault.what()};
  }
}

TensorSource tensor_of(const ExaminedWeight& weight) {
  TensorSource tensor = filled(weight.shape, NAN);
  tensor.name = weight.found.name();
  tensor.extra_kind = weight.found.parts.front()->extra_kind;
  if (weight.fault) {
    tensor.notes = std::make_shared<const WeightNotes>(WeightNotes{.fault = weight.meaning});
    return tensor;
  }
  tensor.encoding = weight.encoding;
  tensor.open = [stored = weight.found.stored](const Dims& shape) {
    const TensorSource values = values_of_weight(stored->describe());
    if (values.shape != shape) fail(ErrorKind::kFile, "the parts of '{}' changed during the run", stored->name());
    return values.open(shape);
  };
  tensor.notes = std::make_shared<const WeightNotes>(
      WeightNotes{.find_fault = [stored = weight.found.stored] { return find_fault_of_values(*stored); }});
  return tensor;
}

}  // namespace tolera::quantised
