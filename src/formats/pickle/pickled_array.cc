#include "formats/pickle/pickled_array.h"

#include <algorithm>

#include "core/dtypes.h"
#include "core/layout.h"
#include "formats/encodings/sub_byte.h"
#include "formats/npy/npy.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

using Kind = PickleValue::Kind;

struct ArrayParts {
  PickleValue dtype;
  PickleValue shape;
  PickleValue data;
  bool fortran_order = false;
  PickleValue axis_order;  // None, or the transposition to apply to the stored shape
};

constexpr std::string_view kMlDtypes = "ml_dtypes.";

bool makes_jax_arrays(std::string_view global_name) {
  return global_name == "jax._src.array._reconstruct_array" ||
         global_name == "jax._src.device_array.reconstruct_device_array";
}

ArrayParts parts_of_numpy_array(const Pickle& pickle, const PickleNode& array) {
  const std::string maker = pickle.global_name(array.callee);
  if (maker.ends_with("._mareconstruct")) refuse("it is a masked array; save its data and its mask as plain arrays");
  if (maker.ends_with("._frombuffer")) {
    const auto arguments = pickle.items(array.arguments, 4);
    return {arguments[1], arguments[2], arguments[0], pickle.text(arguments[3]) == "F",
            arguments.size() > 4 ? arguments[4] : PickleValue{}};
  }
  const auto state = pickle.items(array.state, 5);
  if (state.size() > 5) refuse("it is a subclass of ndarray with state of its own; save it as a plain array");
  return {state[2], state[1], state[4], pickle.integer(state[3]) != 0};
}

// JAX's function gets the callee, the arguments and the state of a NumPy array.
ArrayParts parts_of(const Pickle& pickle, const PickleNode& array) {
  if (!makes_jax_arrays(pickle.global_name(array.callee))) return parts_of_numpy_array(pickle, array);
  const auto call = pickle.items(array.arguments, 3);
  return parts_of_numpy_array(pickle, {.callee = call[0], .arguments = call[1], .state = call[2]});
}

// A string such as "f4", or the class of a type from outside NumPy.
PickleValue type_code(const Pickle& pickle, PickleValue dtype) {
  if (pickle.callee_name(dtype) != "numpy.dtype") refuse("its NumPy dtype is not supported");
  return pickle.items(pickle.node(dtype).arguments, 1)[0];
}

DType dtype_of_code(const Pickle& pickle, PickleValue code, std::optional<DType> told) {
  if (code.kind != Kind::kGlobal) return numpy_dtype(pickle.text(code), told);
  const std::string name = pickle.global_name(code);
  if (name.starts_with(kMlDtypes)) {
    if (const auto dtype = dtype_named(name.substr(kMlDtypes.size()))) return *dtype;
  }
  refuse("its dtype {} is not supported", quote(name));
}

const Codec* codec_of_code(const Pickle& pickle, PickleValue code) {
  const std::string name = pickle.global_name(code);
  return name.starts_with(kMlDtypes) ? ml_dtypes_codec(name.substr(kMlDtypes.size())) : nullptr;
}

}  // namespace

bool makes_arrays(std::string_view global_name) {
  if (makes_jax_arrays(global_name)) return true;
  return global_name.starts_with("numpy.") &&
         (global_name.ends_with(".multiarray._reconstruct") || global_name.ends_with("._frombuffer") ||
          global_name.ends_with("._mareconstruct"));
}

bool is_array_without_numbers(const Pickle& pickle, const PickleNode& node) {
  if (!makes_arrays(pickle.global_name(node.callee))) return false;
  try {
    return pickle.text(type_code(pickle, parts_of(pickle, node).dtype)).substr(0, 1).find_first_of("OUSMm") == 0;
  } catch (const Error&) {
    return false;  // It counts as a tensor, and locating that reports the cause under its name.
  }
}

PickleValue objects_in_array(const Pickle& pickle, const PickleNode& array) {
  const ArrayParts parts = parts_of(pickle, array);
  return pickle.dims(parts.shape).empty() ? pickle.items(parts.data, 1)[0] : parts.data;
}

StoredTensor locate_array(const Pickle& pickle, const PickleNode& array, std::optional<DType> told,
                          PickledBytes& strings) {
  const ArrayParts parts = parts_of(pickle, array);
  const PickleValue code = type_code(pickle, parts.dtype);
  const Codec* const codec = codec_of_code(pickle, code);
  const DType dtype = codec != nullptr ? codec->dtype : dtype_of_code(pickle, code, told);
  const Dims shape = pickle.dims(parts.shape);
  const PickledBytes::Content& data = strings.of(parts.data);
  if (dense_byte_count(dtype, shape) / (codec != nullptr ? size_of(dtype) : 1) != data.size) {
    refuse("the pickle is damaged: {} bytes do not make an array of {} {}", data.size, dtype, shape);
  }
  Layout layout(dtype, shape, parts.fortran_order ? fortran_strides(shape) : dense_strides(shape));
  if (parts.axis_order.kind != Kind::kNone) {
    const Dims axes = pickle.dims(parts.axis_order);
    const Dims all = axes_by_stride(layout.strides);
    if (!std::is_permutation(axes.begin(), axes.end(), all.begin(), all.end())) {
      refuse("the pickle is damaged: {} is no order for the axes of {}", axes, shape);
    }
    layout = {dtype, permute(shape, axes), permute(layout.strides, axes)};
  }
  const bool big_endian = pickle.text(pickle.items(pickle.node(parts.dtype).state, 2)[1]) == ">";
  return {.layout = layout, .place = {data.bytes}, .big_endian = big_endian && codec == nullptr, .codec = codec};
}

}  // namespace tolera::formats
