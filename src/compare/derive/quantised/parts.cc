#include "compare/derive/quantised/parts.h"

#include <algorithm>
#include <bit>

#include "compare/derive/quantised/limits.h"
#include "core/layout.h"
#include "core/words.h"

namespace tolera::quantised {
namespace {

// The scales' shape with an entry for every axis of the codes.
std::optional<Dims> grid_of(const Dims& scales, const Dims& codes) {
  Dims grid = element_count(scales) == 1 ? Dims() : scales;
  // ModelOpt gives tiles the shape [rows, 1, columns, 1].
  if (grid.size() == 4 && codes.size() == 2 && grid[1] == 1 && grid[3] == 1) grid = {grid[0], grid[2]};
  if (grid.size() > codes.size()) return std::nullopt;
  // Fewer axes are the leading ones: a scale for each row, or for each expert.
  for (int axis = 0; axis < codes.size(); ++axis) {
    const bool is_leading = grid.size() < codes.size() && axis < grid.size();
    if (is_leading && grid[axis] != codes[axis]) return std::nullopt;
  }
  while (grid.size() < codes.size()) grid.push_back(1);
  return grid;
}

}  // namespace

std::string Parts::description() const { return codes().notes ? codes().notes->description : ""; }

const TensorSource* Parts::find(std::string_view ending) const {
  const auto found = std::ranges::find_if(others, [&](const auto& part) { return part.first == ending; });
  return found == others.end() ? nullptr : found->second;
}

const TensorSource& Parts::get(std::string_view ending, std::string_view role, DTypeSet dtypes) const {
  const TensorSource* const part = find(ending);
  if (part == nullptr) broken("its {} '{}' is missing", role, label(ending));
  if (!dtypes.contains(part->dtype)) {
    broken("its {} '{}' is {}, where the layout has one of: {}", role, label(ending), part->dtype, to_string(dtypes));
  }
  const int64_t count = element_count(part->shape);
  if (count == 0 || count > kMaxElements) broken("its {} '{}' has the shape {}", role, label(ending), part->shape);
  return *part;
}

TensorSource Parts::get(std::string_view ending, std::string_view role, DTypeSet dtypes, const Dims& shape) const {
  const TensorSource& part = get(ending, role, dtypes);
  const bool is_swapped = part.shape.size() == shape.size() && part.shape != shape;
  if (is_swapped || permute(part.shape, long_axes(part.shape)) != permute(shape, long_axes(shape))) {
    broken("its {} '{}' has the shape {}, but {} is needed", role, label(ending), part.shape, shape);
  }
  return reshaped(part, shape);
}

void Parts::add_scales(Decoding& decoding, std::string_view ending, DTypeSet dtypes,
                       const std::optional<Dims>& block) const {
  const TensorSource& stored = get(ending, "scale", dtypes);
  const Dims& shape = decoding.codes.shape;
  const int rank = shape.size();
  const std::optional<Dims> grid = grid_of(stored.shape, shape);
  decoding.block = Dims::filled(rank, 1);
  Dims needed = shape;
  for (int axis = 0; axis < rank; ++axis) {
    int64_t& size = decoding.block[axis];
    if (block && axis >= rank - 2) {
      size = block->end()[axis - rank] == kWholeAxis ? shape[axis] : std::min(block->end()[axis - rank], shape[axis]);
    } else if (grid && (*grid)[axis] == 1 && (axis >= rank - 2 || element_count(*grid) == 1)) {
      size = shape[axis];
    } else if (grid && axis >= rank - 2) {
      size = block_size_for(shape[axis], (*grid)[axis]);
    }
    needed[axis] = ceil_div(shape[axis], size);
  }
  if (grid != needed && block) {
    broken("its scale '{}' has the shape {}, but {} values with {} need {}", label(ending), stored.shape, shape,
           block_text(decoding.block, shape), needed);
  }
  if (grid != needed)
    broken("its scale '{}' has the shape {}, which does not fit {} values", label(ending), stored.shape, shape);
  decoding.scales = reshaped(stored.dtype == DType::kU8 ? retyped(stored, DType::kF8E8M0) : stored, needed);
}

void Parts::add_global_scale(Weight& weight, std::string_view ending, bool divides) const {
  const TensorSource inner = weight.decoding.scales;
  const bool is_single = element_count(get(ending, "global scale", kFloats).shape) == 1;
  Dims grid = Dims::filled(inner.shape.size(), 1), block = inner.shape;
  for (int axis = 0; !is_single && axis < grid.size() - 2; ++axis) std::swap(grid[axis], block[axis]);
  weight.inner_scale_dtype = inner.dtype;
  weight.decoding.scales = decoded(
      {.codes = inner, .scales = get(ending, "global scale", kFloats, grid), .divides = divides, .block = block});
}

void Parts::add_group_index(Decoding& decoding, std::string_view ending) const {
  const int64_t columns = decoding.codes.shape.back(), groups = decoding.scales.shape.back();
  if (find(ending) == nullptr && (scheme->has_group_index != true || groups == 1)) return;
  const TensorSource stored = get(ending, "group index", kIntegers | kWideUnsigned, {columns});
  if (columns > kMaxIndexedColumns) {
    broken("its group index '{}' has more than the limit of {} entries", label(ending), kMaxIndexedColumns);
  }
  const std::vector<double> index = values_of(stored);
  // compressed-tensors fills one that is not in use with -1.
  if (scheme->has_group_index != true && std::ranges::count(index, -1) == columns) return;
  bool is_natural = true;
  for (int64_t column = 0; column < columns; ++column) {
    if (index[column] < 0 || index[column] >= static_cast<double>(groups)) {
      broken("its group index '{}' is {} at [{}], but there are {} groups", label(ending), index[column], column,
             groups);
    }
    is_natural &= static_cast<int64_t>(index[column]) == column / decoding.block.back();
  }
  if (is_natural) return;
  if (scheme->has_group_index == false) {
    broken("its group index '{}' reorders the columns, but the config says that none does, so loaders may ignore it",
           label(ending));
  }
  decoding.group_index.assign(index.begin(), index.end());
}

void Parts::settle_symmetry(Weight& weight, std::string_view ending, double middle) const {
  if (scheme->is_symmetric != false) {
    const auto other = find_value(*weight.decoding.zeros, [&](double zero) { return zero != middle; });
    if (!other) return;
    if (scheme->is_symmetric == true) {
      broken("its zero point '{}' is not 0 at {}, but the config says that the codes are symmetric", label(ending),
             other->index);
    }
  }
  if (weight.levels.kind == Levels::Kind::kSymmetric) weight.levels.kind = Levels::Kind::kOffset;
  weight.name += " with zero points";
}

void Parts::require_bits(int bits) const {
  if (scheme->bits && scheme->bits != bits)
    broken("its codes have {} bits, but the config says {}", bits, *scheme->bits);
}

void Parts::require_format(std::string_view formats) const {
  constexpr std::string_view kKnown =
      "dense int-quantized float-quantized naive-quantized pack-quantized nvfp4-pack-quantized mxfp4-pack-quantized "
      "mxfp8-quantized";
  const std::string& format = scheme->format;
  if (scheme->method != "compressed-tensors" || format.empty() || format == "mixed-precision") return;
  if (!is_among(format, kKnown)) unknown_layout("compressed-tensors' format '{}'", format);
  if (!is_among(format, formats))
    broken("its codes are {}, which the config's format '{}' does not allow", codes().dtype, format);
}

void require_matrix(const TensorSource& codes) {
  if (codes.shape.size() < 2) broken("its codes have the shape {}, but a matrix is needed", codes.shape);
}

std::string block_text(const Dims& block, const Dims& shape) {
  const int64_t columns = block.back(), rows = block.size() > 1 ? block.end()[-2] : 1;
  const bool spans_row = columns == shape.back(), spans_column = block.size() < 2 || rows == shape.end()[-2];
  if (spans_row && spans_column) return "one scale";
  if (rows == 1) return spans_row ? "a scale for each row" : fmt::format("groups of {}", columns);
  if (columns == 1) return spans_column ? "a scale for each column" : fmt::format("groups of {}", rows);
  return fmt::format("tiles of {} x {}", rows, columns);
}

int64_t block_size_for(int64_t length, int64_t count) {
  const auto power = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(ceil_div(length, count))));
  const bool power_fits = ceil_div(length, power) == count;
  if (length % count != 0) return power;
  if (power_fits && power != length / count && count > 1) {
    ambiguous(fmt::format("whether {} or {} values share a scale", length / count, power));
  }
  return length / count;
}

Weight fp4_weight(std::string name, const TensorSource& packed) {
  require_matrix(packed);
  return {.name = std::move(name),
          .levels = Levels::e2m1(),
          .decoding = {.codes = unpacked(packed, {.bits = 4}, packed.shape.back() * 2 * size_of(packed.dtype)),
                       .table = {0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0F, -0.5, -1, -1.5, -2, -3, -4, -6}}};
}

}  // namespace tolera::quantised
