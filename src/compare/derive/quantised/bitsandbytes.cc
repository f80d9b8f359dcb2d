// The layouts of bitsandbytes, whose tables and sizes are stored with each weight.
#include <algorithm>
#include <cmath>

#include "compare/derive/quantised/json_tree.h"
#include "compare/derive/quantised/layouts.h"
#include "compare/derive/quantised/limits.h"
#include "core/layout.h"

namespace tolera::quantised {
namespace {

constexpr std::string_view kNf4State = ".quant_state.bitsandbytes__nf4";
constexpr std::string_view kFp4State = ".quant_state.bitsandbytes__fp4";

JsonTree read_state(const Parts& parts, std::string_view ending) {
  const TensorSource& stored = parts.get(ending, "state", DType::kU8);
  const std::string what = fmt::format("its state '{}'", parts.label(ending));
  if (element_count(stored.shape) > kMaxStateBytes)
    broken("{} is longer than the limit of {} bytes", what, kMaxStateBytes);
  std::string json;
  for (const double byte : values_of(stored)) json += static_cast<char>(static_cast<uint8_t>(byte));
  return parse_json_object(json, what);
}

int64_t size_in_state(const JsonTree& state, std::string_view key) {
  const std::optional<int64_t> size = state[key].integer();
  if (!size || *size < 1) broken("its state gives no {}", key);
  return *size;
}

std::vector<float> read_table(const Parts& parts, std::string_view ending, int64_t size) {
  const std::vector<double> levels = values_of(parts.get(ending, "table of levels", kFloats - DType::kF64, {size}));
  if (!std::ranges::all_of(levels, [](double level) { return std::isfinite(level); })) {
    broken("its table of levels '{}' holds NaN or Inf", parts.label(ending));
  }
  return {levels.begin(), levels.end()};
}

// The scales are codes of 8 bits in turn, around a common offset.
TensorSource nested_scales(const Parts& parts, const JsonTree& state, int64_t count) {
  const int64_t size = size_in_state(state, "nested_blocksize");
  const std::optional<double> offset = state["nested_offset"].number();
  if (!offset || !(std::abs(*offset) <= float_format(DType::kF32).largest)) broken("its state gives no nested_offset");
  const Dims grid{ceil_div(count, size)};
  return decoded({.codes = parts.get(".absmax", "scale", DType::kU8, {count}),
                  .table = read_table(parts, ".nested_quant_map", 256),
                  .scales = parts.get(".nested_absmax", "second scale", kFloats, grid),
                  .biases = filled(grid, static_cast<float>(*offset)),
                  .block = {size}});
}

}  // namespace

Weight describe_bitsandbytes_4bit(const Parts& parts) {
  const bool is_fp4 = parts.find(kFp4State) != nullptr;
  if (!is_fp4 && parts.find(kNf4State) == nullptr) {
    broken("its state '{}' or '{}' is missing", parts.label(kNf4State), parts.label(kFp4State));
  }
  const JsonTree state = read_state(parts, is_fp4 ? kFp4State : kNf4State);
  const std::optional<Dims> shape = state["shape"].sizes();
  if (!shape || shape->empty()) broken("its state gives no shape");
  const int64_t count = checked_byte_count(DType::kU8, *shape).value_or(0);
  const TensorSource words = reshaped(parts.codes(), {element_count(parts.codes().shape)});
  const Packing packing{4, Packing::Order::kHighFirst};
  if (count == 0 || count > kMaxElements || packing.words_for(count, words.dtype) != words.shape[0]) {
    broken("its state gives the shape {}, which does not fit its codes of {} {}", *shape, words.dtype,
           parts.codes().shape);
  }
  const int64_t size = size_in_state(state, "blocksize");
  const int64_t groups = ceil_div(count, size);
  const bool is_nested = parts.find(".nested_absmax") != nullptr || !state["nested_blocksize"].is_null();
  const std::vector<float> table = read_table(parts, ".quant_map", 16);
  return {.name = fmt::format("bitsandbytes {}{}", is_nested ? "nested " : "", is_fp4 ? "FP4" : "NF4"),
          .levels = Levels::of_table(table),
          .decoding = {.codes = unpacked(words, packing, count),
                       .table = table,
                       .scales = is_nested ? nested_scales(parts, state, groups)
                                           : parts.get(".absmax", "scale", kFloats, {groups}),
                       .block = {std::min(size, count)}},
          .inner_scale_dtype = is_nested ? std::optional(DType::kF32) : std::nullopt,
          .shape = shape,
          .may_be_calibrated = false};
}

Weight describe_bitsandbytes_int8(const Parts& parts) {
  require_matrix(parts.codes());
  if (parts.find("weight_format") != nullptr) {
    const double format = values_of(parts.get("weight_format", "format", kIntegers, {1})).front();
    if (format != 0) unknown_layout("bitsandbytes' int8 in tiles for a GPU (weight_format {})", format);
  }
  Weight weight{.name = "bitsandbytes int8",
                .levels = Levels::symmetric(8),
                .decoding = {.codes = parts.codes()},
                .may_be_calibrated = false};
  parts.add_scales(weight.decoding, "SCB", kFloats, Dims{1, kWholeAxis});
  // SCB is the largest magnitude of a row, which has the code 127.
  const TensorSource largest = weight.decoding.scales;
  weight.decoding.scales = decoded({.codes = largest,
                                    .scales = filled(Dims::filled(largest.shape.size(), 1), 127),
                                    .divides = true,
                                    .block = largest.shape});
  return weight;
}

}  // namespace tolera::quantised
